package auto

import (
	"math"

	"fizz/server/search/auto/aim"
	"fizz/server/search/auto/mutate"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// An input's weight is its length and lengthSlack, times its steps and stepSlack. It takes over a
	// slot from one that weighs more than heavierPercent of that.
	lengthSlack, stepSlack = 8, 200
	heavierPercent         = 125
	// One parent in closestParentOdds is the input that came closest to the gate's other outcome. Of
	// the rest, one in lightestParentOdds is the lightest, in which most changes hit a byte that matters.
	closestParentOdds  = 4
	lightestParentOdds = 4
)

// gate is a slot on the way to a changed line, with a corpus of its own: for each other slot, the
// lightest input that passes both. The search's corpus has one input for each slot, but what opens a
// gate is mostly that it is passed together with something else.
type gate struct {
	aim.Gate
	slot uint32
	// words are those in the source at the gate. They are nil until needed.
	words [][]byte

	// pool has the inputs. One that has lost all its slots is nil, and its place is in free.
	pool []*entry
	free []int
	// owners has, by slot, 1 + the place in the pool of its input, or 0. It is nil while the pool is empty.
	owners []uint16
	bytes  int64

	// unsifted is the index of the first input of the search's corpus that has not been tried on the gate.
	unsifted int
	// spent has the cost of each kind of work on it, and solves counts the solver's tries.
	spent  [workCount]uint64
	solves uint
}

// wanted is the outcome that leads on.
func (g *gate) wanted() uint32 {
	if g.Flips {
		return g.Outcome ^ 1
	}
	return g.Outcome
}

func weight(length int, steps uint64) uint64 { return uint64(length+lengthSlack) * (steps + stepSlack) }

// yields reports whether a slot is to go to an input of that weight.
func (g *gate) yields(slot uint32, newWeight uint64) bool {
	if g.owners == nil || g.owners[slot] == 0 {
		return true
	}
	owner := g.pool[g.owners[slot]-1]
	return 100*weight(len(owner.Input), owner.steps) > heavierPercent*newWeight
}

// wants reports whether a run that passes the gate would take over any slot.
func (g *gate) wants(r *trace.Result) bool {
	if len(g.pool) == math.MaxUint16 && len(g.free) == 0 {
		return false
	}
	newWeight := weight(len(r.Input), r.Steps)
	for _, hit := range r.Hits {
		if g.yields(hit.Slot, newWeight) {
			return true
		}
	}
	return false
}

// add takes the entry of a run that it wants, in a program with so many slots.
func (g *gate) add(e *entry, hits []trace.Hit, slots int) {
	if g.owners == nil {
		g.owners, g.bytes = make([]uint16, slots), 2*int64(slots)
	}
	if len(g.free) == 0 {
		g.pool, g.free = append(g.pool, nil), append(g.free, len(g.pool))
	}
	place := g.free[len(g.free)-1]
	g.pool[place], g.free = e, g.free[:len(g.free)-1]
	g.bytes += e.size()
	newWeight := weight(len(e.Input), e.steps)
	for _, hit := range hits {
		if g.yields(hit.Slot, newWeight) {
			g.release(hit.Slot)
			g.owners[hit.Slot] = uint16(place + 1)
			e.references++
		}
	}
}

// release takes a slot from its input, if it has one.
func (g *gate) release(slot uint32) {
	place := int(g.owners[slot]) - 1
	if place < 0 {
		return
	}
	old := g.pool[place]
	old.references--
	if !old.held() {
		g.bytes -= old.size()
		g.pool[place], g.free = nil, append(g.free, place)
	}
}

func (g *gate) forget() { g.pool, g.free, g.owners, g.bytes = nil, nil, nil, 0 }

// pick returns an input that passes the gate. It returns nil only if the pool is empty and closest is nil.
func (g *gate) pick(r *mutate.Random, closest *entry) *entry {
	switch {
	case g.owners == nil, closest != nil && r.OneIn(closestParentOdds):
		return closest
	case r.OneIn(lightestParentOdds):
		return g.pool[g.owners[g.slot]-1]
	}
	a, b := g.any(r), g.any(r)
	if (b.picks+1)*(len(b.Input)+lengthSlack) < (a.picks+1)*(len(a.Input)+lengthSlack) {
		return b
	}
	return a
}

func (g *gate) any(r *mutate.Random) *entry {
	for {
		e := mutate.Pick(r, g.pool)
		if e != nil {
			return e
		}
	}
}

// debt orders the gates of one kind, least first. It gives each a share of the time that falls with
// the square of its distance, and lets a new gate catch up with the old ones.
func (g *gate) debt() float64 {
	spent := uint64(batchCost)
	for _, each := range g.spent {
		spent += each
	}
	return float64(spent-firstHintsDelay) * float64((1+g.Distance)*(1+g.Distance))
}
