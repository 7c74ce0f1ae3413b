package auto

import (
	"math/rand/v2"
	"slices"

	"fizz/server/search/auto/hints"
	"fizz/server/search/auto/mutate"
	"fizz/server/search/auto/solver"
	"fizz/server/search/coverage"
	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// In one turn, each technique but the solver makes hazardRuns runs, or as many as cost hazardCost
	// if that is more.
	hazardRuns = 24
	hazardCost = 50_000
	// A hazard whose value has never changed waits as if it had had steadyPenalty more turns.
	steadyPenalty = 2
	// A hazard on a changed line goes first, and gets changedTurns turns for each one of the others.
	changedTurns = 16
	// A hazard that is past its bound gets turnsPastBound turns, to go so far that the program notices.
	turnsPastBound = 3
	// One turn in cheapestInputOdds starts from the cheapest input, not from the one that went furthest.
	cheapestInputOdds = 3
	// The solver's budget doubles after each turnsPerDoubling turns.
	turnsPerDoubling = 2
)

// hazardsStage pushes one size, offset or index towards its bound in each turn. These have a line of
// their own, because on the frontier they would wait behind thousands of uncovered branches.
// pumping.go holds one of its techniques.
type hazardsStage struct {
	*shared
	noHooks
	hazards []*hazard // the newest is last
	bySlot  map[uint32]*hazard
	finder  hints.Finder
	solver  *solver.Solver
	// leastTurns is how many turns the last hazard had had. No other had had far fewer.
	leastTurns int
}

// hazard is a slot of a hazard or a fault that a run has passed.
type hazard struct {
	slot uint32
	// advances counts the runs that came closer to the bound than all before them.
	advances, turns int
	// changed says that it is on a line of the user's diff.
	changed bool
}

func (h *hazard) isPastBound() bool { return h.slot&1 == 1 }

// rank orders the stage's work, least first.
func (h *hazard) rank() int {
	if h.changed {
		return h.turns/changedTurns - 1
	}
	if h.advances <= 1 && !h.isPastBound() {
		return h.turns + steadyPenalty
	}
	return h.turns
}

// hazardRunner has the hazards recorded, and credits the runs to the stage.
type hazardRunner struct{ trace.Runner }

func (r hazardRunner) Run(b *trace.Batch, visit trace.Visit) error {
	batch := *b
	batch.Hazards, batch.Analysis = true, nameHazards
	return r.Runner.Run(&batch, visit)
}

func newHazardsStage(s *shared) stage {
	memory := s.options.MaxMemory
	return &hazardsStage{
		shared: s, bySlot: map[uint32]*hazard{},
		finder: hints.Finder{Longest: s.longestMade(), MaxIndexed: workspace(memory) / indexShare},
		solver: solver.New(hazardRunner{s.engine}, rand.New(&s.random), s.solverOptions()),
	}
}

// seeksFaults reports whether the search looks for faults that no branch leads to.
func (s *shared) seeksFaults() bool {
	return s.mayMutate() && !s.without[nameHazards] && !s.options.SeekError && !s.options.OnlyCoverage
}

func (s *hazardsStage) backoff() float64 {
	return float64(min(max(s.leastTurns-patientFailures, 1), maxBackoff))
}

func (s *hazardsStage) abandon() { s.solver.Reset() }

// tends reports whether a slot is the stage's concern. With typed inputs, the faults are few, and
// the solver's stage gets to them soon enough.
func (s *hazardsStage) tends(slot uint32) bool {
	role := s.program.Sites[s.program.SiteOf(slot)].Role
	return role == abi.Hazard || role == abi.Fault && s.untyped()
}

func (s *hazardsStage) observe(r *trace.Result, gain *coverage.Gain, _ *entry) {
	for _, slot := range gain.Of(coverage.Slots) {
		if s.tends(slot) {
			s.bySlot[slot] = &hazard{slot: slot, changed: hasChange(s.shared) && s.options.Aim.IsGoal(s.program.SiteOf(slot))}
			s.hazards = append(s.hazards, s.bySlot[slot])
		}
	}
	for _, slot := range slices.Concat(gain.Of(coverage.Hazards), gain.Of(coverage.Distances)) {
		if h := s.bySlot[slot]; h != nil {
			h.advances++
		}
	}
	// No other stage gets these inputs. Most are only long, and would slow the search for branches.
	if gain.Has(coverage.Hazards) && s.canKeep(r) && (s.untyped() || len(r.Values) > 0) {
		furthest := s.newPrefix(r, gain.Prefix[coverage.Hazards])
		for _, slot := range gain.Of(coverage.Hazards) {
			s.corpus.hold(&s.corpus.closest[slot], furthest)
		}
	}
}

// next returns the newest hazard of the least rank, or nil.
func (s *hazardsStage) next() (best *hazard) {
	s.hazards = slices.DeleteFunc(s.hazards, func(h *hazard) bool { return h.isPastBound() && h.turns == turnsPastBound })
	for _, h := range s.hazards {
		if best == nil || h.rank() <= best.rank() {
			best = h
		}
	}
	return best
}

func (s *hazardsStage) turn() (bool, error) {
	h := s.next()
	if h == nil {
		return false, nil
	}
	s.leastTurns = h.turns
	h.turns++
	start := s.corpus.best(h.slot)
	if h.turns%cheapestInputOdds == 0 {
		start = s.corpus.cheapest[h.slot]
	}
	if start == nil || s.tooLong(start) {
		return false, nil
	}
	from := *start // the corpus may forget start during any run
	s.subject = from.Input
	techniques := []func(*hazard, *entry) error{s.mutate, s.solve}
	if s.untyped() {
		techniques = append(techniques, s.writeExtremes, s.pump)
	}
	for _, technique := range techniques {
		if err := technique(h, &from); err != nil {
			return true, err
		}
	}
	return true, nil
}

// runsFor is how many variants of an input one technique makes.
func (s *hazardsStage) runsFor(from *entry) int {
	return max(hazardRuns, int(hazardCost/(from.cost()+s.engine.RunCost())))
}

// measure runs s.mutants with every distance measured. Each may take so many more steps than from.
func (s *hazardsStage) measure(from *entry, moreSteps uint64, visit trace.Visit) error {
	before := s.engine.Cost()
	err := s.engine.Run(&trace.Batch{
		Inputs: s.mutants.list(), Limits: s.limits(from.allowance + moreSteps), Mode: trace.Screen,
		Watch: s.watch(coverage.WatchStale), MaxPadding: firstPadding, Analysis: nameHazards,
	}, visit)
	// The calls that measure are not among a run's steps, and take about as long as the run itself.
	s.ownCost += s.engine.Cost() - before
	return err
}

func (s *hazardsStage) mutate(_ *hazard, from *entry) error {
	s.mutants.reset()
	for s.mutants.count() < s.runsFor(from) && !s.mutants.tooLarge() {
		donor := mutate.Pick(&s.random, s.corpus.kept)
		s.mutants.buffer = s.appendMutant(s.mutants.buffer, &from.Seed, &donor.Seed)
		s.mutants.end()
	}
	return s.measure(from, s.spare(), nil)
}

// solve skips a hazard's first turn on untyped input, which the cheaper techniques have to themselves.
func (s *hazardsStage) solve(h *hazard, from *entry) error {
	if h.isPastBound() || !s.frontier.open(h.slot) || s.untyped() && h.turns == 1 {
		return nil
	}
	budget := budgetFor(edge{failures: (h.turns - 1) / turnsPerDoubling})
	solution, err := s.solver.Solve(s.goalFor(h.slot, from), budget)
	if err != nil || solution == nil {
		return err
	}
	s.mutants.reset()
	s.mutants.add(solution)
	return s.measure(from, firstSteps, nil)
}

// writeExtremes finds the hazard's value in the input, and writes its bound and far worse there.
func (s *hazardsStage) writeExtremes(h *hazard, from *entry) error {
	b := trace.Batch{
		Inputs: [][]byte{from.Input}, Limits: s.limits(from.allowance + s.spare()), Mode: trace.Focus,
		Site: s.program.SiteOf(h.slot),
	}
	var edits []hints.Edit
	err := hazardRunner{s.engine}.Run(&b, func(_ int, r *trace.Result) bool {
		edits = s.finder.Extremes(r)
		s.ownCost += editCost * uint64(len(edits))
		return true
	})
	if err != nil {
		return err
	}
	rand.New(&s.random).Shuffle(len(edits), func(i, j int) { edits[i], edits[j] = edits[j], edits[i] })
	s.mutants.reset()
	for _, sure := range []bool{true, false} {
		for i := range edits {
			if edits[i].Sure == sure && s.mutants.count() < s.runsFor(from) && !s.mutants.tooLarge() {
				s.addEdited(from.Input, &edits[i])
			}
		}
	}
	return s.measure(from, firstSteps, nil)
}

// addEdited sometimes adds a tail, since most parsers check that a length stays within the input.
func (s *hazardsStage) addEdited(input []byte, e *hints.Edit) {
	start := len(s.mutants.buffer)
	s.mutants.buffer = e.Apply(s.mutants.buffer, input)
	room := s.longestMade() - (len(s.mutants.buffer) - start)
	if e.Record.Right < uint64(max(room, 0)) && s.random.OneIn(2) {
		tail := min(room, 2*int(e.Record.Right))
		s.mutants.buffer = append(s.mutants.buffer, slices.Repeat([]byte{'A'}, tail)...)
	}
	s.mutants.end()
}
