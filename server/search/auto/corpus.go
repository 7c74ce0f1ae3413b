package auto

import (
	"cmp"
	"slices"
	"sort"
	"unsafe"

	"fizz/server/search/auto/mutate"
	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

// entry is a kept input.
type entry struct {
	mutate.Seed
	steps uint64
	// allowance is how many steps its mutants may take.
	allowance uint64
	picks     int
	// holders counts the places in the corpus that refer to it.
	holders int

	// These are for untyped inputs. won has the slots that it passed first, until it is trimmed, and
	// rank says how little its gain was worth.
	won    []uint32
	rank   uint8
	ending trace.Ending
}

func (s *Search) newEntry(r *trace.Result) *entry {
	e := &entry{Seed: mutate.Seed{Input: slices.Clone(r.Input)}, steps: r.Steps, allowance: allowanceAfter(r), ending: r.Ending}
	if !s.untyped() {
		e.Values = slices.Clone(r.Values)
	}
	return e
}

// newPrefix is newEntry for the first bytes of the input.
func (s *Search) newPrefix(r *trace.Result, bytes uint32) *entry {
	if bytes == 0 || s.untyped() {
		return s.newEntry(r)
	}
	prefix := *r
	prefix.Input, prefix.Values = r.Input[:bytes], r.Values[:valuesWithin(r, bytes)]
	e := s.newEntry(&prefix)
	// A guess, so it only sets how often the entry is picked, and not its allowance.
	e.steps = r.Steps * uint64(bytes) / uint64(len(r.Input))
	return e
}

// valuesWithin counts the values that lie within the first bytes of the input.
func valuesWithin(r *trace.Result, bytes uint32) int {
	return sort.Search(len(r.Values), func(i int) bool { return r.Values[i].End() > int(bytes) })
}

// allowanceAfter is how many steps a run's offspring may take. One that was stopped passes on no
// more than it had, or each generation that gains before an endless loop would double the limit.
func allowanceAfter(r *trace.Result) uint64 {
	if r.Limit == trace.StepLimit {
		return r.Steps
	}
	return 2 * r.Steps
}

// cost is what a mutant adds to the fixed cost of a run, in steps.
func (e *entry) cost() uint64 { return 1 + e.steps + uint64(len(e.Input))/8 }

func (e *entry) size() int64 {
	return int64(unsafe.Sizeof(*e)) + int64(cap(e.Input)) + int64(cap(e.Values))*int64(unsafe.Sizeof(trace.Value{}))
}

// maxFresh bounds the entries that wait for their first turn; the oldest give way.
const maxFresh = 256

// corpus holds the inputs worth mutating.
type corpus struct {
	// kept are the inputs that covered something.
	kept []*entry
	// fresh have not been mutated yet. The newest is last.
	fresh []*entry
	// For each slot, the cheapest input that passes it, and the closest to its other outcome.
	cheapest, closest []*entry
	bytes             int64
}

func newCorpus(slots int) corpus {
	return corpus{cheapest: make([]*entry, slots), closest: make([]*entry, slots)}
}

// hold points place at e, which may be nil, and keeps count of the memory in use.
func (c *corpus) hold(place **entry, e *entry) {
	if e != nil {
		if e.holders++; e.holders == 1 {
			c.bytes += e.size()
		}
	}
	if old := *place; old != nil {
		if old.holders--; old.holders == 0 {
			c.bytes -= old.size()
			// The queues may still point to it, but must not keep its memory.
			old.Seed = mutate.Seed{}
		}
	}
	*place = e
}

func (c *corpus) keep(e *entry) {
	c.kept = append(c.kept, nil)
	c.hold(&c.kept[len(c.kept)-1], e)
}

// addCloser files an input that came closer to the other outcome of these slots.
func (c *corpus) addCloser(e *entry, slots []uint32) {
	for _, slot := range slots {
		c.hold(&c.closest[slot], e)
	}
	c.addFresh(e)
}

// addCovering files an input that covered something.
func (c *corpus) addCovering(e *entry, hits []trace.Hit, gain *coverage.Gain) {
	c.keep(e)
	for _, slot := range gain.Slots {
		c.hold(&c.closest[slot^1], nil)
	}
	for _, hit := range hits {
		if old := c.cheapest[hit.Slot]; old == nil || e.steps < old.steps {
			c.hold(&c.cheapest[hit.Slot], e)
		}
	}
	c.addFresh(e)
}

func (c *corpus) addFresh(e *entry) {
	if len(c.fresh) == maxFresh {
		c.fresh = slices.Delete(c.fresh, 0, maxFresh/2)
	}
	c.fresh = append(c.fresh, e)
}

// takeFresh returns the newest entry that has not been mutated, or nil.
func (c *corpus) takeFresh() *entry {
	for len(c.fresh) > 0 {
		e := c.fresh[len(c.fresh)-1]
		if c.fresh = c.fresh[:len(c.fresh)-1]; e.holders > 0 {
			return e
		}
	}
	return nil
}

// best is the input from which to try for the other outcome of a slot, or nil.
func (c *corpus) best(slot uint32) *entry { return cmp.Or(c.closest[slot], c.cheapest[slot]) }

// shrink forgets the largest inputs until the rest take at most limit bytes. One always stays.
func (c *corpus) shrink(limit int64) {
	var largest int64
	places := [][]*entry{c.kept, c.closest, c.cheapest}
	for _, list := range places {
		for _, e := range list {
			if e != nil {
				largest = max(largest, e.size())
			}
		}
	}
	places[0] = c.kept[1:]
	for bound := largest; c.bytes > limit && bound > 0; bound /= 2 {
		// Least useful first: an input that is only kept has a cheaper twin for each of its slots.
		for _, list := range places {
			for i, e := range list {
				if e != nil && e.size() >= bound && c.bytes > limit {
					c.hold(&list[i], nil)
				}
			}
		}
	}
	c.kept = slices.DeleteFunc(c.kept, func(e *entry) bool { return e == nil })
}
