package auto

import (
	"slices"

	"fizz/server/search/auto/solver"
	"fizz/server/target/trace"
)

// The solver's budget for one condition doubles with each failure, up to a fifth of a second or so.
const (
	firstExecutions = 200
	firstSolveSteps = 200_000
	maxDoublings    = 9
	// The solver's own work is counted in traced steps, which cost this many plain ones.
	ownStepCost = 8
	// This many checks may be passed, at the first try, without the distance falling.
	firstPatience = 4
)

// The stage's least share falls with each failure after these, down to a fraction.
const (
	solverFloor     = 3
	patientFailures = 5
	maxBackoff      = 8
)

func (e edge) doublings() int { return min(e.failures, maxDoublings) }

// solve is the stage that hands one uncovered outcome to the solver.
func (s *Search) solve() (bool, error) {
	e, ok := s.frontier.takeUnsolved()
	if !ok {
		return false, nil
	}
	// Even the most promising edge has had this many tries, so the whole stage backs off.
	s.scheduler.current.floor = solverFloor / float64(min(max(e.failures-patientFailures, 1), maxBackoff))
	from := s.corpus.best(e.slot)
	// Without an input it was forgotten for lack of memory, or passed only by a run that read nothing.
	if from == nil || s.tooLong(from) {
		s.frontier.failed(e)
		return false, nil
	}
	s.subject = from.Input
	number, outcome := s.program.SiteOf(e.slot), e.slot&1 == 1
	site := &s.program.Sites[number]
	budget := solver.Budget{Executions: firstExecutions << e.doublings(), Steps: firstSolveSteps << e.doublings()}
	if before := s.engine.Executions(); s.options.Tried != nil {
		defer func() { s.options.Tried(s.program.OutcomeOf(e.slot^1), s.engine.Executions()-before) }()
	}
	solution, err := s.solver.Solve(solver.Goal{
		Input: from.Input, Site: number, Direction: !outcome,
		Context: func(context uint32) bool { return site.Slot(context, outcome) == e.slot },
	}, budget)
	switch {
	case err != nil:
		return true, err
	case solution != nil:
		// The solver's runs end soon after their goal. See where this one leads.
		s.mutants.reset()
		s.mutants.expect(from.cost(), from.allowance+firstSteps)
		s.mutants.buffer = append(s.mutants.buffer, solution...)
		s.mutants.end()
		err = s.screen(trace.Batch{Analysis: nameSolver, MaxPadding: firstPadding})
	default:
		err = s.kind.retry(e, from, budget)
	}
	if s.frontier.open(e.slot) {
		s.frontier.failed(e)
	}
	return true, err
}

// prolong passes the check that ends the closest run, again and again, while that brings the edge's
// other outcome closer. It gets through a loop of assumptions, each of whose outcomes is covered.
func (s *Search) prolong(e edge, budget solver.Budget) error {
	slot, patience := e.slot, firstPatience<<e.doublings()
	closest := s.corpus.closest[slot]
	if closest == nil || s.tooLong(closest) || e.failures == 0 || s.without[nameProlonging] {
		return nil
	}
	input, until := closest.Input, s.cost()+ownStepCost*budget.Steps
	for left := patience; left > 0 && s.cost() < until && s.frontier.open(slot); left-- {
		goal, err := s.lastCheck(input, budget.Steps)
		if err != nil || goal == nil {
			return err
		}
		if now := s.corpus.closest[slot]; now != closest {
			closest, left = now, patience
		}
		if input, err = s.solver.Solve(*goal, budget); err != nil || input == nil {
			return err
		}
	}
	return nil
}

// lastCheck returns the goal of flipping the last condition of a run that ends by itself, or nil.
func (s *Search) lastCheck(input []byte, steps uint64) (goal *solver.Goal, err error) {
	b := trace.Batch{
		Inputs: [][]byte{input}, Limits: s.options.Limits, Mode: trace.Trace, MaxPadding: firstPadding,
		Analysis: nameProlonging,
	}
	b.Limits.Steps = min(b.Limits.Steps, steps)
	err = s.engine.Run(&b, func(_ int, r *trace.Result) bool {
		if len(r.Records) > 0 && (r.Ending == trace.Normal || r.Ending == trace.Aborted) {
			last := r.Records[len(r.Records)-1]
			goal = &solver.Goal{
				Input: slices.Clone(r.Input), Site: last.Site, Direction: !last.Direction, Last: true,
				Context: func(context uint32) bool { return context == last.Context },
			}
		}
		return true
	})
	return goal, err
}
