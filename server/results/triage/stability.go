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
	if s.repeats++; !steady {
		s.unsteady++
	}
}

func (s *stability) share() float64 { return 1 - float64(s.unsteady)/float64(max(s.repeats, 1)) }

// sampleStability compares forks with each other. A harness that runs in-process may rightly
// differ from a fork, as when it sets something up at its first call.
func (k *Keeper) sampleStability(r *trace.Result) error {
	deterministic := k.target.Deterministic() && !k.target.Source.Untyped()
	if deterministic || !endsCleanly(r) || r.Steps > maxSampledSteps {
		return nil
	}
	repeats := 0
	if k.stability.tests++; k.stability.tests <= firstSamples {
		repeats = firstRepeats
	} else if k.stability.tests%sampleInterval == 0 {
		repeats = 1
	}
	for range repeats {
		again, err := repeat(k.forks, Sequence{r.Input}, k.limitsFor(r))
		if err != nil {
			return err
		}
		k.stability.note(slices.Equal(again.Hits, r.Hits))
	}
	return nil
}
