package stepping

import (
	"slices"

	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// What has been learned of the fields is first put to use after firstReview steps, and then each
	// time that the steps have grown by half.
	firstReview = 1024
	// Beyond the first reviews, the trap finder sees one step in trapSampleOdds, as it reads all fields.
	trapSampleOdds = 16
	fullySampled   = 16 * firstReview
	// The explorer is half stale after staleSteps steps that find nothing. While it still finds new
	// data, which may be what a bug needs, it gets no staler than dataStaleness.
	staleSteps    = 20_000
	dataStaleness = 0.25
	// Each table of hashes takes at most maxTableBytes, so that it stays in the processor's cache, and
	// one part in tableShare of the explorer's memory.
	maxTableBytes = 1 << 20
	tableShare    = 8
)

// explorer searches the states in which none of its traps is sprung. It works on several lanes at once,
// each of which starts at a node from a queue.
type explorer struct {
	search  *Search
	traps   []int
	novelty novelty
	finder  trapFinder
	yields  yields

	roots []*node
	// queues are indexed by level. A state of which only the data is new lives no longer than its lane.
	queues [newData]queue
	bytes  int

	dives [dives]lane
	walks [walks]lane
	// active are the lanes of this batch, and tries describes each of its steps.
	active []lane
	tries  []try

	steps, walkedSteps, nextReview int
	// lastCombination and lastState are the steps at which it last found a new one.
	lastCombination, lastState int
}

type try struct {
	lane *lane
	kind moveKind
}

func newExplorer(s *Search, traps []int) *explorer {
	e := &explorer{search: s, traps: traps, nextReview: firstReview}
	e.novelty = newNovelty(s.loop, min(maxTableBytes, e.memory()/tableShare))
	e.finder = newTrapFinder(e.novelty.fields, s.roots[0].state)
	e.restart()
	return e
}

func (e *explorer) memory() int { return e.search.options.MaxMemory / maxExplorers }

func (e *explorer) staleness() float64 {
	since := func(last int) float64 { return float64(e.steps-last) / float64(e.steps-last+staleSteps) }
	return dataStaleness*since(e.lastCombination) + (1-dataStaleness)*since(e.lastState)
}

// needsOtherData reports whether only new data is still found. The queues hold each combination with the
// data that it first had, which may be too plain, such as all zeros.
func (e *explorer) needsOtherData() bool { return e.lastState-e.lastCombination > staleSteps }

// restart forgets all states but the roots.
func (e *explorer) restart() {
	e.novelty.forget()
	e.roots, e.dives, e.queues, e.bytes = nil, [dives]lane{}, [newData]queue{}, 0
	for _, each := range e.search.roots {
		e.plant(each)
	}
}

func (e *explorer) plant(r *root) {
	if e.isTrapped(r.state) {
		return
	}
	n := &node{root: r, state: r.state, length: len(r.input), steps: r.steps}
	e.roots = append(e.roots, n)
	found, _ := e.novelty.add(r.state, nil)
	e.keep(n, min(found, newCombination))
}

func (e *explorer) isTrapped(state []byte) bool {
	return slices.ContainsFunc(e.traps, func(trap int) bool { return e.finder.isSprung(trap, state) })
}

func (e *explorer) keep(n *node, at level) {
	e.queues[at].add(n)
	n.queued = true
	for ; n != nil && !n.kept; n = n.parent {
		n.kept = true
		e.bytes += n.size()
	}
}

func (e *explorer) propose(count int, traced bool, add adder) {
	e.tries = e.tries[:0]
	if !traced && e.walksAreDue() {
		e.proposeWalks(add)
	} else {
		e.proposeDives(count, traced, add)
	}
}

func (e *explorer) observe(i int, r *trace.Result) {
	t := e.tries[i]
	e.steps++
	state := e.search.stateOf(r)
	found := e.judge(state, t.lane.at)
	e.yields.add(t.kind, found)
	if found < known {
		e.lastState = e.steps
	}
	isPreferred := t.lane.prefers(found)
	if found >= newData && !isPreferred {
		return
	}
	child := e.newChild(t.lane.at, state, r)
	if child.length > e.search.longestPath() || child.steps > e.search.options.Limits.Steps/2 {
		return
	}
	if found < newData {
		e.lastCombination = e.steps
		e.keep(child, found)
	}
	if isPreferred {
		t.lane.next, t.lane.nextLevel = child, found
	}
}

// judge says how new the state after a step is. That state is nil if the step ended the program.
func (e *explorer) judge(state []byte, from *node) level {
	if state == nil || e.isTrapped(state) || slices.Equal(state, from.state) {
		return nowhere
	}
	if e.steps < fullySampled || from.parent == nil || e.search.random.OneIn(trapSampleOdds) {
		e.finder.observe(state, from.state)
		e.search.work += uint64(len(e.finder.fields))
	}
	found, work := e.novelty.add(state, from.state)
	e.search.work += uint64(work)
	return found
}

func (e *explorer) newChild(from *node, state []byte, r *trace.Result) *node {
	taken := e.search.moves.adopt(from, r)
	return &node{
		root: from.root, parent: from, move: taken, state: slices.Clone(state),
		length: from.length + len(taken.input), steps: from.stepsAfter(r),
	}
}

// finish moves the lanes on after a batch. If it has found a trap, it returns that with its own.
func (e *explorer) finish() (traps []int) {
	for i := range e.active {
		e.active[i].advance()
	}
	if e.novelty.isFull() || e.bytes > e.memory()/2 {
		e.restart()
	}
	if e.steps < e.nextReview {
		return nil
	}
	e.nextReview = e.steps + e.steps/2
	if e.novelty.findData() || e.needsOtherData() {
		e.restart()
	}
	trap := e.finder.find()
	if trap < 0 {
		return nil
	}
	return append(slices.Clone(e.traps), trap)
}
