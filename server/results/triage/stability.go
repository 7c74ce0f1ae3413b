package triage

import (
	"slices"

	"fizz/server/target/trace"
)

// The first tests are each run several times more, and after them every so often one is run once more.
const (
	firstSamples, firstRepeats = 8, 4
	sampleInterval             = 16
	maxSampledSteps            = 5_000_000
)

// stability counts the runs that were repeated, and those of them that went another way.
type stability struct{ tests, repeats, unsteady int }

func (s *stability) note(steady bool) {
	s.repeats++
	if !steady {
		s.unsteady++
	}
}

func (s *stability) share() float64 { return 1 - float64(s.unsteady)/float64(max(s.repeats, 1)) }

// repeatsDue counts a new test, and says how often it is to be repeated.
func (k *Keeper) repeatsDue() int {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.stability.tests++
	switch {
	case k.stability.tests <= firstSamples:
		return firstRepeats
	case k.stability.tests%sampleInterval == 0:
		return 1
	default:
		return 0
	}
}

func (k *Keeper) noteRepeat(steady bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.stability.note(steady)
}

// sampleStability compares forks with each other. A harness that runs in-process may rightly
// differ from a fork, as when it sets something up at its first call.
func (c *confirmer) sampleStability(r *trace.Result) error {
	deterministic := c.target.Deterministic() && !c.target.Source.Untyped()
	if deterministic || !endsCleanly(r) || r.Steps > maxSampledSteps {
		return nil
	}
	for range c.keeper.repeatsDue() {
		again, err := repeat(c.forks, Sequence{r.Input}, c.keeper.limitsFor(r))
		if err != nil {
			return err
		}
		c.keeper.noteRepeat(slices.Equal(again.Hits, r.Hits))
	}
	return nil
}
