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

const (
	// A mutant may take allowanceFactor times the steps of its parent. A guess.
	allowanceFactor = 2
	// Making and sending a mutant costs one step for each bytesPerStep of it, a machine word.
	bytesPerStep = 8
	// When maxFresh entries wait for their first mutants, the older half stop waiting. A guess.
	maxFresh = 256
	// Up to spareLookups inputs are kept only for a new element of a table, and lookupsPerCovering more for
	// each that covers something. A large table that is indexed by a hash would otherwise fill the corpus. Guesses.
	spareLookups       = 8192
	lookupsPerCovering = 2
)

// entry is a kept input.
type entry struct {
	mutate.Seed
	steps  uint64
	ending trace.Ending
	// domain is the most valuable one in which its run gained.
	domain coverage.Domain
	// allowance is how many steps its mutants may take.
	allowance uint64
	// rejected says that the run took the paths of a failed parse.
	rejected bool
	// imported says that it is a seed, or that another search found it.
	imported bool
	// focus is the offset at which the input's last change of tokens ended, or 0.
	focus int
	// picks counts how often it has been a parent.
	picks int
	// references counts the places in the corpus that point to it.
	references int
}

// held reports whether the corpus still has the entry. If not, its input is gone.
func (e *entry) held() bool { return e.references > 0 }

func (s *shared) newEntry(r *trace.Result) *entry {
	e := &entry{Seed: mutate.Seed{Input: slices.Clone(r.Input)}, steps: r.Steps, allowance: allowanceAfter(r), ending: r.Ending}
	e.rejected = s.rejections.rejects(r)
	if !s.untyped() {
		e.Values = slices.Clone(r.Values)
	}
	return e
}

// newPrefix is newEntry for the first bytes of the input.
func (s *shared) newPrefix(r *trace.Result, bytes uint32) *entry {
	if bytes == 0 || s.untyped() {
		return s.newEntry(r)
	}
	prefix := *r
	prefix.Input = r.Input[:bytes]
	prefix.Values = r.Values[:valuesWithin(r, bytes)]
	e := s.newEntry(&prefix)
	// The steps of the prefix are only estimated. So they decide how often the entry is picked, but
	// its allowance stays that of the whole run.
	e.steps = r.Steps * uint64(bytes) / uint64(len(r.Input))
	return e
}

// valuesWithin counts the values that lie within the first bytes of the input.
func valuesWithin(r *trace.Result, bytes uint32) int {
	return sort.Search(len(r.Values), func(i int) bool { return r.Values[i].End() > int(bytes) })
}

// allowanceAfter is how many steps the mutants of a run's input may take. If the run was stopped, they
// get no more than it had. Otherwise each generation that gains something before an endless loop
// would double the limit.
func allowanceAfter(r *trace.Result) uint64 {
	if r.Limit == trace.StepLimit {
		return r.Steps
	}
	return allowanceFactor * r.Steps
}

// cost is what a mutant adds to the fixed cost of a run, in steps.
func (e *entry) cost() uint64 { return 1 + e.steps + uint64(len(e.Input))/bytesPerStep }

func (e *entry) size() int64 {
	return int64(unsafe.Sizeof(*e)) + int64(cap(e.Input)) + int64(cap(e.Values))*int64(unsafe.Sizeof(trace.Value{}))
}

// corpus holds the inputs worth mutating.
type corpus struct {
	// kept are the inputs that covered something, or read a new element of a table.
	kept []*entry
	// fresh have not been mutated yet. The newest is last.
	fresh []*entry
	// By slot, cheapest has the cheapest input that passes it, and closest has the input that came
	// closest to its other outcome.
	cheapest, closest []*entry
	// accepted, unless nil, has by slot the cheapest input that passes it and is not rejected.
	accepted []*entry
	bytes    int64
	// These count the inputs that were ever kept for a table alone, and for what they cover.
	lookups, covering int
}

func newCorpus(slots int) corpus {
	return corpus{cheapest: make([]*entry, slots), closest: make([]*entry, slots)}
}

// hold points place at e, which may be nil, and keeps count of the memory in use.
func (c *corpus) hold(place **entry, e *entry) {
	if e != nil {
		if !e.held() {
			c.bytes += e.size()
		}
		e.references++
	}
	old := *place
	if old != nil {
		old.references--
		if !old.held() {
			c.bytes -= old.size()
			// A stage's queue may still point to the entry, but must not keep its input in memory.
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

// addCovering files an input that covered something. It was the first to pass newSlots.
func (c *corpus) addCovering(e *entry, hits []trace.Hit, newSlots []uint32) {
	c.keep(e)
	c.covering++
	for _, slot := range newSlots {
		c.hold(&c.closest[slot^1], nil)
	}
	for _, hit := range hits {
		old := c.cheapest[hit.Slot]
		if old == nil || e.steps < old.steps {
			c.hold(&c.cheapest[hit.Slot], e)
		}
		if c.accepted != nil && !e.rejected && (c.accepted[hit.Slot] == nil || e.steps < c.accepted[hit.Slot].steps) {
			c.hold(&c.accepted[hit.Slot], e)
		}
	}
	c.addFresh(e)
}

// addLookup files an input whose only news is an element of a table.
func (c *corpus) addLookup(e *entry) {
	c.keep(e)
	c.lookups++
}

func (c *corpus) wantsLookups() bool { return c.lookups < spareLookups+lookupsPerCovering*c.covering }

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
		c.fresh = c.fresh[:len(c.fresh)-1]
		if e.held() {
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
	places := [][]*entry{c.kept, c.closest, c.accepted, c.cheapest}
	for _, list := range places {
		for _, e := range list {
			if e != nil {
				largest = max(largest, e.size())
			}
		}
	}
	places[0] = c.kept[1:]
	for bound := largest; c.bytes > limit && bound > 0; bound /= 2 {
		// The list `kept` goes first. An input that is in no other list is the least useful, because
		// each of its slots is passed by a cheaper input.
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

// passesAll reports whether a run passed all the slots. Both lists must be in ascending order.
func passesAll(hits []trace.Hit, slots []uint32) bool {
	for _, slot := range slots {
		i, found := slices.BinarySearchFunc(hits, slot, func(h trace.Hit, slot uint32) int { return int(h.Slot) - int(slot) })
		if !found {
			return false
		}
		hits = hits[i:]
	}
	return true
}
