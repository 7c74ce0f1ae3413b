package explore

import (
	"cmp"
	"maps"
	"slices"

	"fizz/server/unit/driver"
	"fizz/server/unit/plan"
)

// Test is a simple test that passes.
type Test struct {
	*plan.Value
	// Goals are all that it shows.
	Goals []Goal
	// When says in words what it was chosen for. It is empty for a function without conditions.
	When string
	// Extra says that it shows no goal of its own, so that it is only of use if it checks other values.
	Extra bool
	// Seen is what two runs of it left in memory.
	Seen []*driver.Observation
}

// Choose returns few tests that show all that the search has found in its function.
func (s *Search) Choose() ([]*Test, error) {
	tests, err := s.cover(s.wanted(nil, func(owner *plan.Function) bool { return owner == s.Function }))
	if err != nil || len(tests) == 0 || !s.Function.Computes {
		return tests, err
	}
	return s.addLarge(tests)
}

// ChooseMore returns tests for what the search has found in other functions, and no test has yet.
func (s *Search) ChooseMore(have Goals) ([]*Test, error) {
	wanted := s.wanted(have, func(owner *plan.Function) bool { return owner != nil })
	return s.cover(slices.DeleteFunc(wanted, func(g Goal) bool { return g.kind() == returned || g.kind() == repeated }))
}

// wanted lists the goals that deserve a test, in order.
func (s *Search) wanted(have Goals, accepts func(owner *plan.Function) bool) (goals []Goal) {
	found := slices.DeleteFunc(slices.Sorted(slices.Values(s.found)), func(g Goal) bool {
		return have[g] || g.kind() != returned && !accepts(s.ownerOf(g))
	})
	had := pathsIn(slices.Sorted(maps.Keys(have)))
	for number, available := range pathsIn(found) {
		before := had[number]
		for _, p := range s.decisions[number].choose(slices.Clone(before), slices.Concat(before, available))[len(before):] {
			goals = append(goals, p.goal(int(number)))
		}
	}
	goals = append(goals, slices.DeleteFunc(found, func(g Goal) bool { return g.kind() == vector })...)
	slices.Sort(goals)
	return goals
}

func among(goals, wanted []Goal) []Goal {
	return slices.DeleteFunc(slices.Clone(wanted), func(g Goal) bool { return !slices.Contains(goals, g) })
}

// cover takes the test that shows most for its size, makes it simple, and goes on with what is left.
func (s *Search) cover(wanted []Goal) (tests []*Test, err error) {
	for left := slices.Clone(wanted); len(left) > 0; {
		need, from := s.mostWorthy(left)
		test, err := s.finish(from.test, need, plan.Small)
		if err != nil {
			return nil, err
		}
		if test != nil {
			tests, need = append(tests, test), slices.Concat(need, test.Goals)
		}
		left = slices.DeleteFunc(left, func(g Goal) bool { return slices.Contains(need, g) })
	}
	return s.name(dropNeedless(tests, wanted), wanted), nil
}

func (s *Search) mostWorthy(left []Goal) (need []Goal, from *entry) {
	// Even the smallest test takes a name and a few lines.
	const overhead = 30
	seen, most := map[*entry]bool{}, 0.0
	for _, g := range left {
		e := s.best[g]
		if seen[e] {
			continue
		}
		seen[e] = true
		shows := among(e.goals, left)
		if worth := float64(len(shows)) / float64(overhead+e.cost); worth > most {
			need, from, most = shows, e, worth
		}
	}
	return need, from
}

// finish makes a test simple, and observes it. It returns nil if the test's runs differ.
func (s *Search) finish(test *plan.Value, need []Goal, style plan.Style) (*Test, error) {
	simple, err := s.simplify(test, style, false, func(_ *plan.Value, o *driver.Outcome) bool {
		return o.Ending == driver.Passed && len(among(s.tracker.of(o), need)) == len(need)
	})
	if err != nil {
		return nil, err
	}
	return s.observed(simple)
}

func (s *Search) observed(value *plan.Value) (_ *Test, err error) {
	test := &Test{Value: value}
	if test.Seen, err = s.Runner.Observe(value); test.Seen == nil {
		return nil, err
	}
	return test, s.Runner.Run([]*plan.Value{value}, func(_ int, o *driver.Outcome) bool {
		test.Goals = slices.Clone(s.tracker.of(o))
		return true
	})
}

// only returns the wanted goals that one test shows and the others do not.
func only(test *Test, tests []*Test, wanted []Goal) []Goal {
	return slices.DeleteFunc(among(test.Goals, wanted), func(g Goal) bool {
		return slices.ContainsFunc(tests, func(other *Test) bool { return other != test && slices.Contains(other.Goals, g) })
	})
}

func dropNeedless(tests []*Test, wanted []Goal) []*Test {
	dearestFirst := slices.SortedStableFunc(slices.Values(tests), func(a, b *Test) int { return b.Cost() - a.Cost() })
	for _, test := range dearestFirst {
		if len(only(test, tests, wanted)) == 0 {
			tests = slices.DeleteFunc(tests, func(other *Test) bool { return other == test })
		}
	}
	return tests
}

// name says of each test what only it shows, and sorts the tests by the places of that.
func (s *Search) name(tests []*Test, wanted []Goal) []*Test {
	places := map[*Test]uint64{}
	for _, test := range tests {
		g := slices.MinFunc(only(test, tests, wanted), func(a, b Goal) int {
			return cmp.Or(cmp.Compare(bit(a.kind() == returned), bit(b.kind() == returned)), cmp.Compare(a.kind(), b.kind()), cmp.Compare(a, b))
		})
		if g.kind() == returned {
			continue
		}
		site, direction := s.pivot(g)
		if g.kind() == outcome { // a boundary says more
			for _, detail := range []uint64{level, beside} {
				edge := newGoal(boundary, site, detail)
				if _, side := s.pivot(edge); side == direction && slices.Contains(test.Goals, edge) {
					g = edge
				}
			}
		}
		test.When, places[test] = s.Describe(g), 2*uint64(site)+bit(!direction)
	}
	slices.SortStableFunc(tests, func(a, b *Test) int { return cmp.Compare(places[a], places[b]) })
	return tests
}

// addLarge adds the test that goes furthest once more, with numbers that have many digits.
func (s *Search) addLarge(tests []*Test) ([]*Test, error) {
	outcomes := func(t *Test) []Goal {
		return slices.DeleteFunc(slices.Clone(t.Goals), func(g Goal) bool { return g.kind() != outcome || s.ownerOf(g) != s.Function })
	}
	furthest := slices.MaxFunc(tests, func(a, b *Test) int { return len(outcomes(a)) - len(outcomes(b)) })
	large, err := s.finish(furthest.Value, outcomes(furthest), plan.Large)
	if large == nil || slices.ContainsFunc(tests, func(t *Test) bool { return t.Equal(large.Value) }) {
		return tests, err
	}
	large.When, large.Extra = "values are large", true
	return append(tests, large), err
}

// Add adds what some tests show.
func (goals Goals) Add(tests ...*Test) {
	for _, test := range tests {
		for _, g := range test.Goals {
			goals[g] = true
		}
	}
}
