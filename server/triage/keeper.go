// Package triage decides what a run is worth to the user, repeats it in a fresh process, and
// writes it down.
package triage

import (
	"context"
	"errors"
	"sync"
	"time"

	"fizz/server/coverage"
	"fizz/server/executor"
	"fizz/server/output"
	"fizz/server/program"
	"fizz/server/trace"
)

// Options configure a keeper.
type Options struct {
	// Limits bound the confirming runs. A hang is a run that takes longer than HangTime.
	Limits   trace.Limits
	HangTime time.Duration
	// Start is when the campaign's clock was at zero.
	Start time.Time
	Known Known
	// Replay returns the command that runs a finding's input.
	Replay func(*output.Finding) string
	// OnFailure, unless nil, is called at the first new finding that is not known, which is then
	// also the last to be recorded. It must not call the keeper.
	OnFailure func()
}

// Keeper holds what all the searches of a campaign have found. It may be used concurrently.
type Keeper struct {
	Options
	mu      sync.Mutex
	target  *executor.Target
	program *program.Program
	output  *output.Dir
	// Tests are many, so a fork of an untouched process confirms them. A new process confirms
	// findings, and gives their stack and standard error.
	forks    *executor.Executor
	examiner *Examiner
	shrinker shrinker
	cancel   context.CancelFunc

	corpus *coverage.Map
	// covered has the outcomes that confirmed runs had, and clean the goals of tests that end cleanly.
	covered, clean []bool
	// retries counts the further runs that were tried for a goal without a clean test.
	retries []uint8
	// uncovered counts the outcomes of branches that are not among them.
	uncovered int
	tests     []test
	won       map[string]int
	lastGain  time.Duration

	findings     []*finding
	leads        map[symptom]*lead
	hangChecks   int
	errorReached bool
	stopped      bool // OnFailure was called
	unconfirmed  uint64
	stability    stability
	listeners    []func(input []byte)
}

// New returns a keeper whose runs fail once ctx is done.
func New(ctx context.Context, target *executor.Target, out *output.Dir, o Options) (k *Keeper, err error) {
	p := target.Program
	outcomes := 2 * len(p.Sites)
	k = &Keeper{
		Options: o, target: target, program: p, output: out, corpus: coverage.New(p, false),
		covered: make([]bool, outcomes), clean: make([]bool, outcomes), retries: make([]uint8, outcomes),
		won: map[string]int{}, leads: map[symptom]*lead{},
	}
	k.uncovered = Count(p, k.covered).Branches
	if k.forks, err = executor.New(ctx, target, executor.Fork); err != nil {
		return nil, err
	}
	if k.examiner, err = NewExaminer(ctx, target); err != nil {
		return nil, errors.Join(err, k.forks.Close())
	}
	k.shrinker.keeper = k
	k.shrinker.ctx, k.cancel = context.WithCancel(ctx)
	return k, nil
}

// Settle waits until the findings are shrunk, or the keeper's context is done. Nothing may be
// offered meanwhile.
func (k *Keeper) Settle() error { return k.shrinker.wait() }

// Close ends the shrinking and the confirming processes.
func (k *Keeper) Close() error {
	k.cancel()
	k.shrinker.tasks.Wait()
	return errors.Join(k.forks.Close(), k.examiner.Close())
}

// Offer considers a run that was novel to one search, and reports whether it joined the corpus.
func (k *Keeper) Offer(analysis string, r *trace.Result, gain *coverage.Gain) (kept bool, err error) {
	if !gain.Covers() && len(symptomsOf(k.program, r)) == 0 {
		return false, nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.keep(analysis, r, false)
}

// Adopt runs inputs from outside in forks, and keeps whatever they add: as corpus, tests and findings.
func (k *Keeper) Adopt(analysis string, inputs [][]byte) error {
	for _, input := range inputs {
		if err := k.adopt(analysis, input); err != nil {
			return err
		}
	}
	return nil
}

func (k *Keeper) adopt(analysis string, input []byte) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	r, err := repeat(k.forks, input, k.Limits)
	if err == nil {
		_, err = k.keep(analysis, &r, true)
	}
	return err
}

// keep takes what a run adds. A confirmed run is one that the keeper made itself.
func (k *Keeper) keep(analysis string, r *trace.Result, confirmed bool) (kept bool, err error) {
	if r.Rejected {
		return false, k.considerFindings(r, false)
	}
	gain := k.corpus.Add(r)
	if kept = gain.Covers(); kept {
		if err := k.output.AddInput(r.Input); err != nil {
			return kept, err
		}
	}
	switch {
	case confirmed:
		err = k.takeTest(analysis, r)
	case gain.Outcomes > 0 || kept && k.deservesRetry(r):
		err = k.confirmTest(analysis, r, gain)
	}
	if err != nil {
		return kept, err
	}
	return kept, k.considerFindings(r, gain.Outcomes > 0)
}

// Notify has listen called with the input of each newly confirmed test and finding. It may keep
// the input but not change it, and must neither block nor call the keeper.
func (k *Keeper) Notify(listen func(input []byte)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.listeners = append(k.listeners, listen)
}

func (k *Keeper) announce(input []byte) {
	for _, listen := range k.listeners {
		listen(input)
	}
}

// limitsFor lets a repeat go somewhat further than the run that it repeats.
func (k *Keeper) limitsFor(r *trace.Result) trace.Limits {
	const spareSteps = 200_000
	limits := k.Limits
	limits.Steps = r.Steps + r.Steps/4 + spareSteps
	return limits
}

func (k *Keeper) elapsed() time.Duration { return time.Since(k.Start) }
