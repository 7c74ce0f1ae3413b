package campaign

import (
	"context"
	"errors"

	"fizz/server/search/auto"
	"fizz/server/search/coverage"
	"fizz/server/search/engine"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// Costs are in steps. The shares are guesses.
const (
	// firstRoundCost is a few milliseconds of the job's own search. Each round doubles it.
	firstRoundCost = 2_000_000
	// In a round, a side search gets one part in gainingShare of what the job's own has cost so far.
	// If its last round gained nothing, it gets one in stalledShare.
	gainingShare, stalledShare = 4, 32
	// The side searches together get one part in sideMemoryShare of the job's memory.
	sideMemoryShare = 4
)

// guessRounds is the executor of a job whose task may read uninitialised locals. The job's own search
// takes them for zero, and a driver then crashes at once on a null pointer that a validator does not
// have. So once a test depends on them, side searches under the other guesses run between its batches.
type guessRounds struct {
	engine.Executor
	ctx   context.Context
	job   *job
	sides []*sideSearch
	// due is the cost of the job's own search at which the next round begins.
	due uint64
}

// Run implements trace.Runner.
func (g *guessRounds) Run(b *trace.Batch, visit trace.Visit) error {
	err := g.Executor.Run(b, visit)
	j := g.job
	cost := j.engine.Cost()
	if err != nil || cost < max(g.due, firstRoundCost) || j.lapEnd != 0 || !j.keeper.ReadsUnset() {
		return err
	}
	g.due = 2 * cost
	for guess := trace.GuessZero + 1; len(g.sides) < int(trace.GuessCount)-1; guess++ {
		side, err := j.newSideSearch(g.ctx, guess)
		if err != nil {
			return err
		}
		g.sides = append(g.sides, side)
	}
	for _, side := range g.sides {
		if err := g.giveTurn(side, cost); err != nil {
			return err
		}
	}
	return nil
}

// giveTurn takes the side search's executions out of the job's.
func (g *guessRounds) giveTurn(side *sideSearch, costSoFar uint64) error {
	own := g.job.engine
	if own.Limit == 0 {
		return side.turn(costSoFar)
	}
	before := side.engine.Executions()
	allowed := (own.Limit - min(own.Limit, own.Executions())) / gainingShare
	if allowed == 0 {
		return nil
	}
	side.engine.Limit = before + allowed
	err := side.turn(costSoFar)
	own.Limit -= min(side.engine.Executions()-before, allowed)
	return err
}

func (g *guessRounds) close() (err error) {
	for _, side := range g.sides {
		err = errors.Join(err, side.process.Close())
	}
	return err
}

// sideSearch is a search under one guess, and its executor.
type sideSearch struct {
	engine.Executor
	process *executor.Executor
	guess   trace.Guess
	engine  *engine.Engine
	search  *auto.Search
	// turnEnd is the cost at which its turn ends, and stalled says that the turn has gained nothing.
	turnEnd uint64
	stalled bool
}

func (j *job) newSideSearch(ctx context.Context, guess trace.Guess) (*sideSearch, error) {
	process, err := executor.New(ctx, j.target, executor.InProcess)
	if err != nil {
		return nil, err
	}
	s := &sideSearch{Executor: j.meter(process), process: process, guess: guess}
	s.engine = engine.New(s, coverage.New(j.target.Program, true), j.tally)
	s.engine.OnPanic = j.onPanic
	s.engine.Observe(func(_ string, r *trace.Result, gain *coverage.Gain) error {
		if !gain.Has(coverage.Slots) {
			return nil
		}
		s.stalled = false
		return j.keeper.OfferGuessed(r)
	})
	s.search = auto.New(s.engine, j.target.Program, auto.Options{
		Limits: j.options.searchLimits(), Padding: j.options.Padding, Seed: j.seed + uint64(guess),
		MaxMemory: j.memory() / sideMemoryShare / int64(trace.GuessCount-1),
		SeekError: j.options.Goal == Error, OnlyCoverage: j.options.Task, Without: j.options.Without, Source: j.target.Source,
	})
	return s, nil
}

// Run implements trace.Runner.
func (s *sideSearch) Run(b *trace.Batch, visit trace.Visit) error {
	if s.engine.Cost() >= s.turnEnd {
		return engine.ErrSpent
	}
	return trace.Guessing{Runner: s.Executor, Guess: s.guess}.Run(b, visit)
}

func (s *sideSearch) turn(costSoFar uint64) error {
	share := uint64(gainingShare)
	if s.stalled {
		share = stalledShare
	}
	s.turnEnd, s.stalled = s.engine.Cost()+costSoFar/share, true
	err := s.engine.Persist(s.search)
	// The batch that was refused may have had changes of the guide.
	s.engine.Coverage.Invalidate()
	if errors.Is(err, engine.ErrSpent) {
		return nil
	}
	return err
}
