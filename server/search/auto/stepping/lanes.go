package stepping

import (
	"math/bits"

	"fizz/server/search/auto/mutate"
)

// All of these are guesses.
const (
	// In one batch a dive tries enough moves to expect two new states, but within these bounds.
	leastTriesOfDive, mostTriesOfDive = 8, 128
	// A dive ends after divePatience batches without a new state, and a walk after walkPatience
	// moves in a row that get nowhere.
	divePatience, walkPatience = 2, 8
	// A dive is shorter than longestDive steps, and mostly far shorter.
	longestDive = 256
	// A walk has shortestWalk steps, doubled fewer than walkLengths times.
	shortestWalk, walkLengths = 32, 7
	// One dive in diveRootOdds starts at a root, and one walk in walkRootOdds.
	diveRootOdds, walkRootOdds = 16, 4
	// A walk takes one step in a batch. With more walks at once, a long one would end too late.
	walks = 48
	// The dives fill a batch, and so many are enough for that.
	dives = 128
	// Walks get a part of the steps that follows how many of theirs get somewhere, within these bounds.
	leastWalkShare, mostWalkShare = 0.03, 0.7
)

// lane goes from state to state. There are two kinds. A dive tries many moves at each state, and goes on
// from the newest state that they reach. A walk tries one move at a time, with the same habits
// throughout, and goes on from any state. So it can fill a queue, although no step on the way is new.
type lane struct {
	at *node
	// next is the state to go on from after this batch, or nil.
	next      *node
	nextLevel level
	// depthLeft and patience count down to the lane's end.
	depthLeft, patience int
	// habits is nil in a dive.
	habits *habits
}

// prefers reports whether the lane would rather go on from a state of that level.
func (l *lane) prefers(found level) bool {
	if l.habits != nil {
		return found < nowhere
	}
	return found < known && (l.next == nil || found < l.nextLevel)
}

// advance moves the lane on after a batch, or ends it.
func (l *lane) advance() {
	l.patience--
	if l.next == nil && l.patience > 0 {
		return
	}
	if !l.at.queued {
		l.at.state = nil // only its move is needed any more
	}
	if l.next == nil || l.depthLeft == 0 {
		*l = lane{}
		return
	}
	l.at, l.next, l.patience = l.next, nil, divePatience
	l.depthLeft--
	if l.habits != nil {
		l.patience = walkPatience
	}
}

// walksAreDue reports whether the walks have had less than their share of the steps.
func (e *explorer) walksAreDue() bool {
	share := min(max(e.yields.liveliness(habitualMove), leastWalkShare), mostWalkShare)
	return !e.surveysRoots() && float64(e.walkedSteps) < share*float64(e.steps)
}

// surveysRoots reports whether all dives still start at a root. A trap shows best there, and only
// once a move has avoided it, which may take all the single moves.
func (e *explorer) surveysRoots() bool { return e.steps < 2*leastTries+len(e.search.moves.singles) }

func (e *explorer) proposeWalks(add adder) {
	moves, random := &e.search.moves, e.search.random
	e.active = e.walks[:]
	for i := range e.active {
		l := &e.active[i]
		if l.at == nil {
			// Twice the length is half as likely, so that each length gets about the same steps.
			length := shortestWalk << min(bits.TrailingZeros64(random.Uint64()), walkLengths-1)
			*l = lane{at: e.pickStart(walkRootOdds), depthLeft: length, patience: walkPatience, habits: moves.newHabits()}
		}
		e.addTry(add, l, habitualMove, moves.follow(l.habits))
	}
	e.walkedSteps += len(e.active)
}

func (e *explorer) proposeDives(count int, traced bool, add adder) {
	moves := &e.search.moves
	tries := min(int(min(max(2/e.yields.overall(), leastTriesOfDive), mostTriesOfDive)), count)
	weights := e.yields.weights()
	for i := 0; i < len(e.dives) && len(e.tries) < count; i++ {
		e.active = e.dives[:i+1]
		l := &e.dives[i]
		if l.at == nil && e.surveysRoots() {
			*l = lane{at: e.pickStart(1)}
		} else if l.at == nil {
			*l = lane{at: e.pickStart(diveRootOdds), depthLeft: e.search.random.Skewed(longestDive), patience: divePatience}
		}
		for try := range tries {
			kind := noiseMove
			if !traced {
				kind = moves.chooseKind(l.at, weights[:])
			}
			// What a node lacks is not made up for by kinds that do worse, but each lane makes one try.
			if moves.has(kind, l.at) {
				e.addTry(add, l, kind, moves.make(kind, l.at))
			} else if try == 0 {
				e.addTry(add, l, paddedMove, nil)
			}
		}
	}
}

func (e *explorer) addTry(add adder, l *lane, kind moveKind, move []byte) {
	add(l.at.root.input, move, l.at.state)
	e.tries = append(e.tries, try{l, kind})
}

// pickStart takes a root once in rootOdds times, and otherwise a node from a queue.
func (e *explorer) pickStart(rootOdds int) *node {
	random := e.search.random
	if random.OneIn(rootOdds) {
		return mutate.Pick(random, e.roots)
	}
	var weights [newData]float64
	for i := range weights {
		weights[i] = e.queues[i].weight()
	}
	return e.queues[choose(random, weights[:])].take(random)
}
