package explore

import (
	"slices"

	"fizz/server/search/auto/solver"
	"fizz/server/target/trace"
	"fizz/server/unit/driver"
	"fizz/server/unit/plan"
)

const (
	// The solver gets firstRuns for a goal, and twice as many after each of the first failures. Guesses.
	firstRuns, doublings = 48, 5
	// A goal in a callee, or a boundary, waits as if it had failed so often. They set an order.
	calleeHandicap, boundaryHandicap = 3, 1
)

// attempt is what the solver may be asked for: an outcome or a boundary, or the other outcome of a
// condition on a path through its decision.
type attempt struct {
	goal Goal
	path Goal
}

// task is an attempt with the test to start from.
type task struct {
	attempt
	from *plan.Value
	rank int
}

// solve hands the most promising goals to the solver, for about so many runs.
func (s *Search) solve(runs int) error {
	end := s.spent + runs
	for _, t := range s.tasks() {
		if s.spent >= end || s.over() {
			break
		}
		if t.path == 0 && s.best[t.goal] != nil {
			continue
		}
		budget := min(firstRuns<<min(s.tries[t.attempt], doublings), s.budget.Runs-s.spent)
		s.tries[t.attempt]++
		flat := newFlatTest(s, t)
		if len(flat.values) == 0 {
			continue
		}
		goal := solver.Goal{Input: flat.input, Site: t.goal.index(), Direction: t.goal.kind() == boundary || t.goal.detail() == 1}
		options := solver.Options{Limits: trace.Limits{Bytes: len(flat.input)}}
		if _, err := solver.New(flat, s.random, options).Solve(goal, solver.Budget{Executions: budget}); err != nil {
			return err
		}
	}
	return nil
}

// tasks lists what is left to solve, the least tried first.
func (s *Search) tasks() (tasks []task) {
	add := func(a attempt, from *plan.Value, handicap int) {
		if s.ownerOf(a.goal) != s.Function {
			handicap += calleeHandicap
		}
		tasks = append(tasks, task{a, from, s.tries[a] + handicap})
	}
	for _, g := range slices.Backward(s.open) {
		isFault := s.sites[g.index()].owner == nil
		if s.isOpen(g) && (!isFault || s.at(g).stopped != driver.Faulted) {
			add(attempt{goal: g}, s.at(g).closest.test, 0)
		}
	}
	paths := pathsIn(s.found)
	for _, g := range s.found {
		switch {
		case g.kind() == outcome && s.sites[g.index()].orders:
			detail := uint64(level)
			if s.program.Sites[g.index()].Predicate.Relation(g.detail() == 1)&trace.Level == 0 {
				detail = beside
			}
			if edge := newGoal(boundary, g.index(), detail); s.best[edge] == nil {
				add(attempt{goal: edge}, s.best[g].test, boundaryHandicap)
			}
		case g.kind() == vector && s.ownerOf(g) == s.Function:
			d, p := &s.decisions[g.index()], pathOf(g)
			for position, site := range d.sites {
				if p.evaluated>>position&1 == 1 && len(d.witnesses(paths[g.index()], position, true)) < 1 {
					add(attempt{outcomeGoal(site, p.value(position) == 0), g}, s.best[g].test, boundaryHandicap)
				}
			}
		}
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return a.rank - b.rank })
	return tasks
}
