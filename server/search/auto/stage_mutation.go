package auto

import (
	"fizz/server/search/auto/mutate"
	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

// Costs are in steps; a million take a millisecond or two.
const (
	// batchCost makes the hand-over to the target negligible and still lets a gain be used soon.
	batchCost = 400_000
	// worstBatchCost is what a batch may take if all its mutants loop until they are stopped.
	worstBatchCost = 200_000_000
	// pickCost is spent on one parent at a time, so a cheap parent gets more mutants.
	pickCost = 20_000

	firstSteps   = 100_000
	firstPadding = 1024
	importSteps  = 5_000_000
	// A mutant may run a few times as long as its parent and this much more. Then it is cut off,
	// which is what keeps endless loops cheap.
	spareSteps = 2000

	sweepInterval = 32 // batches
	// Weighing the frontier may take one part in this many of the time.
	surveyShare = 100
)

var paddings = []trace.Padding{
	trace.PadZero, trace.PadZero, trace.PadSmall, trace.PadSmall, trace.PadSmall, trace.PadEcho, trace.PadEcho,
	trace.PadEcho, trace.PadMixed, trace.PadMixed, trace.PadRandom, trace.Pad85,
}

// mutants is a batch in the making. Its memory is reused.
type mutants struct {
	buffer []byte
	ends   []int
	inputs [][]byte
	// cost is what they are expected to take together, and allowance what any one of them may take.
	cost, allowance uint64
	// maxBytes is the size of buffer from which no more are added.
	maxBytes int
}

func (m *mutants) reset() {
	m.empty()
	m.cost, m.allowance = 0, 0
}

// empty drops the inputs, but keeps what is expected of them.
func (m *mutants) empty() {
	clear(m.inputs) // they would keep alive a buffer that has been outgrown
	m.buffer, m.ends, m.inputs = m.buffer[:0], m.ends[:0], m.inputs[:0]
}

func (m *mutants) large() bool { return len(m.buffer) >= m.maxBytes }

func (m *mutants) risky() bool { return uint64(len(m.ends))*m.allowance > worstBatchCost }

func (m *mutants) full() bool { return m.cost >= batchCost || m.risky() || m.large() }

// expect prepares for more mutants. A batch has one step limit, so if theirs is too high for the
// many cheap ones that are there, those give way.
func (m *mutants) expect(cost, allowance uint64) {
	if m.allowance = max(m.allowance, allowance); m.risky() {
		m.reset()
		m.allowance = allowance
	}
	m.cost += cost
}

// end closes the input that was appended to buffer.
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

// mutate is the stage that runs one batch of mutants.
func (s *Search) mutate() (bool, error) {
	// Mostly little padding, since a program that reads for ever takes all that it gets.
	padding := 16 + s.breed(s.kind.Append)/2
	if s.random.OneIn(8) {
		padding = 256 + 4*padding
	}
	return true, s.screen(trace.Batch{Analysis: nameMutation, MaxPadding: padding, States: s.random.OneIn(4)})
}

// breed fills a batch with offspring, and returns the mean length of their parents.
func (s *Search) breed(offspring func(buffer []byte, parent, donor *mutate.Seed) []byte) int {
	s.mutants.reset()
	var bytes, parents int
	for ; !s.mutants.full(); parents++ {
		parent, donor := s.pickParent(), mutate.Pick(&s.random, s.corpus.kept)
		parent.picks++
		each := parent.cost() + s.engine.RunCost()
		count := max(1, pickCost/each)
		s.mutants.expect(count*each, parent.allowance)
		s.subject = parent.Input
		for ; count > 0 && !s.mutants.large(); count-- {
			s.mutants.buffer = offspring(s.mutants.buffer, &parent.Seed, &donor.Seed)
			s.mutants.end()
		}
		bytes += len(parent.Input)
	}
	return bytes / parents
}

// pickParent returns an entry with values. One that costs n picks is returned n times less often.
func (s *Search) pickParent() *entry {
	for {
		e := s.candidate()
		if e != nil && uint64(s.random.Below(int(e.cost()))) < pickCost+s.engine.RunCost() {
			return e
		}
		// Even when all entries are dear, one must be picked soon.
		if e != nil && s.random.OneIn(4096) {
			return e
		}
	}
}

func (s *Search) candidate() *entry {
	r, c := &s.random, &s.corpus
	if len(c.fresh) > 0 && r.OneIn(2) {
		return c.takeFresh()
	}
	var two [2]*entry
	onFrontier := len(s.frontier.slots) > 0 && !r.OneIn(3)
	for i := range two {
		switch {
		case !onFrontier:
			two[i] = mutate.Pick(r, c.kept)
		case r.OneIn(3):
			two[i] = c.cheapest[s.frontier.pick(r)]
		default:
			two[i] = c.best(s.frontier.pick(r))
		}
	}
	if two[0] == nil || two[1] != nil && two[1].picks < two[0].picks {
		return two[1]
	}
	return two[0]
}

// screen completes a batch with the mutants, and runs it without traces.
func (s *Search) screen(b trace.Batch) error {
	if s.batches++; s.batches%sweepInterval == 0 {
		s.tendFrontier()
	}
	b.Inputs, b.Limits, b.Mode, b.Watch = s.mutants.list(), s.options.Limits, trace.Screen, s.watch(s.random.OneIn(16))
	b.Padding, b.Seed, b.States = mutate.Pick(&s.random, paddings), s.random.Uint64(), b.States && s.tracksStates()
	if s.without[namePaddings] {
		b.Padding = s.options.Padding
	}
	b.Limits.Steps = min(b.Limits.Steps, s.mutants.allowance+s.spare())
	return s.engine.Run(&b, nil)
}

func (s *Search) tendFrontier() {
	s.frontier.sweep(s.cost())
	if s.frontier.prospects != nil && s.cost() >= s.nextSurvey {
		cost := s.frontier.survey()
		s.ownCost, s.nextSurvey = s.ownCost+cost, s.cost()+surveyShare*cost
	}
	if s.options.Share != nil {
		s.frontier.share(s.options.Share())
	}
}

// spare is what a mutant may take beyond its parent's allowance.
func (s *Search) spare() uint64 {
	if s.untyped() { // one byte more can start a whole decoder
		return 2*spareSteps + s.engine.RunCost()
	}
	return spareSteps + s.engine.RunCost()
}

func (s *Search) watch(all bool) uint8 {
	switch {
	case s.without[nameDistances]:
		return 0
	case all:
		return coverage.WatchStale
	default:
		return coverage.WatchFresh
	}
}
