package auto

import (
	"slices"

	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

const (
	// Trimming one input may cost this, and a few dozen of its runs.
	trimmingCost = 1_000_000
	trimmingRuns = 48
	// Below this many steps a run is not worth making cheaper.
	cheapRun = 3000
	// A batch has this many variants. The first that works makes the rest obsolete.
	variants = 8
)

// trimmer makes one untyped input shorter and cheaper, while it still passes the slots that it won.
// Its offspring then run faster, and a mutation is more likely to hit a byte that matters.
type trimmer struct {
	*Search
	slots []uint32
	best  *entry
	hits  []trace.Hit // of best, once it has changed
	until uint64
}

// trim is the stage that trims one input, and passes it on for its hints.
func (s *untypedSearch) trim() (bool, error) {
	e := s.untrimmed.take()
	if e == nil {
		return false, nil
	}
	original := *e // the corpus may forget e meanwhile
	t := trimmer{Search: s.Search, slots: e.won, best: &original}
	e.won, s.subject = nil, e.Input
	for _, pass := range []func() error{t.cheapen, t.shorten} {
		t.until = s.cost() + trimmingCost + trimmingRuns*(t.best.cost()+s.engine.RunCost())
		if err := pass(); err != nil {
			return true, err
		}
	}
	if t.hits != nil {
		t.best.rank = e.rank
		e = t.best
		s.corpus.addCovering(e, t.hits, &coverage.Gain{})
	}
	s.unhinted.add(e)
	return true, nil
}

// cheapen lowers bytes in search of the sizes and counts that make the run long.
func (t *trimmer) cheapen() error {
	for at := 0; at < len(t.best.Input) && t.best.steps > cheapRun && t.cost() < t.until; {
		t.mutants.reset()
		var places []int
		for ; at < len(t.best.Input) && len(places) < variants && !t.mutants.large(); at++ {
			if b := t.best.Input[at]; b > 0 {
				places = append(places, at)
				t.mutants.buffer = append(t.mutants.buffer, t.best.Input...)
				t.mutants.buffer[len(t.mutants.buffer)-len(t.best.Input)+at] = b / 8
				t.mutants.end()
			}
		}
		taken, err := t.try(t.best.steps * 3 / 4)
		if err != nil {
			return err
		}
		if taken >= 0 {
			at = places[taken]
		}
	}
	return nil
}

// shorten cuts out ever smaller blocks, from the end backwards.
func (t *trimmer) shorten() error {
	for size := (len(t.best.Input) + 1) / 2; size > 0; size /= 2 {
		for end := len(t.best.Input); end >= size && t.cost() < t.until; {
			t.mutants.reset()
			for at := end - size; at >= 0 && len(t.mutants.ends) < variants && !t.mutants.large(); at -= size {
				t.mutants.buffer = append(append(t.mutants.buffer, t.best.Input[:at]...), t.best.Input[at+size:]...)
				t.mutants.end()
			}
			taken, err := t.try(t.best.steps + t.best.steps/8 + 16)
			if err != nil {
				return err
			}
			if taken < 0 {
				taken = len(t.mutants.ends) - 1
			}
			end -= (taken + 1) * size
		}
	}
	return nil
}

// try takes the first of the mutants that works within the steps, and returns its index or -1.
func (t *trimmer) try(steps uint64) (taken int, err error) {
	b := trace.Batch{
		Inputs: t.mutants.list(), Limits: t.options.Limits, Mode: trace.Screen, AllHits: true, Watch: t.watch(false),
		Analysis: nameTrimming,
	}
	b.Limits.Steps, taken = min(b.Limits.Steps, steps), -1
	err = t.engine.Run(&b, func(i int, r *trace.Result) bool {
		// The passes count on an input that is as they made it.
		if len(r.Input) != len(b.Inputs[i]) {
			return true
		}
		if r.Steps > steps || r.Ending != trace.Normal && r.Ending != t.best.ending || !passesAll(r.Hits, t.slots) {
			return true
		}
		t.best, t.hits, taken = t.newEntry(r), append(t.hits[:0], r.Hits...), i
		return false
	})
	return taken, err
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
