package campaign

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"fizz/server/results/output"
	"fizz/server/results/triage"
	"fizz/server/search/corpus"
	"fizz/server/search/coverage"
	"fizz/server/search/engine"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// restoreBatch is small, so that the progress of a slow target moves.
const restoreBatch = 32

// history is the summary of the earlier campaigns in the output folder, or zero.
type history struct {
	output.Summary
	// seed is the one that the user gave, and resumedAt is where this call of Run began.
	seed      uint64
	resumedAt output.Point
}

// inherit sets the clock, the totals and the timeline to where the folder's campaigns left them.
func (c *campaign) inherit(before *campaign) (*output.Earlier, error) {
	earlier, err := c.Output.Inherit()
	if err != nil {
		return nil, err
	}
	for _, damage := range earlier.Damage {
		c.Log.Warn(fmt.Sprintf("%v; it is written anew", damage))
	}
	s := earlier.Summary
	for _, f := range earlier.Findings {
		s.Seconds = max(s.Seconds, f.Seconds) // found after the last summary
	}
	c.history = history{Summary: s, seed: c.Seed, resumedAt: output.Point{
		Seconds: s.Seconds, Executions: s.Executions, BranchesCovered: s.Coverage.BranchesCovered,
	}}
	if before != nil {
		c.history.resumedAt = before.history.resumedAt
	}
	c.start, c.timeline = c.start.Add(-time.Duration(s.Seconds*float64(time.Second))), s.Timeline
	c.Seed += s.Executions // or it would make the same choices again
	return earlier, nil
}

func longest(paths []string) (size int) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil {
			size = max(size, int(info.Size()))
		}
	}
	return size
}

// restore runs the earlier findings, tests and inputs again, and hands them to the searches.
func (c *campaign) restore(ctx context.Context, earlier *output.Earlier) (err error) {
	c.preparation.set("rerunning the earlier findings")
	if err := c.keeper.Recheck(); err != nil || len(earlier.Tests)+len(earlier.Inputs) == 0 {
		return err
	}
	process, err := executor.New(ctx, c.target, c.kind)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, process.Close()) }()
	reader := corpus.NewReader(c.target.Source, process, c.raisedLimits())
	// The tests come first, so that they stay the tests. They also make up for a deleted corpus.
	if !c.target.Source.Untyped() && c.Output.HasSuite() {
		whole, err := c.readEach(reader, "tests", earlier.Tests, func(inputs [][]byte) error {
			return c.keeper.Adopt(triage.Resumed, inputs)
		})
		if err != nil {
			return err
		}
		if err := c.restoreSpares(process, earlier.Tests); err != nil {
			return err
		}
		if whole {
			c.Output.ReleaseTests()
		}
	}
	e := engine.New(process, coverage.New(c.target.Program, false), new(engine.Tally))
	e.Observe(func(analysis string, r *trace.Result, gain *coverage.Gain) error {
		_, err := c.keeper.Offer(analysis, r, gain)
		return err
	})
	_, err = c.readEach(reader, "inputs", earlier.Inputs, func(inputs [][]byte) error {
		return e.Run(&trace.Batch{
			Inputs: inputs, Limits: c.raisedLimits(), Mode: trace.Screen, MaxPadding: trace.NoPadding, Analysis: triage.Resumed,
		}, nil)
	})
	return err
}

// restoreSpares reads the tests under each guess, since that decides which of their values a run asks for.
func (c *campaign) restoreSpares(process trace.Runner, tests []string) error {
	if c.history.Uncertain == 0 {
		return nil
	}
	for guess := range trace.GuessCount {
		reader := corpus.NewReader(c.target.Source, trace.Guessing{Runner: process, Guess: guess}, c.raisedLimits())
		if _, err := c.readEach(reader, "spare tests", tests, c.keeper.AdoptSpares); err != nil {
			return err
		}
	}
	return nil
}

// readEach gives the files' inputs to run and to the searches, and reports whether all could be read.
func (c *campaign) readEach(reader *corpus.Reader, what string, paths []string, run func([][]byte) error) (whole bool, err error) {
	whole, done := true, 0
	// A chunk is held twice: here and in the target's region.
	fitting := int(c.MaxMemory/16) / max(longest(paths), 1)
	for chunk := range slices.Chunk(paths, max(min(fitting, restoreBatch), 1)) {
		c.preparation.set("rerunning the earlier %s: %d of %d", what, done, len(paths))
		done += len(chunk)
		var inputs [][]byte
		for _, path := range chunk {
			input, err := readInput(reader, c.target.Source, path)
			_, bad := errors.AsType[corpus.BadInput](err)
			if bad || errors.Is(err, os.ErrNotExist) {
				c.Log.Warn(err.Error())
				whole = false
				continue
			}
			if err != nil {
				return false, err
			}
			inputs = append(inputs, input)
			c.exchange.inject(input)
		}
		if err := run(inputs); err != nil {
			return false, err
		}
	}
	return whole, nil
}

func readInput(reader *corpus.Reader, source trace.Source, path string) ([]byte, error) {
	entries, err := corpus.List(source, path)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	return reader.Read(entries[0])
}

// addTo makes a summary of this campaign one of the whole folder. Until the earlier inputs are
// restored, the earlier coverage stands.
func (h *history) addTo(s *output.Summary, restored bool) {
	s.Seed, s.ResumedAt = h.seed, h.resumedAt
	s.Executions += h.Executions
	s.Divergences += h.Divergences
	s.Unconfirmed += h.Unconfirmed
	// What the earlier inputs cover again was won before.
	again, wonBefore := s.Analyses[triage.Resumed].Goals, 0
	delete(s.Analyses, triage.Resumed)
	for name, before := range h.Analyses {
		now := s.Analyses[name]
		s.Analyses[name] = output.Analysis{Executions: before.Executions + now.Executions, Goals: before.Goals + now.Goals}
		wonBefore += before.Goals
	}
	if again > wonBefore {
		s.Analyses[triage.Resumed] = output.Analysis{Goals: s.Analyses[triage.Resumed].Goals + again - wonBefore}
	}
	if s.LastGain == 0 {
		s.LastGain = h.LastGain
	}
	if !restored {
		s.Uncertain = max(s.Uncertain, h.Uncertain)
	}
	if !restored && h.Coverage.BranchesCovered > s.Coverage.BranchesCovered {
		s.Coverage, s.ErrorReached = h.Coverage, h.ErrorReached || s.ErrorReached
	}
}
