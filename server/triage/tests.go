package triage

import (
	"slices"

	"fizz/server/coverage"
	"fizz/server/suite"
	"fizz/server/trace"
)

// The order of tests in the final suite.
const (
	rankError = iota // only when the error is the goal
	rankClean
	rankUnclean
)

// test is a confirmed run that covered a goal.
type test struct {
	coverage.Candidate
	file         string
	reachesError bool
}

// endsCleanly reports whether a validator will see the run end by itself. One that is killed, or
// dies of a fault, may be given no coverage at all.
func endsCleanly(r *trace.Result) bool {
	if r.Ending == trace.Violation {
		return r.Limit == trace.PaddingLimit
	}
	return r.Ending == trace.Normal || r.Ending == trace.Aborted || r.Ending == trace.Asserted
}

func (k *Keeper) considerTest(analysis string, r *trace.Result) error {
	again, err := k.repeat(k.forks, r.Input, k.limitsFor(r))
	if err != nil {
		return err
	}
	if !endsCleanly(&again) && len(again.Values) > 0 {
		// Without its last value the run exits there, with its coverage up to that point.
		short, err := k.repeat(k.forks, again.Input[:again.Values[len(again.Values)-1].Offset], k.limitsFor(r))
		if err != nil {
			return err
		}
		if err := k.addTest(analysis, &short); err != nil {
			return err
		}
	}
	if err := k.addTest(analysis, &again); err != nil {
		return err
	}
	if slices.ContainsFunc(r.Hits, func(h trace.Hit) bool { return !k.covered[k.program.OutcomeOf(h.Slot)] }) {
		k.unconfirmed++
	}
	if again.Limit == trace.StepLimit {
		return k.checkForHang(again.Input)
	}
	return nil
}

// addTest takes a confirmed run's coverage, and writes it as a test if that includes a new goal.
func (k *Keeper) addTest(analysis string, r *trace.Result) (err error) {
	t := test{reachesError: r.ErrorReached}
	t.Cost, t.Rank = r.Steps, rankUnclean
	if endsCleanly(r) {
		t.Rank = rankClean
	}
	fresh := 0
	for _, hit := range r.Hits {
		outcome := k.program.OutcomeOf(hit.Slot)
		if coverage.IsGoal(k.program, outcome) {
			t.Goals = append(t.Goals, outcome)
			if !k.covered[outcome] {
				fresh++
			}
		}
		if !k.covered[outcome] && k.program.Sites[outcome/2].Branches {
			k.uncovered--
		}
		k.covered[outcome] = true
	}
	if fresh == 0 {
		return nil
	}
	slices.Sort(t.Goals)
	t.Goals = slices.Clone(slices.Compact(t.Goals))
	k.won[analysis] += fresh
	if k.program.Verifier {
		t.file, err = k.output.AddTest(suite.Test(r.Input, r.Values, r.ErrorReached))
	}
	k.tests = append(k.tests, t)
	return err
}

// Minimise replaces the suite by few tests with the same coverage, best first.
func (k *Keeper) Minimise(errorFirst bool) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	candidates := make([]coverage.Candidate, len(k.tests))
	for i, t := range k.tests {
		if candidates[i] = t.Candidate; errorFirst && t.reachesError {
			candidates[i].Rank = rankError
		}
	}
	var best []test
	var files []string
	for _, i := range coverage.MinimalCover(candidates, len(k.covered)) {
		best, files = append(best, k.tests[i]), append(files, k.tests[i].file)
	}
	k.tests = best
	if !k.program.Verifier {
		return nil
	}
	return k.output.KeepTests(files)
}
