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

// keeps reports whether a changed test still does what the test is for.
type keeps func(test *plan.Value, o *driver.Outcome) bool

// simplify makes a test small, and gives it numbers of a style.
func (s *Search) simplify(test *plan.Value, style plan.Style, bare bool, holds keeps) (_ *plan.Value, err error) {
	cuts := func(test *plan.Value) []plan.Edit { return plan.Cuts(test, bare) }
	roundings := func(test *plan.Value) []plan.Edit { return plan.Roundings(test, style) }
	// Smaller numbers may need smaller buffers, and a cut moves the numbers' turns.
	for _, edits := range []func(*plan.Value) []plan.Edit{cuts, roundings, cuts, roundings} {
		if test, err = s.edit(test, edits, holds); err != nil {
			return nil, err
		}
	}
	return test, nil
}

// edit tries each edit alone, and then makes as many of the good ones together as it can.
func (s *Search) edit(test *plan.Value, editsOf func(*plan.Value) []plan.Edit, holds keeps) (*plan.Value, error) {
	for range mostRounds {
		edits := editsOf(test)
		edits = edits[:min(len(edits), mostEdits)]
		var tries []*plan.Value
		for _, each := range edits {
			tries = append(tries, plan.Apply(test, each))
		}
		var good []plan.Edit
		if err := s.Runner.Run(tries, func(i int, o *driver.Outcome) bool {
			taken := len(good) > 0 && good[len(good)-1].Node == edits[i].Node
			if !taken && holds(tries[i], o) {
				good = append(good, edits[i])
			}
			return true
		}); err != nil || len(good) == 0 {
			return test, err
		}
		var err error
		if test, err = s.combine(test, good, holds); err != nil {
			return nil, err
		}
	}
	return test, nil
}

// combine makes the longest run of edits that holds, skips the next one, and goes on with the rest.
func (s *Search) combine(test *plan.Value, edits []plan.Edit, holds keeps) (*plan.Value, error) {
	made, rest := edits[:1:1], edits[1:]
	for skips := 0; len(rest) > 0 && skips < mostRounds; skips++ {
		var tries []*plan.Value
		for n := range rest {
			tries = append(tries, plan.Apply(test, slices.Concat(made, rest[:n+1])...))
		}
		longest := 0
		if err := s.Runner.Run(tries, func(i int, o *driver.Outcome) bool {
			if holds(tries[i], o) {
				longest = i + 1
			}
			return true
		}); err != nil {
			return nil, err
		}
		made, rest = append(made, rest[:longest]...), rest[min(longest+1, len(rest)):]
	}
	return plan.Apply(test, made...), nil
}
