package auto

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"

	"fizz/server/search/auto/aim"
	"fizz/server/search/auto/solver"
	"fizz/server/search/coverage"
	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

// The kinds of work on a gate. When two are due, the first goes first.
const (
	sifting  = iota // tries the search's corpus on it
	solving         // has the solver flip it
	hinting         // has the hints edit an input that passes it
	breeding        // mutates inputs that pass it
	workCount
)

// All of these are guesses.
var (
	workShares = [workCount]uint64{sifting: 1, solving: 2, hinting: 2, breeding: 6}
	kindShares = [aim.KindCount]int{aim.Approach: 6, aim.Detour: 1, aim.Lead: 2, aim.Inside: 2}
)

const (
	// The gates are found anew after gateRest times the cost of that, at which an edge counts gateEdgeCost.
	gateRest     = 20
	gateEdgeCost = 20
	// Listing the slots of each run slows it, so only one batch of mutants in learningOdds adds to a gate's pool.
	learningOdds = 2
	// One climb of the hints costs as much as ten batches, so a new gate starts as if it had had one.
	firstHintsDelay = 10 * batchCost
	// When there is a new approach, the stage's least share is multiplied by eagerness. That falls to 1
	// by the time the stage has stalled for stallCost, a few seconds: the line then needs something else.
	eagerness = 4
	stallCost = 2_000_000_000
	// Once every changed line is reached, the stage's least share is divided by reachedBackoff.
	reachedBackoff = 2
)

// diffStage works on one gate in each turn: a slot on the way to a changed line that no run has
// reached, or one that shows a line reached. gate.go has what it keeps for each.
type diffStage struct {
	*shared
	noHooks
	solver *solver.Solver

	// gates has all that were ever found, by slot, and open those that are gates now, by kind.
	gates map[uint32]*gate
	open  [aim.KindCount][]*gate
	// current is the gate of the last turn, or nil.
	current *gate
	// outdated says that runs have passed new slots since the gates were found.
	outdated   bool
	nextSurvey uint64
	// advancedAt is the cost at which the last new approach was found.
	advancedAt uint64
	// firstKept has, by slot, the size of the corpus before a run first passed it.
	firstKept []int32
	// bytes is the size of all gates.
	bytes int64
}

func hasChange(s *shared) bool { return s.options.Aim != nil }

func newDiffStage(s *shared) stage {
	d := &diffStage{shared: s, gates: map[uint32]*gate{}, firstKept: make([]int32, s.program.Slots())}
	d.solver = solver.New(s.engine, rand.New(&s.random), s.solverOptions())
	s.aimedParent = d.parent
	return d
}

func (s *diffStage) observe(_ *trace.Result, gain *coverage.Gain, _ *entry) {
	for _, slot := range gain.Of(coverage.Slots) {
		s.firstKept[slot] = int32(max(len(s.corpus.kept)-1, 0))
		s.outdated = true
	}
}

func (s *diffStage) backoff() float64 {
	if len(s.open[aim.Approach]) == 0 {
		return reachedBackoff
	}
	return min(max(float64(s.cost()-s.advancedAt)/stallCost, 1.0/eagerness), 1)
}

func (s *diffStage) abandon() { s.solver.Reset() }

// forget empties the pools, which fill again from the mutants.
func (s *diffStage) forget(limit int64) {
	if s.bytes <= limit {
		return
	}
	for _, g := range s.gates {
		g.forget()
	}
	s.bytes = 0
}

// parent returns an input that passes the current gate, or nil.
func (s *diffStage) parent() *entry {
	if s.current == nil {
		return nil
	}
	return s.current.pick(&s.random, s.corpus.best(s.current.slot))
}

func (s *diffStage) turn() (bool, error) {
	if s.outdated && s.cost() >= s.nextSurvey {
		s.survey()
	}
	g := s.nextGate()
	s.current = g
	if g == nil {
		return false, nil
	}
	if s.parent() == nil { // its inputs were forgotten, or read nothing
		g.spent[breeding] += batchCost
		return false, nil
	}
	if g.Flips { // the distance to the other outcome is measured for as long as the stage wants it
		s.frontier.improvedAt[g.slot] = s.cost()
		s.engine.Coverage.SetWatch(g.slot, coverage.WatchFresh)
	}

	work, before := s.nextWork(g), s.cost()
	g.spent[work]++ // so that work which costs nothing, or panics, does not stay first
	var err error
	switch work {
	case sifting:
		err = s.sift(g)
	case solving:
		err = s.solve(g)
	case hinting:
		err = s.hint(g)
	default:
		err = s.breedAt(g)
	}
	g.spent[work] += max(s.cost()-before, pickCost)
	return true, err
}

// survey finds the gates anew.
func (s *diffStage) survey() {
	found, work := s.options.Aim.Gates(s.engine.Coverage.Covered)
	s.open, s.outdated = [aim.KindCount][]*gate{}, false
	for _, each := range found {
		for slot := range s.program.SlotsOf(each.Outcome) {
			if !s.engine.Coverage.Passed(slot) {
				continue
			}
			g := s.gates[slot]
			if each.Kind == aim.Approach && (g == nil || g.Kind != aim.Approach) {
				s.advancedAt = s.cost()
			}
			if g == nil {
				g = &gate{slot: slot, unsifted: int(s.firstKept[slot])}
				g.spent[hinting] = firstHintsDelay
				s.gates[slot] = g
			}
			g.Gate = each
			role := s.program.Sites[each.Outcome/2].Role
			g.Flips = g.Flips && role != abi.Hazard && role != abi.Loop && role != abi.Error
			s.open[g.Kind] = append(s.open[g.Kind], g)
		}
	}
	cost := uint64(gateEdgeCost * work)
	s.ownCost += cost
	s.nextSurvey = s.cost() + gateRest*cost
}

// nextGate draws a kind, and returns its gate that is furthest behind, or nil.
func (s *diffStage) nextGate() *gate {
	var chosen []*gate
	shares := 0
	for kind, gates := range s.open {
		if len(gates) == 0 {
			continue
		}
		shares += kindShares[kind]
		if s.random.Below(shares) < kindShares[kind] {
			chosen = gates
		}
	}
	if chosen == nil {
		return nil
	}
	return slices.MinFunc(chosen, func(a, b *gate) int { return cmp.Compare(a.debt(), b.debt()) })
}

func (s *diffStage) nextWork(g *gate) (work int) {
	hasRecord := s.program.Sites[s.program.SiteOf(g.slot)].Role != abi.Branch
	possible := [workCount]bool{
		sifting:  g.unsifted < len(s.corpus.kept),
		solving:  s.mayMutate() && !s.without[nameSolver] && g.Flips && hasRecord && s.frontier.open(g.slot),
		hinting:  s.mayMutateBytes() && !s.without[nameHints],
		breeding: true,
	}
	work = slices.Index(possible[:], true)
	for other := work + 1; other < workCount; other++ {
		if possible[other] && g.spent[other]*workShares[work] < g.spent[work]*workShares[other] {
			work = other
		}
	}
	return work
}

func (s *diffStage) sift(g *gate) error {
	s.mutants.reset()
	for ; g.unsifted < len(s.corpus.kept) && !s.mutants.full(); g.unsifted++ {
		e := s.corpus.kept[g.unsifted]
		s.mutants.expect(e.cost()+s.engine.RunCost(), e.allowance)
		s.mutants.add(e.Input)
	}
	return s.runAndLearn(g, trace.Batch{MaxPadding: trace.NoPadding})
}

// solve gives each size of budget the same time: every other try has the least, every fourth twice that, and so on.
func (s *diffStage) solve(g *gate) error {
	from := s.parent()
	if s.tooLong(from) {
		return nil
	}
	s.subject = from.Input
	g.solves++
	budget := budgetFor(edge{failures: 1 + bits.TrailingZeros(g.solves)})
	solution, err := s.solver.Solve(s.goalFor(g.slot, from), budget)
	if err != nil || solution == nil {
		return err
	}
	return s.runToEnd(solution, from)
}

func (s *diffStage) hint(g *gate) error {
	_, err := s.peers.offerEdge(edge{slot: g.slot}, s.parent())
	return err
}

func (s *diffStage) breedAt(g *gate) error {
	if g.words == nil && s.mayMutateBytes() {
		g.words = append([][]byte{}, s.options.Aim.WordsAt(g.wanted())...)
	}
	breeder := gateBreeder{shared: s.shared, gate: g}
	parentLength := s.breedFrom(s.parent, breeder.appendChild)
	b := trace.Batch{Analysis: nameDiff, MaxPadding: basePadding + parentLength/2, Custom: !s.mayMutate()}
	if s.random.OneIn(learningOdds) {
		return s.runAndLearn(g, b)
	}
	return s.screen(b)
}

// runAndLearn runs the mutants, and adds to the gate's pool.
func (s *diffStage) runAndLearn(g *gate, b trace.Batch) error {
	b.Analysis, b.AllHits, b.Required = nameDiff, true, []uint32{g.slot}
	return s.screenAndVisit(b, func(_ int, r *trace.Result) bool {
		endsWell := r.Ending == trace.Normal || r.Ending == trace.Aborted || r.Limit == trace.PaddingLimit
		if !endsWell || !passesAll(r.Hits, b.Required) || !s.canKeep(r) {
			return true
		}
		if g.wants(r) {
			s.bytes -= g.bytes
			g.add(s.newEntry(r), r.Hits, s.program.Slots())
			s.bytes += g.bytes
		}
		s.ownCost += uint64(len(r.Hits))
		return true
	})
}
