package triage

import (
	"context"
	"errors"
	"slices"

	"fizz/server/results/shrink"
	"fizz/server/target/trace"
)

const (
	// The novel inputs that are remembered. With a worker's history, twice as many fit into a batch.
	maxNovelBytes = 4 << 20
	// What shortening one sequence may cost, in forks and in the inputs that they run.
	shorteningForks, shorteningInputs = 2000, 4_000_000
)

// novelInputs holds the inputs that showed a harness something new, the oldest first. One that
// changes the harness's state is nearly always among them, however long ago it ran.
type novelInputs struct {
	inputs Sequence
	bytes  int
}

func (n *novelInputs) add(input []byte) {
	n.inputs, n.bytes = append(n.inputs, slices.Clone(input)), n.bytes+len(input)
	for n.bytes > maxNovelBytes {
		n.inputs, n.bytes = n.inputs[1:], n.bytes-len(n.inputs[0])
	}
}

func (k *Keeper) novelInputs() Sequence {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.novel.inputs
}

// findSequence looks for earlier inputs after which a run's input shows its bug, and records the
// fewest that will do.
func (c *confirmer) findSequence(r *trace.Result, suspects []Bug) (found bool, err error) {
	limits := c.keeper.fullLimits()
	primers, _ := c.target.Primers()
	novel, last := c.keeper.novelInputs(), Sequence{slices.Clone(r.Input)}
	for _, earlier := range []Sequence{last, r.Earlier, novel, slices.Concat(novel, novel, r.Earlier)} {
		run, err := c.forks.glance(slices.Concat(primers, earlier, last), limits)
		if err != nil {
			return false, err
		}
		if c.showsAny(run, suspects) {
			return c.recordSequence(run, suspects, limits)
		}
	}
	return false, nil
}

var errShortened = errors.New("the budget for shortening is spent")

func (c *confirmer) recordSequence(run *Run, suspects []Bug, limits trace.Limits) (recorded bool, err error) {
	forks, inputs := 0, 0
	shortest, err := shrink.Sequence(run.Sequence(), func(fewer [][]byte) (bool, error) {
		forks, inputs = forks+1, inputs+len(fewer)
		if forks > shorteningForks || inputs > shorteningInputs {
			return false, errShortened
		}
		again, err := c.forks.glance(fewer, limits)
		if err != nil || !c.showsAny(again, suspects) {
			return false, err
		}
		run = again
		return true, nil
	})
	if err == nil || errors.Is(err, errShortened) {
		recorded, err = c.confirmWithRetries(shortest, suspects, limits)
	}
	if errors.Is(err, context.Canceled) { // the time is up, so a fork's word has to do
		run.Stderr = run.Report
		return true, errors.Join(c.keeper.recordAll(confirmation, run), err)
	}
	primers, priming := c.target.Primers()
	if err != nil || recorded || priming == 0 {
		return recorded, err
	}
	// The forks have had these, and a new process has not.
	return c.confirmWithRetries(slices.Concat(primers, shortest), suspects, limits)
}
