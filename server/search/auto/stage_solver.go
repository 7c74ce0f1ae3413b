package auto

import (
	"math/rand/v2"
	"slices"

	"fizz/server/search/auto/solver"
	"fizz/server/target/trace"
)

const (
	// firstExecutions and firstSolveSteps are the solver's budget for its first try at an edge. Guesses.
	firstExecutions = 200
	firstSolveSteps = 200_000
	// The budget doubles with each failure, maxDoublings times. It then takes about a fifth of a second.
	maxDoublings = 9
	// The solver counts its own work in traced steps. The engine charges 8 steps for a traced record.
	tracedStepCost = 8
	// firstPatience is how many checks prolong passes, at first, while the distance does not fall. It
	// doubles with the budget. A guess.
	firstPatience = 4
	// The stage's least share is divided by the number of failures beyond patientFailures, and at most
	// by maxBackoff. Guesses.
	patientFailures = 5
	maxBackoff      = 8
)

// solverStage hands one uncovered outcome to the solver in each turn.
type solverStage struct {
	*shared
	noHooks
	solver *solver.Solver
	// failures is how often the solver had failed at the last edge that it took. It takes the most
	// promising edge, so a high number means that it gets nowhere on any.
	failures int
}

func newSolverStage(s *shared) stage {
	return &solverStage{shared: s, solver: solver.New(s.engine, rand.New(&s.random), s.solverOptions())}
}

func (s *shared) solverOptions() solver.Options {
	return solver.Options{
		Limits: s.options.Limits, Untyped: s.untyped(), MaxMemory: workspace(s.options.MaxMemory), Without: s.without,
		OnWork: func(steps uint64) { s.ownCost += tracedStepCost * steps },
	}
}

func (s *solverStage) backoff() float64 {
	return float64(min(max(s.failures-patientFailures, 1), maxBackoff))
}

func (s *solverStage) abandon() { s.solver.Reset() }

func (s *solverStage) turn() (bool, error) {
	e, ok := s.frontier.takeUnsolved()
	if !ok {
		return false, nil
	}
	s.failures = e.failures
	from := s.corpus.best(e.slot)
	// An edge has no input if that was forgotten for lack of memory, or if its run read nothing.
	if from == nil || s.tooLong(from) {
		s.frontier.failed(e)
		return false, nil
	}
	s.subject = from.Input
	before := s.engine.Executions()
	err := s.solve(e, from)
	if s.frontier.open(e.slot) {
		s.frontier.failed(e)
	}
	if s.options.Tried != nil {
		s.options.Tried(s.program.OutcomeOf(e.slot^1), s.engine.Executions()-before)
	}
	return true, err
}

// goalFor is the goal of having the other outcome of a slot, starting from an input that passes the slot.
func (s *shared) goalFor(slot uint32, from *entry) solver.Goal {
	number := s.program.SiteOf(slot)
	site := &s.program.Sites[number]
	direction := slot&1 == 1
	return solver.Goal{
		Input: from.Input, Site: number, Direction: !direction,
		Context: func(context uint32) bool { return site.Slot(context, direction) == slot },
	}
}

// solve tries for the other outcome of an edge.
func (s *solverStage) solve(e edge, from *entry) error {
	solution, err := s.solver.Solve(s.goalFor(e.slot, from), budgetFor(e))
	if err != nil {
		return err
	}
	if solution != nil {
		return s.runToEnd(solution, from)
	}
	taken, err := s.peers.offerEdge(e, from)
	if taken || err != nil {
		return err
	}
	return s.prolong(e)
}

func doublings(e edge) int { return min(e.failures, maxDoublings) }

func budgetFor(e edge) solver.Budget {
	return solver.Budget{Executions: firstExecutions << doublings(e), Steps: firstSolveSteps << doublings(e)}
}

// runToEnd shows where a solution leads. The solver's own runs stop soon after their goal.
func (s *shared) runToEnd(solution []byte, from *entry) error {
	s.mutants.reset()
	s.mutants.expect(from.cost(), from.allowance+firstSteps)
	s.mutants.add(solution)
	return s.screen(trace.Batch{Analysis: nameSolver, MaxPadding: firstPadding})
}

// prolong gets through a loop of assumptions, in which every outcome is covered after one iteration.
// It takes the input that is closest to the edge's other outcome, and solves the check that ends its
// run. It repeats that for as long as the distance keeps falling.
func (s *solverStage) prolong(e edge) error {
	closest := s.corpus.closest[e.slot]
	if closest == nil || s.tooLong(closest) || e.failures == 0 || s.without[nameProlonging] {
		return nil
	}
	budget := budgetFor(e)
	patience := firstPatience << doublings(e)
	deadline := s.cost() + tracedStepCost*budget.Steps
	input := closest.Input
	for left := patience; left > 0 && s.cost() < deadline && s.frontier.open(e.slot); left-- {
		goal, err := s.lastCheck(input, budget.Steps)
		if err != nil || goal == nil {
			return err
		}
		if s.corpus.closest[e.slot] != closest {
			closest = s.corpus.closest[e.slot]
			left = patience
		}
		input, err = s.solver.Solve(*goal, budget)
		if err != nil || input == nil {
			return err
		}
	}
	return nil
}

// lastCheck returns the goal of flipping the last condition of a run. It returns nil unless the run
// ends normally or aborts.
func (s *solverStage) lastCheck(input []byte, steps uint64) (goal *solver.Goal, err error) {
	b := trace.Batch{
		Inputs: [][]byte{input}, Limits: s.limits(steps), Mode: trace.Trace, MaxPadding: firstPadding,
		Analysis: nameProlonging,
	}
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
