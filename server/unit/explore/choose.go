package explore

import (
	"maps"
	"slices"

	"fizz/server/unit/driver"
	"fizz/server/unit/plan"
	"fizz/server/unit/source"
)

// Test is a simple test that passes.
type Test struct {
	*plan.Value
	// Goals are all that it shows.
	Goals []Goal
	// When says in words what it was chosen for. It is empty for a function without conditions.
	When string
	// Catches, unless empty, is the code of a mutant that it was chosen for.
	Catches string
	// Seen is what two runs of it left in memory.
	Seen []*driver.Observation

	// path has the outcomes of the function's own conditions, from the last one back.
	path []Goal
}

// Choose returns few tests that show all that the search has found in its function. Given the
// runner of a mutated driver, it adds tests that catch mutants.
func (s *Search) Choose(mutated *driver.Runner, mutants []source.Mutant) ([]*Test, error) {
	wanted := s.wanted(nil, func(owner *plan.Function) bool { return owner == s.Function })
	tests, err := s.cover(wanted)
	if err == nil && mutated != nil && len(tests) > 0 {
		var catches []Goal
		tests, catches, err = s.strengthen(tests, mutated, mutants)
		wanted = append(wanted, catches...)
	}
	return s.name(dropNeedless(tests, wanted), wanted, mutants), err
}

// ChooseMore returns tests for what the search has found in other functions, and no test has yet.
func (s *Search) ChooseMore(have Goals) ([]*Test, error) {
	wanted := s.wanted(have, func(owner *plan.Function) bool { return owner != nil })
	wanted = slices.DeleteFunc(wanted, func(g Goal) bool { return g.kind() == returned || g.kind() == repeated })
	tests, err := s.cover(wanted)
	return s.name(dropNeedless(tests, wanted), wanted, nil), err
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
		test, err := s.finish(from.test, need)
		if err != nil {
			return nil, err
		}
		if test != nil {
			tests, need = append(tests, test), slices.Concat(need, test.Goals)
		}
		left = slices.DeleteFunc(left, func(g Goal) bool { return slices.Contains(need, g) })
	}
	return tests, nil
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
func (s *Search) finish(test *plan.Value, need []Goal) (*Test, error) {
	simple, err := simplify(test, false, s.judgeBy(func(_ *plan.Value, o *driver.Outcome) bool {
		return o.Ending == driver.Passed && len(among(s.tracker.of(o), need)) == len(need)
	}))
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
		for _, r := range slices.Backward(o.Records) {
			if g := outcomeGoal(r.Site, r.Direction); s.sites[r.Site].owner == s.Function && !slices.Contains(test.path, g) {
				test.path = append(test.path, g)
			}
		}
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

// Add adds what some tests show.
func (goals Goals) Add(tests ...*Test) {
	for _, test := range tests {
		for _, g := range test.Goals {
			goals[g] = true
		}
	}
}
