package auto

import (
	"cmp"
	"slices"

	"fizz/server/search/auto/mutate"
	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

const (
	// batchCost is the expected cost at which a batch is full. It is 50 times the cost of handing a
	// batch to the target, so that is negligible, and a gain is still used within a millisecond.
	batchCost = 400_000
	// worstBatchCost is what a batch may take if all its mutants loop until they are stopped. It is
	// about a third of a second; a guess.
	worstBatchCost = 200_000_000
	// spareSteps is how far a mutant may exceed its parent's allowance before it is stopped. Stopping
	// early keeps endless loops cheap. A guess.
	spareSteps = 2000
	// untypedSpareSteps is higher, because one more byte can start a whole decoder. A guess.
	untypedSpareSteps = 2 * spareSteps

	// A mutant that the clock stops costs as much as about this many picks of its parent.
	slowPicks = 50

	// firstSteps and firstPadding limit a run of which nothing is known yet. Guesses.
	firstSteps   = 100_000
	firstPadding = 1024

	// One batch in staleWatchOdds also measures the distances that have stopped falling. A guess.
	staleWatchOdds = 16
	// sweepInterval is the number of batches between two updates of the frontier. A guess.
	sweepInterval = 32
	// Weighing the frontier may take one part in surveyShare of the time, too little to show in the rate.
	surveyShare = 100
)

// paddings are the ways to continue an input that the program reads to its end. One that is listed
// more often is drawn more often. The proportions are guesses.
var paddings = []trace.Padding{
	trace.PadZero, trace.PadZero, trace.PadSmall, trace.PadSmall, trace.PadSmall, trace.PadEcho, trace.PadEcho,
	trace.PadEcho, trace.PadMixed, trace.PadMixed, trace.PadRandom, trace.Pad85,
}

// mutants collects the inputs of a batch in one buffer, which the next batch uses again.
type mutants struct {
	buffer []byte
	// ends has the offset in buffer at which each input ends.
	ends   []int
	inputs [][]byte
	// broods says whose mutants the inputs are, if breed has made them.
	broods []brood
	// madeOnce says that no later batch will have these inputs, so a slow one must not end the batch.
	madeOnce bool
	// cost is what the inputs are expected to take together.
	cost uint64
	// allowance is how many steps any one of them may take.
	allowance uint64
	// maxBytes is the size of buffer from which no more inputs are added.
	maxBytes int
}

// brood stands for the mutants of one parent, which end before that index.
type brood struct {
	parent *entry
	end    int
}

// blameParentOf has the parent of a slow mutant count as much used, so that others are picked first.
func (m *mutants) blameParentOf(index int) {
	i := slices.IndexFunc(m.broods, func(b brood) bool { return index < b.end })
	if i >= 0 {
		m.broods[i].parent.picks += slowPicks
	}
}

// reset starts a new batch.
func (m *mutants) reset() {
	m.dropInputs()
	m.madeOnce = false
	m.cost = 0
	m.allowance = 0
}

// dropInputs empties the batch, but keeps its cost and its allowance.
func (m *mutants) dropInputs() {
	clear(m.inputs) // they would keep alive a buffer that has been outgrown
	m.inputs = m.inputs[:0]
	m.buffer = m.buffer[:0]
	m.ends = m.ends[:0]
	m.broods = m.broods[:0]
}

func (m *mutants) count() int { return len(m.ends) }

func (m *mutants) tooLarge() bool { return len(m.buffer) >= m.maxBytes }

// tooRisky reports whether the batch would take too long if every input used its whole allowance.
func (m *mutants) tooRisky() bool { return uint64(m.count())*m.allowance > worstBatchCost }

func (m *mutants) full() bool { return m.cost >= batchCost || m.tooRisky() || m.tooLarge() }

// expect announces more inputs, with their total cost and the allowance of each. A batch has only
// one step limit. If the new limit is too risky for the inputs already there, those are dropped.
func (m *mutants) expect(cost, allowance uint64) {
	m.allowance = max(m.allowance, allowance)
	if m.tooRisky() {
		m.reset()
		m.allowance = allowance
	}
	m.cost += cost
}

// add appends one input, made of the parts. The caller may change the returned copy until the next add.
func (m *mutants) add(parts ...[]byte) []byte {
	start := len(m.buffer)
	for _, part := range parts {
		m.buffer = append(m.buffer, part...)
	}
	m.end()
	return m.buffer[start:]
}

// end closes an input that the caller has appended to buffer.
func (m *mutants) end() { m.ends = append(m.ends, len(m.buffer)) }

func (m *mutants) list() [][]byte {
	m.inputs = m.inputs[:0]
	start := 0
	for _, end := range m.ends {
		m.inputs = append(m.inputs, m.buffer[start:end])
		start = end
	}
	return m.inputs
}

// screen runs the mutants without traces, so that the target reports only the novel runs. The caller
// sets b.Analysis, and may set b.MaxPadding, b.States and b.Custom.
func (s *shared) screen(b trace.Batch) error { return s.screenAndVisit(b, nil) }

// screenAndVisit is screen for a stage that wants to know which of its mutants were novel. It may
// also set b.Watch, to measure more than the usual.
func (s *shared) screenAndVisit(b trace.Batch, visit trace.Visit) error {
	s.batches++
	if s.batches%sweepInterval == 0 {
		s.updateFrontier()
	}
	b.Inputs = s.mutants.list()
	b.Mode = trace.Screen
	b.Limits = s.limits(s.mutants.allowance + s.spare())
	b.States = b.States && s.tracksStates()
	b.Watch = min(s.screeningWatch(), cmp.Or(b.Watch, coverage.WatchFresh))
	b.Padding = mutate.Pick(&s.random, paddings)
	if s.without[namePaddings] {
		b.Padding = s.options.Padding
	}
	b.Seed = s.random.Uint64()
	before := s.engine.Cost()
	err := s.engine.Run(&b, func(i int, r *trace.Result) bool {
		dropsRest := r.TooSlow && !s.mutants.madeOnce
		if dropsRest { // the next mutants are likely to be of the same parent, and as slow
			s.mutants.blameParentOf(i)
		}
		return (visit == nil || visit(i, r)) && !dropsRest
	})
	s.endedAtOnce = suspiciousFactor*(s.engine.Cost()-before) < s.mutants.cost
	return err
}

// screeningWatch returns the Batch.Watch for a batch of random mutants.
func (s *shared) screeningWatch() uint8 {
	if s.random.OneIn(staleWatchOdds) {
		return s.watch(coverage.WatchStale)
	}
	return s.watch(coverage.WatchFresh)
}

func (s *shared) updateFrontier() {
	s.frontier.sweep(s.cost())
	if s.frontier.prospects != nil && s.cost() >= s.nextSurvey {
		cost := s.frontier.survey()
		// The next survey is due after surveyShare times the cost of this one.
		s.nextSurvey = s.cost() + surveyShare*cost
		s.ownCost += cost
	}
	if s.options.Share != nil {
		s.frontier.share(s.options.Share())
	}
}

// spare is how many steps a mutant may take beyond its parent's allowance.
func (s *shared) spare() uint64 {
	if s.untyped() {
		return untypedSpareSteps + s.engine.RunCost()
	}
	return spareSteps + s.engine.RunCost()
}
