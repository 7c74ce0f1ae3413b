package auto

import "fizz/server/solver"

// The solver's budget for one condition doubles with each failure, up to a fifth of a second or so.
const (
	firstExecutions = 200
	firstSolveSteps = 200_000
	maxDoublings    = 9
	// The solver's own work is counted in traced steps, which cost this many plain ones.
	ownStepCost = 8
)

// solve is the stage that hands one uncovered outcome to the solver.
func (s *Search) solve() (bool, error) {
	e, ok := s.frontier.takeUnsolved()
	if !ok {
		return false, nil
	}
	from := s.corpus.best(e.slot)
	if from == nil { // forgotten for lack of memory
		return false, nil
	}
	number, outcome := s.program.SiteOf(e.slot), e.slot&1 == 1
	site := &s.program.Sites[number]
	doublings := min(e.failures, maxDoublings)
	solution, err := s.solver.Solve(solver.Goal{
		Input: from.Input, Site: number, Direction: !outcome,
		Context: func(context uint32) bool { return site.Slot(context, outcome) == e.slot },
	}, solver.Budget{Executions: firstExecutions << doublings, Steps: firstSolveSteps << doublings})
	if s.frontier.open(e.slot) {
		s.frontier.failed(e)
	}
	if err != nil || solution == nil {
		return true, err
	}
	// The solver's runs end soon after their goal. See where this one leads.
	s.mutants.reset()
	s.mutants.buffer = append(s.mutants.buffer, solution...)
	s.mutants.end()
	return true, s.screen(nameSolver, 2*from.steps+firstSteps, firstPadding, false)
}
