package failing

import (
	"errors"

	"fizz/server/search/auto"
	"fizz/server/search/coverage"
	"fizz/server/search/engine"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// Each visit to a handler gets twice the budget of the one before, up to this many times.
	maxDoublings = 5
	// The first gets as much as this many turns and this many runs, which is enough for the solver to
	// flip a comparison or two.
	firstTurns, firstRuns = 8, 100
)

// handler is a run in which a failure has led to new code.
type handler struct {
	*subject
	visits int
}

// explore looks for inputs that take a handler's code another way. It starts a short search from the
// handler's input, in all of whose runs the same allocations fail. That search begins with the plain
// one's coverage, so what is new to it is the handler's code.
func (s *Search) explore() (worked bool, err error) {
	if len(s.handlers) == 0 {
		return false, nil
	}
	h := s.handlers.pop()
	s.handlers.push(h)
	e := s.plain.Beside(s.options.Quick, s.plain.Coverage.Clone())
	e.Observe(func(name string, r *trace.Result, _ *coverage.Gain) error {
		return s.observeFailing(name, r, s.coverage.Add(r))
	})
	budget := firstTurns*s.turnCost() + firstRuns*(h.steps+e.RunCost())
	e.CostLimit, e.Analysis = e.Cost()+budget<<min(h.visits, maxDoublings), analysis
	h.visits++

	o := s.options.Plain
	o.Limits.Failures, o.Seed, o.MaxMemory = h.failures, o.Seed+s.plain.Cost(), o.MaxMemory/memoryShare
	o.Share, o.Tried, o.Guest, o.Aim = nil, nil, nil, nil
	seeds := [][]byte{h.input}
	o.Imports = func() (inputs [][]byte) {
		inputs, seeds = seeds, nil
		return inputs
	}
	err = e.Persist(auto.New(e, s.program, o))
	if errors.Is(err, engine.ErrSpent) && e.Cost() >= e.CostLimit {
		return true, nil
	}
	return true, err
}
