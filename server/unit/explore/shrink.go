package explore

import (
	"slices"

	"fizz/server/unit/driver"
	"fizz/server/unit/plan"
)

const (
	// mostRounds bounds the passes over one list of edits. Nearly all tests stop changing within it.
	mostRounds = 8
	// mostEdits bounds the runs of one pass. The first edits are those that take most away.
	mostEdits = 400
)

// judge reports for each of some changed tests whether it still does what the test is for.
type judge func(tests []*plan.Value) ([]bool, error)

// judgeBy returns the judge that runs each test and looks at its outcome.
func (s *Search) judgeBy(good func(*plan.Value, *driver.Outcome) bool) judge {
	return func(tests []*plan.Value) ([]bool, error) {
		holds := make([]bool, len(tests))
		return holds, s.Runner.Run(tests, func(i int, o *driver.Outcome) bool {
			holds[i] = good(tests[i], o)
			return true
		})
	}
}

// simplify makes a test small and its numbers plain. See plan.Cuts for bare.
func simplify(test *plan.Value, bare bool, j judge) (_ *plan.Value, err error) {
	cuts := func(test *plan.Value) []plan.Edit { return plan.Cuts(test, bare) }
	// Smaller numbers may need smaller buffers, and a cut moves the numbers' turns.
	for i, edits := range []func(*plan.Value) []plan.Edit{cuts, plan.Roundings, cuts, plan.Roundings} {
		before := test
		if test, err = edit(test, edits, j); err != nil || test == before && i > 0 {
			break
		}
	}
	return test, err
}

// edit tries each edit alone, and then makes as many of the good ones together as it can.
func edit(test *plan.Value, editsOf func(*plan.Value) []plan.Edit, j judge) (*plan.Value, error) {
	for range mostRounds {
		edits := editsOf(test)
		edits = edits[:min(len(edits), mostEdits)]
		var tries []*plan.Value
		for _, each := range edits {
			tries = append(tries, plan.Apply(test, each))
		}
		holds, err := j(tries)
		if err != nil {
			return nil, err
		}
		var good []plan.Edit
		for i, each := range edits {
			if holds[i] && !tries[i].Equal(test) && (len(good) == 0 || good[len(good)-1].Node != each.Node) {
				good = append(good, each)
			}
		}
		if len(good) == 0 {
			break
		}
		if test, err = combine(test, good, j); err != nil {
			return nil, err
		}
	}
	return test, nil
}

// combine makes the longest run of edits that holds, skips the next one, and goes on with the rest.
func combine(test *plan.Value, edits []plan.Edit, j judge) (*plan.Value, error) {
	made, rest := edits[:1:1], edits[1:]
	for skips := 0; len(rest) > 0 && skips < mostRounds; skips++ {
		var tries []*plan.Value
		for n := range rest {
			tries = append(tries, plan.Apply(test, slices.Concat(made, rest[:n+1])...))
		}
		holds, err := j(tries)
		if err != nil {
			return nil, err
		}
		longest := len(holds)
		for longest > 0 && !holds[longest-1] {
			longest--
		}
		made, rest = append(made, rest[:longest]...), rest[min(longest+1, len(rest)):]
	}
	return plan.Apply(test, made...), nil
}
