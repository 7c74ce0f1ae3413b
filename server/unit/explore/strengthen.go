package explore

import (
	"slices"

	"fizz/server/unit/driver"
	"fizz/server/unit/plan"
	"fizz/server/unit/source"
)

// The hunt for tests that catch mutants gives up after this part of the search's budget without a
// catch, and ends after that other part. Many mutants change nothing that a caller can see. Guesses.
const huntPatienceShare, huntShare = 20, 4

// hunt looks for tests that notice small changes of the code. To cover a condition is not enough
// for that: both of its outcomes may lead to the same result.
type hunt struct {
	*Search
	// mutated runs the code with its mutants.
	mutated *driver.Runner
	// all and living are the numbers of the mutants, and of those that no test catches yet.
	all, living []int
	tests       []*Test
	runs, last  int
}

func caughtGoal(mutant int) Goal { return newGoal(caught, uint32(mutant), 0) }

// strengthen adds tests that catch mutants. It returns all tests, and the goals of the catches.
func (s *Search) strengthen(tests []*Test, mutated *driver.Runner, mutants []source.Mutant) ([]*Test, []Goal, error) {
	h := &hunt{Search: s, mutated: mutated}
	for _, m := range mutants {
		h.all = append(h.all, m.Number)
	}
	h.living = slices.Clone(h.all)
	for _, test := range tests {
		if err := h.add(test); err != nil {
			return nil, nil, err
		}
	}
	if err := h.run(); err != nil {
		return nil, nil, err
	}
	var goals []Goal
	for _, mutant := range h.all {
		if !slices.Contains(h.living, mutant) {
			goals = append(goals, caughtGoal(mutant))
		}
	}
	return h.tests, goals, nil
}

// add keeps a test, and notes all that it catches.
func (h *hunt) add(test *Test) error {
	h.tests = append(h.tests, test)
	for left := h.all; len(left) > 0; {
		trials, err := h.mutated.Try([]*plan.Value{test.Value}, left)
		if err != nil {
			return err
		}
		for _, mutant := range trials[0].Caught {
			test.Goals = append(test.Goals, caughtGoal(mutant))
		}
		h.living = slices.DeleteFunc(h.living, func(mutant int) bool { return slices.Contains(trials[0].Caught, mutant) })
		left = left[len(left)-trials[0].Untried:]
	}
	return nil
}

// run tries the search's own tests, the cheapest first, and then changed ones.
func (h *hunt) run() error {
	var known []*entry
	for _, g := range h.found {
		if !slices.Contains(known, h.best[g]) && h.ownerOf(g) != nil {
			known = append(known, h.best[g])
		}
	}
	slices.SortStableFunc(known, func(a, b *entry) int { return a.cost - b.cost })
	budget := min(h.budget.Runs, mostHuntBudget)
	for len(h.living) > 0 && h.runs < budget/huntShare && h.runs-h.last < budget/huntPatienceShare {
		var tries []*plan.Value
		for len(tries) < batchSize {
			switch {
			case len(known) > 0 && len(tries)%2 == 0:
				tries, known = append(tries, known[0].test), known[1:]
			case h.random.IntN(2) == 0:
				tries = append(tries, h.generator.Mutate(h.parent(), h.parent()))
			default:
				tries = append(tries, h.generator.Mutate(h.tests[h.random.IntN(len(h.tests))].Value, h.parent()))
			}
		}
		if err := h.try(tries); err != nil {
			return err
		}
	}
	return nil
}

// mostHuntBudget bounds what the shares are taken of, since a search by the clock has a huge budget.
const mostHuntBudget = 120_000

func (h *hunt) try(tries []*plan.Value) error {
	trials, err := h.mutated.Try(tries, h.living)
	if err != nil {
		return err
	}
	for i, trial := range trials {
		h.runs += trial.Runs
		need := slices.DeleteFunc(trial.Caught, func(mutant int) bool { return !slices.Contains(h.living, mutant) })
		if len(need) == 0 {
			continue
		}
		test, err := h.finishCatcher(tries[i], need)
		if err != nil {
			return err
		}
		if test != nil {
			h.last = h.runs
			if err := h.add(test); err != nil {
				return err
			}
		}
	}
	return nil
}

// finishCatcher makes a test simple while it catches some mutants. It returns nil if the test does not pass.
func (h *hunt) finishCatcher(test *plan.Value, need []int) (*Test, error) {
	passes := h.judgeBy(func(test *plan.Value, o *driver.Outcome) bool { return o.Ending == driver.Passed && !test.Overstates() })
	catches := func(tests []*plan.Value) ([]bool, error) {
		holds, err := passes(tests)
		if err != nil {
			return nil, err
		}
		var passing []*plan.Value
		for i, test := range tests {
			if holds[i] {
				passing = append(passing, test)
			}
		}
		trials, err := h.mutated.Try(passing, need)
		for i := range holds {
			if holds[i] {
				holds[i], trials = len(trials[0].Caught) == len(need), trials[1:]
			}
		}
		return holds, err
	}
	if holds, err := catches([]*plan.Value{test}); err != nil || !holds[0] {
		return nil, err
	}
	simple, err := simplify(test, false, catches)
	if err != nil {
		return nil, err
	}
	return h.observed(simple)
}
