package triage

import (
	"slices"

	"fizz/server/results/output"
	"fizz/server/results/suite"
	"fizz/server/search/coverage"
	"fizz/server/target/abi"
	"fizz/server/target/trace"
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
	file, input  string
	reachesError bool
}

// Test describes a test.
type Test struct {
	// File is its name in test-suite/, or empty if there is no suite. Input is its name in corpus/,
	// or empty if it crashes or hangs.
	File, Input string
	// Goals are the sorted outcomes that it covers, of those that coverage.IsGoal accepts. They
	// must not be changed.
	Goals []uint32
	// Clean says that its run ends by itself: it neither crashes nor hangs.
	Clean bool
}

// Tests returns the tests in the suite's order. Minimise drops some, and renames the others' files.
func (k *Keeper) Tests() []Test {
	k.mu.Lock()
	defer k.mu.Unlock()
	tests := make([]Test, len(k.tests))
	for i, t := range k.tests {
		tests[i] = Test{File: t.file, Input: t.input, Goals: t.Goals, Clean: t.Rank == rankClean}
	}
	return tests
}

// endsCleanly reports whether a validator will see the run end by itself. One that is killed, or
// dies of a fault, may be given no coverage at all.
func endsCleanly(r *trace.Result) bool {
	if r.Ending == trace.Violation {
		return r.Limit == trace.PaddingLimit
	}
	return r.Ending == trace.Normal || r.Ending == trace.Aborted || r.Ending == trace.Asserted
}

// deservesRetryLocked reports whether the run may give a goal its first clean test, because the run that
// first had the goal crashed, hung or was not confirmed. It counts the try.
func (k *Keeper) deservesRetryLocked(r *trace.Result) (deserves bool) {
	if !endsCleanly(r) {
		return false
	}
	for _, hit := range r.Hits {
		outcome := k.program.OutcomeOf(hit.Slot)
		if !k.clean[outcome] && k.retries[outcome] < maxAttempts && coverage.IsGoal(k.program, outcome) {
			k.retries[outcome]++
			deserves = true
		}
	}
	return deserves
}

// addJudged takes the coverage of a run without shortcuts, and reports whether it has a new outcome.
// If it joins, its input is meant for the corpus.
func (k *Keeper) addJudged(analysis string, r *trace.Result, joins bool) (fresh bool, err error) {
	r, err = k.guesser.certain(r)
	if err != nil {
		return false, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	before := k.outcomes
	err = k.addTestLocked(analysis, r)
	if err == nil && joins && k.isHarmlessLocked(r) && !r.Rejected {
		err = k.output.AddInput(r.Input)
	}
	return k.outcomes > before, err
}

// coversAll reports whether confirmed runs have had the outcomes of these slots.
func (k *Keeper) coversAll(slots []uint32) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return !slices.ContainsFunc(slots, func(slot uint32) bool { return !k.covered[k.program.OutcomeOf(slot)] })
}

// countIfUnconfirmed notes a search's run that passed these new slots, if its repeat missed one and
// no uninitialised local explains that.
func (k *Keeper) countIfUnconfirmed(r *trace.Result, slots []uint32) error {
	// A hazard may be computed from unset memory, in a program that never uses the result.
	isHazard := func(slot uint32) bool { return k.program.Sites[k.program.SiteOf(slot)].Role == abi.Hazard }
	if k.coversAll(slices.DeleteFunc(slots, isHazard)) {
		return nil
	}
	differing, err := k.guesser.try(r)
	if err != nil || differing != nil {
		return err
	}
	k.unconfirmed.Add(1)
	if k.target.Source != trace.Harness { // which may rightly differ after its first call
		k.noteRepeat(false)
	}
	return nil
}

// addTestLocked takes a confirmed run's coverage, and writes it as a test if it is the first, or the
// first that ends cleanly, to have some goal.
func (k *Keeper) addTestLocked(analysis string, r *trace.Result) (err error) {
	if r.Rejected || len(r.Earlier) > 0 || len(r.Input) > k.Limits.Bytes {
		return nil
	}
	t := test{reachesError: r.ErrorReached}
	t.Cost, t.Rank = r.Steps, rankUnclean
	harmless := k.isHarmlessLocked(r)
	// Without a suite, the tests are inputs of the corpus.
	if endsCleanly(r) && (harmless || k.output.HasSuite()) {
		t.Rank = rankClean
	}
	fresh, cleaner := 0, false
	for _, hit := range r.Hits {
		outcome := k.program.OutcomeOf(hit.Slot)
		if coverage.IsGoal(k.program, outcome) {
			t.Goals = append(t.Goals, outcome)
			if !k.covered[outcome] {
				fresh++
			}
			if t.Rank == rankClean && !k.clean[outcome] {
				k.clean[outcome], cleaner = true, true
			}
		}
		if !k.covered[outcome] && k.program.Sites[outcome/2].Branches {
			k.uncovered--
		}
		if !k.covered[outcome] {
			k.covered[outcome] = true
			k.outcomes++
			if analysis != Resumed {
				k.lastGain = k.elapsed()
			}
		}
	}
	if fresh == 0 && !cleaner {
		return nil
	}
	slices.Sort(t.Goals)
	t.Goals = slices.Clone(slices.Compact(t.Goals))
	k.won[analysis] += fresh
	if harmless {
		t.input = output.InputName(r.Input)
		if err := k.output.AddInput(r.Input); err != nil {
			return err
		}
	}
	if k.output.HasSuite() {
		if t.file, err = k.output.AddTest(suite.Test(r.Input, r.Values, r.ErrorReached)); err != nil {
			return err
		}
	}
	if harmless || k.output.HasSuite() {
		k.tests = append(k.tests, t)
	}
	k.announceLocked(r)
	return nil
}

// Minimise replaces the suite by few tests with the same coverage, best first. The spare tests follow.
func (k *Keeper) Minimise(errorFirst bool) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	candidates := make([]coverage.Candidate, len(k.tests))
	for i, t := range k.tests {
		candidates[i] = t.Candidate
		if errorFirst && t.reachesError {
			candidates[i].Rank = rankError
		}
	}
	var best []test
	var files []string
	for _, i := range coverage.MinimalCover(candidates, len(k.covered)) {
		best, files = append(best, k.tests[i]), append(files, k.tests[i].file)
	}
	k.tests = best
	if !k.output.HasSuite() {
		return nil
	}
	files = append(files, k.spares.files...)
	err := k.output.KeepTests(files)
	k.spares.files = files[len(k.tests):]
	for i := range k.tests {
		k.tests[i].file = files[i]
	}
	return err
}
