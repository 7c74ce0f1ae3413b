package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"fizz/server/results/triage"
	"fizz/server/search/corpus"
	"fizz/server/search/coverage"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

const (
	// Each hang costs a whole run's time, and AFL++ keeps up to 500 of them.
	maxHangingSeeds  = 3
	maxBadSeedsShown = 10
)

// seeder sifts inputs from outside. The keeper forks for each input, so it gets only those that matter.
type seeder struct {
	options     *Options
	target      *executor.Target
	keeper      *triage.Keeper
	exchange    *exchange
	preparation *preparation

	runner *executor.Executor
	limits trace.Limits
	seen   *coverage.Map
	// room is how many more bytes of seeds that cover nothing new may wait for the searches.
	room       int64
	count, cut int
}

func (c *campaign) newSeeder(ctx context.Context) (*seeder, error) {
	runner, err := executor.New(ctx, c.target, c.kind)
	return &seeder{
		options: &c.Options, target: c.target, keeper: c.keeper, exchange: c.exchange, preparation: &c.preparation,
		runner: runner, limits: c.raisedLimits(),
		seen: coverage.New(c.target.Program, false), room: c.MaxMemory / 16,
	}, err
}

func (s *seeder) close() error {
	if s.cut > 0 {
		s.options.Log.Warn(fmt.Sprintf("ran %d of the seeds whole, and then cut them to %d bytes; raise --max-len to search from all of them", s.cut, s.limits.Bytes))
	}
	return s.runner.Close()
}

func (s *seeder) readSeeds() error {
	entries, err := corpus.ListSeeds(s.target.Source, s.options.Imports.Seeds...)
	if err != nil {
		return err
	}
	entries = append(entries, s.options.Imports.Listed...)
	if len(entries) == 0 && len(s.options.Imports.Seeds) > 0 {
		s.options.Log.Warn("there are no seeds in " + strings.Join(s.options.Imports.Seeds, ", ") + ", so the search starts from nothing")
	}
	corpus.SmallestFirst(entries)
	reader := corpus.NewReader(s.target.Source, s.runner, s.limits)
	bad, hangs := 0, 0
	for i, e := range entries {
		s.preparation.set("reading the seeds: %d of %d", i, len(entries))
		if hangs == maxHangingSeeds {
			s.options.Log.Warn(fmt.Sprintf("%d of the seeds that were saved as hangs still hang; skipping the other %d", hangs, len(entries)-i))
			break
		}
		input, err := reader.Read(e)
		if errors.As(err, new(corpus.BadInput)) {
			bad++
			if bad <= maxBadSeedsShown {
				s.options.Log.Warn("skipping a seed: " + err.Error())
			}
			continue
		}
		if err != nil {
			return err
		}
		hung, err := s.add(input)
		if err != nil {
			return err
		}
		if hung && e.Hang {
			hangs++
		}
	}
	if bad > maxBadSeedsShown {
		s.options.Log.Warn(fmt.Sprintf("%d more seeds could not be read", bad-maxBadSeedsShown))
	}
	if s.count > 0 {
		s.options.Log.Info(fmt.Sprintf("read %d of %d seeds", s.count, len(entries)))
	}
	return nil
}

// add makes a seed count whatever the search does, and passes it on to the search.
func (s *seeder) add(input []byte) (hung bool, err error) {
	if s.options.Imports.CutsSeeds {
		input = input[:min(len(input), s.limits.Bytes)]
	}
	if len(input) > s.limits.Bytes {
		if err := s.keeper.AdoptSequence(triage.Imported, [][]byte{input}); err != nil {
			return false, err
		}
		input = input[:s.limits.Bytes]
		s.cut++
	}
	var failure error
	var covers, fails bool
	err = s.runner.Run(trace.Exactly(input, s.limits), func(_ int, r *trace.Result) bool {
		gain := s.seen.Add(r)
		covers = gain.Covers()
		hung = r.Ending == trace.Timeout || r.Ending == trace.OutOfMemory || r.Limit == trace.StepLimit
		fails = hung || r.HeapDamaged || len(r.Warnings) > 0 || triage.Suspect(s.target, r) != ""
		if r.Ending != trace.Timeout && triage.Suspect(s.target, r) != "" { // it may need luck, or the seeds before it
			_, failure = s.keeper.Offer(triage.Imported, r, gain)
		}
		return true
	})
	if err = cmp.Or(failure, err); err != nil {
		return false, err
	}
	s.count++
	if !covers {
		s.room -= int64(len(input)) // it may still come closer to a condition
	}
	if !hung && (covers || !fails && s.room >= 0) {
		s.exchange.inject(input)
	}
	if covers || fails {
		err = s.keeper.Adopt(triage.Imported, [][]byte{input})
	}
	return hung, err
}
