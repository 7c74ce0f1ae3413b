package auto

import (
	"cmp"
	"math/bits"
	"slices"
	"unicode"

	"fizz/server/search/auto/aim"
	"fizz/server/search/auto/mutate"
	"fizz/server/search/coverage"
	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

// The kinds of work on a gate. When two are due, the first goes first.
const (
	sifting  = iota // tries the search's corpus on it
	solving         // has the solver flip it, or the hints edit an input that passes it
	breeding        // mutates inputs that pass it
	workCount
)

// All of these are guesses.
var (
	workShares = [workCount]uint64{sifting: 1, solving: 3, breeding: 6}
	kindShares = [aim.KindCount]int{aim.Approach: 6, aim.Detour: 2, aim.Inside: 2}
)

const (
	// The gates are found anew after gateRest times the cost of that, at which an edge counts gateEdgeCost.
	gateRest     = 20
	gateEdgeCost = 20
	// Listing the slots of each run slows it, so only one batch of mutants in learningOdds adds to a gate's pool.
	learningOdds = 2
	// One mutant in wordOdds gets a word of the change.
	wordOdds = 8
	// Once every changed line is reached, the stage's least share is divided by reachedBackoff.
	reachedBackoff = 2
)

// diffStage works on one gate in each turn: a slot on the way to a changed line that no run has
// reached, or one that shows a line reached. gate.go has what it keeps for each.
type diffStage struct {
	*shared
	noHooks
	// solver is not the search's own, which follows the frontier. It is nil if that is turned off.
	solver *solverStage

	// gates has all that were ever found, by slot, and open those that are gates now, by kind.
	gates map[uint32]*gate
	open  [aim.KindCount][]*gate
	// current is the gate of the last turn, or nil.
	current *gate
	// outdated says that runs have passed new slots since the gates were found.
	outdated   bool
	nextSurvey uint64
	// firstKept has, by slot, the size of the corpus before a run first passed it.
	firstKept []int32
	// bytes is the size of all gates.
	bytes int64
}

func hasChange(s *shared) bool { return s.options.Aim != nil }

func newDiffStage(s *shared) stage {
	d := &diffStage{shared: s, gates: map[uint32]*gate{}, firstKept: make([]int32, s.program.Slots())}
	if s.mayMutate() && !s.without[nameSolver] {
		d.solver = newSolverStage(s).(*solverStage)
	}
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
	return 1
}

func (s *diffStage) abandon() {
	if s.solver != nil {
		s.solver.abandon()
	}
}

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
	if len(g.pool) == 0 {
		best := s.corpus.best(g.slot)
		if best == nil { // it was forgotten, or its run read nothing
			g.spent[breeding] += batchCost
			return false, nil
		}
		s.keepAt(g, best)
	}
	// The distance to the other outcome is measured for as long as the stage wants it.
	s.frontier.improvedAt[g.slot] = s.cost()
	s.engine.Coverage.SetWatch(g.slot, coverage.WatchFresh)

	work, before := s.nextWork(g), s.cost()
	g.spent[work]++ // so that work which costs nothing, or panics, does not stay first
	var err error
	switch work {
	case sifting:
		err = s.sift(g)
	case solving:
		err = s.solve(g)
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
			if g == nil {
				g = &gate{slot: slot, unsifted: int(s.firstKept[slot])}
				s.gates[slot] = g
			}
			g.Gate = each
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
	possible := [workCount]bool{sifting: g.unsifted < len(s.corpus.kept), solving: s.mayMutate(), breeding: true}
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

func (s *diffStage) solve(g *gate) error {
	from := s.parent()
	if s.tooLong(from) {
		return nil
	}
	s.subject = from.Input
	role := s.program.Sites[s.program.SiteOf(g.slot)].Role
	hasRecord := role == abi.Condition || role == abi.Fault
	if s.solver == nil || !g.Flips || !hasRecord || !s.frontier.open(g.slot) {
		_, err := s.peers.offerEdge(edge{slot: g.slot}, from)
		return err
	}
	// The budget grows with the tries and not with their square, since each starts from another input.
	e := edge{slot: g.slot, failures: bits.Len(g.solves) / 2}
	g.solves++
	return s.solver.solve(e, from)
}

func (s *diffStage) breedAt(g *gate) error {
	parentLength := s.breedFrom(s.parent, s.appendChild)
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
		s.ownCost += uint64(len(r.Hits))
		isShortest := g.shortest == nil || len(r.Input) < len(g.shortest.Input)
		before := g.size()
		isNew := g.learn(r.Hits)
		s.bytes += g.size() - before
		if isNew || isShortest {
			s.keepAt(g, s.newEntry(r))
		}
		return true
	})
}

func (s *diffStage) keepAt(g *gate, e *entry) {
	before := g.size()
	g.add(&s.random, *e)
	s.bytes += g.size() - before
}

func (s *diffStage) appendChild(buffer []byte, parent, donor *mutate.Seed) []byte {
	switch words := s.options.AimWords; {
	case !s.mayMutate():
		return append(buffer, parent.Input...) // the harness's mutator changes it
	case s.untyped() && len(words) > 0 && s.random.OneIn(wordOdds):
		return s.appendWithWord(buffer, parent.Input, mutate.Pick(&s.random, words))
	default:
		return s.appendMutant(buffer, parent, donor)
	}
}

// appendWithWord inserts a word into an input, or writes it over as many bytes, or over one name.
func (s *diffStage) appendWithWord(buffer, input, word []byte) []byte {
	const insert, overwrite, ways = 0, 1, 4
	inName := func(i int) bool { return i >= 0 && i < len(input) && unicode.IsLetter(rune(input[i])) }
	start := s.random.Below(len(input) + 1)
	end := start
	switch s.random.Below(ways) {
	case insert:
	case overwrite:
		end = min(start+len(word), len(input))
	default:
		for inName(start - 1) {
			start--
		}
		for inName(end) {
			end++
		}
	}
	return append(append(append(buffer, input[:start]...), word...), input[end:]...)
}
