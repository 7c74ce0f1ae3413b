package auto

import (
	"math/big"

	"fizz/server/search/auto/aim"
	"fizz/server/search/auto/mutate"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// When a gate has maxPool inputs, a new one replaces a random one.
	maxPool = 512
	// One parent in bestParentOdds is the input that came closest to the gate's other outcome. Of the
	// rest, one in shortestParentOdds is the shortest, in which most changes hit a byte that matters.
	bestParentOdds     = 4
	shortestParentOdds = 4
)

// gate is a slot on the way to a changed line, with a corpus of its own: inputs that pass the slot,
// each with some other slot that none before it had. The search's corpus has one input for each slot,
// but what opens a gate is mostly that it is passed together with something else.
type gate struct {
	aim.Gate
	slot uint32

	pool     []*entry
	shortest *entry
	bytes    int64
	// seen has a bit for each slot that an input of the pool passes, and classes are the slot's own hit classes.
	seen    big.Int
	classes uint8

	// unsifted is the index of the first input of the search's corpus that has not been tried on the gate.
	unsifted int
	// spent has the cost of each kind of work on it, and solves counts the solver's tries.
	spent  [workCount]uint64
	solves uint
}

// add takes a copy of an entry, which the search's corpus may forget.
func (g *gate) add(r *mutate.Random, e entry) {
	e.references, e.picks = 1, 0
	g.bytes += e.size()
	if g.shortest == nil || len(e.Input) < len(g.shortest.Input) {
		g.shortest = &e
	}
	if len(g.pool) < maxPool {
		g.pool = append(g.pool, &e)
		return
	}
	old := &g.pool[r.Below(maxPool)]
	g.bytes -= (*old).size()
	*old = &e
}

// learn notes the slots of a run that passes the gate, and reports whether any is new there.
func (g *gate) learn(hits []trace.Hit) (isNew bool) {
	for _, hit := range hits {
		if hit.Slot == g.slot && hit.Class&^g.classes != 0 {
			g.classes |= hit.Class
			isNew = true
		}
		if g.seen.Bit(int(hit.Slot)) == 0 {
			g.seen.SetBit(&g.seen, int(hit.Slot), 1)
			isNew = true
		}
	}
	return isNew
}

func (g *gate) size() int64 { return g.bytes + int64(g.seen.BitLen()/8) }

func (g *gate) forget() {
	g.pool, g.shortest, g.bytes, g.seen, g.classes = nil, nil, 0, big.Int{}, 0
}

// pick returns an input that passes the gate, or nil. closest may be nil.
func (g *gate) pick(r *mutate.Random, closest *entry) *entry {
	switch {
	case len(g.pool) == 0, closest != nil && r.OneIn(bestParentOdds):
		return closest
	case r.OneIn(shortestParentOdds):
		return g.shortest
	}
	a, b := mutate.Pick(r, g.pool), mutate.Pick(r, g.pool)
	if b.picks < a.picks {
		return b
	}
	return a
}

// debt orders the gates of one kind, least first. It gives each a share of the time that falls with
// the square of its distance, and lets a new gate catch up with the old ones.
func (g *gate) debt() float64 {
	spent := uint64(batchCost)
	for _, each := range g.spent {
		spent += each
	}
	return float64(spent) * float64((1+g.Distance)*(1+g.Distance))
}
