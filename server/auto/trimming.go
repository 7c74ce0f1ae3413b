package auto

import (
	"slices"

	"fizz/server/coverage"
	"fizz/server/mutate"
	"fizz/server/trace"
)

// trimmingCost bounds the runs that shorten one input.
const trimmingCost = 1_000_000

// trim is the stage that removes from an untyped input all that its new slots do not need. What is
// left runs faster, and a mutation is more likely to hit a byte that matters.
func (s *Search) trim() (bool, error) {
	e := s.untrimmed.take()
	if e == nil {
		return false, nil
	}
	best, slots := &entry{Seed: e.Seed, steps: e.steps}, e.won
	e.won = nil
	var hits []trace.Hit
	b := trace.Batch{Limits: s.options.Limits, Mode: trace.Screen, AllHits: true, Watch: s.watch(false), Analysis: nameTrimming}
	b.Limits.Steps = min(b.Limits.Steps, e.allowance+spareSteps)
	until := s.cost() + uint64(mutate.T("trimcost", trimmingCost)) + 32*(e.cost()+s.engine.RunCost())
	// Each batch tries several cuts of one size, from the end backwards, and takes those in a row that work.
	const cuts = 8
	for size := (len(best.Input) + 1) / 2; size > 0; size /= 2 {
		for end := len(best.Input); end >= size && s.cost() < until; {
			s.mutants.reset()
			for at := end - size; at >= 0 && len(s.mutants.ends) < cuts; at -= size {
				s.mutants.buffer = append(append(s.mutants.buffer, best.Input[:at]...), best.Input[at+size:]...)
				s.mutants.end()
			}
			b.Inputs = s.mutants.list()
			tried := len(b.Inputs)
			err := s.engine.Run(&b, func(i int, r *trace.Result) bool {
				if r.Ending != trace.Normal && r.Ending != e.ending || !passesAll(r.Hits, slots) {
					return true
				}
				best, hits, tried = s.newEntry(r), append(hits[:0], r.Hits...), i+1
				return false
			})
			if end -= tried * size; err != nil {
				return true, err
			}
		}
	}
	if hits != nil {
		best.rank = e.rank
		s.corpus.addCovering(best, hits, &coverage.Gain{})
		e = best
	}
	s.unhinted.add(e, e.rank)
	return true, nil
}

// passesAll needs both lists in ascending order.
func passesAll(hits []trace.Hit, slots []uint32) bool {
	for _, slot := range slots {
		i, found := slices.BinarySearchFunc(hits, slot, func(h trace.Hit, slot uint32) int { return int(h.Slot) - int(slot) })
		if hits = hits[i:]; !found {
			return false
		}
	}
	return true
}
