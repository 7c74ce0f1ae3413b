package auto

import (
	"container/heap"
	"math/bits"
	"slices"

	"fizz/server/search/auto/mutate"
	"fizz/server/search/coverage"
	"fizz/server/target/abi"
	"fizz/server/target/program"
)

// A distance stops being measured in most batches when it has not fallen for this much cost.
const staleAfter = 20_000_000

// The handicaps of an edge, in failures of the solver. They set an order, and are not tuned.
const (
	// Another calling context has had the outcome, so it would add no coverage by itself.
	coveredElsewhere = 3
	// A division by zero or a bad index is seldom possible, and no test suite has to cover it.
	noGoal = 2
	// Another search tries this site first, but it may be busy.
	leftToAnotherSearch = 2
	// Any way to the error, however long, ranks before none.
	noWayToError = 8
)

// edge is a slot that runs have passed while its other outcome is still uncovered.
type edge struct {
	slot uint32
	// rank orders the solver's work, least first. Each failure adds to it.
	rank, failures int
	// born numbers the edges in the order in which they were found.
	born int
}

// frontier holds the edges.
type frontier struct {
	program  *program.Program
	coverage *coverage.Map
	// errorDistances is nil unless the search steers towards reach_error.
	errorDistances *errorDistances
	// prospects is nil unless the search weighs outcomes by the code behind them.
	prospects *prospects
	// Of every `searches` sites, the one at `index` is this search's to try first.
	index, searches uint32

	slots      []uint32
	improvedAt []uint64
	unsolved   edgeHeap
	born       int
}

func newFrontier(p *program.Program, m *coverage.Map, steer bool) frontier {
	f := frontier{program: p, coverage: m, searches: 1, improvedAt: make([]uint64, p.Slots())}
	if steer {
		f.errorDistances = newErrorDistances(p, m)
	}
	return f
}

// open reports whether no run has had the other outcome of a slot.
func (f *frontier) open(slot uint32) bool { return !f.coverage.Passed(slot ^ 1) }

// add takes in the edges that a run has found or come closer on.
func (f *frontier) add(gain *coverage.Gain, now uint64) {
	for _, slot := range gain.Of(coverage.Slots) {
		role := f.program.Sites[f.program.SiteOf(slot)].Role
		if !f.open(slot) || role == abi.Error || role == abi.Loop || role == abi.Hazard {
			continue
		}
		f.slots = append(f.slots, slot)
		f.born++
		if role != abi.Branch { // a branch leaves no record to solve from
			heap.Push(&f.unsolved, edge{slot: slot, rank: f.handicap(slot), born: f.born})
		}
	}
	for _, slot := range gain.Of(coverage.Distances) {
		f.improvedAt[slot] = now
		f.coverage.SetWatch(slot, coverage.WatchFresh)
	}
	if f.errorDistances != nil && gain.Has(coverage.Outcomes) {
		f.errorDistances.outdated = true
	}
	f.steer(now)
}

// steer ranks the edges anew when runs have changed their distances to the error.
func (f *frontier) steer(now uint64) {
	if f.errorDistances != nil && f.errorDistances.update(now) {
		f.rerank()
	}
}

// handicap says how little an edge is worth, in units of one failure of the solver.
func (f *frontier) handicap(slot uint32) int {
	wanted, handicap := f.program.OutcomeOf(slot^1), 0
	if f.coverage.Covered(wanted) {
		handicap += coveredElsewhere
	}
	if f.program.Sites[wanted/2].Role == abi.Fault {
		handicap += noGoal
	}
	if wanted/2%f.searches != f.index {
		handicap += leftToAnotherSearch
	}
	if f.prospects != nil {
		handicap += (bits.Len(maxProspect) - bits.Len32(uint32(f.prospects.behind[wanted]))) / 2
	}
	if f.errorDistances == nil {
		return handicap
	}
	distance := f.errorDistances.current[wanted]
	if distance == program.Unreachable {
		return handicap + noWayToError
	}
	// Four times the distance is as bad as one more failure.
	return handicap + min(bits.Len(uint(distance))/2, noWayToError-1)
}

// share ranks the edges anew when searches have joined or left.
func (f *frontier) share(index, searches int) {
	if searches < 1 || uint32(index) == f.index && uint32(searches) == f.searches {
		return
	}
	f.index, f.searches = uint32(index), uint32(searches)
	f.rerank()
}

// survey weighs the edges anew, and returns its cost in steps.
func (f *frontier) survey() uint64 {
	// Rough guesses at the steps that a run could have taken in the same time.
	const blockCost, edgeCost = 10, 100
	work := f.prospects.survey(f.slots)
	f.prospects.weigh(f.slots)
	f.rerank()
	return uint64(blockCost*work + edgeCost*len(f.slots))
}

func (f *frontier) rerank() {
	for i := range f.unsolved {
		e := &f.unsolved[i]
		e.rank = e.failures + f.handicap(e.slot)
	}
	heap.Init(&f.unsolved)
}

// sweep drops the edges that are covered, and stops measuring those that have gone stale.
func (f *frontier) sweep(now uint64) {
	f.steer(now)
	f.slots = slices.DeleteFunc(f.slots, func(slot uint32) bool { return !f.open(slot) })
	for _, slot := range f.slots {
		if now-f.improvedAt[slot] > staleAfter {
			f.coverage.SetWatch(slot, coverage.WatchStale)
		}
	}
}

// pick returns the better of two random edges' slots. There must be one.
func (f *frontier) pick(r *mutate.Random) uint32 {
	// The prospects may be wrong, so one pick in this many ignores them. The number is a guess.
	const ignoringOdds = 4
	if f.prospects != nil && len(f.prospects.slots) > 0 && !r.OneIn(ignoringOdds) {
		return f.prospects.pick(r)
	}
	a, b := mutate.Pick(r, f.slots), mutate.Pick(r, f.slots)
	if !f.open(a) || f.open(b) && f.handicap(b) < f.handicap(a) {
		return b
	}
	return a
}

// takeUnsolved removes and returns the edge that the solver should try next.
func (f *frontier) takeUnsolved() (edge, bool) {
	for len(f.unsolved) > 0 {
		e := heap.Pop(&f.unsolved).(edge)
		if !f.open(e.slot) {
			continue
		}
		rank := e.failures + f.handicap(e.slot)
		if rank > e.rank { // it has lost worth while it waited
			e.rank = rank
			heap.Push(&f.unsolved, e)
			continue
		}
		return e, true
	}
	return edge{}, false
}

// failed puts an edge back, behind those that have had fewer tries.
func (f *frontier) failed(e edge) {
	e.failures++
	e.rank++
	heap.Push(&f.unsolved, e)
}

// edgeHeap has the newest edge of the least rank on top, so that a chain of checks is followed.
type edgeHeap []edge

func (h edgeHeap) Len() int      { return len(h) }
func (h edgeHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *edgeHeap) Push(e any)   { *h = append(*h, e.(edge)) }

func (h edgeHeap) Less(i, j int) bool {
	return h[i].rank < h[j].rank || h[i].rank == h[j].rank && h[i].born > h[j].born
}

func (h *edgeHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
