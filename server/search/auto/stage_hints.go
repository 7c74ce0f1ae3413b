package auto

import (
	"slices"

	"fizz/server/search/auto/hints"
	"fizz/server/search/auto/mutate"
	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// hintRecords bounds a trace from which hints are taken.
	hintRecords = 20_000
	// Looking at one record costs hintRecordCost, and making one edit costs editCost.
	hintRecordCost = 4
	editCost       = 200
	// The edits of one trace may cost hintCost, plus the fixed cost of hintRuns runs. However costly
	// the input is, leastEdits of them are run.
	hintCost   = 80_000
	hintRuns   = 64
	leastEdits = 16
	// An input is also tried with a tail of shortestTail bytes, doubled fewer than tailLengths times.
	shortestTail = 8
	tailLengths  = 4
	// An edit within nearEnd bytes of the end is tried again with each tail, which may change its effect.
	nearEnd = 64

	// editCounters is the size of the hash table that counts how often each edit was tried.
	editCounters = 1 << 18
	// An edit counts as tried passedPenalty times as often if its outcome is covered already, and
	// unsurePenalty times as often if its operand was found at several places.
	passedPenalty = 4
	unsurePenalty = 2
	// rankSpread is the number of random ranks for each try, so that equal edits are shuffled.
	rankSpread = 16

	// A climb may cost as much as the edits of climbTraces traces. It ends after climbPatience steps
	// that pass no more slots than an earlier step did.
	climbTraces   = 64
	climbPatience = 2
)

// hintsStage flips the comparisons of one untyped input in each turn. It finds one operand of a
// comparison in the input, and writes the other operand there. colouring.go and spelling.go hold
// two of its steps.
type hintsStage struct {
	*shared
	noHooks
	queue  costQueue[struct{}]
	finder hints.Finder
	// editTries counts the tries of edits, by a hash of their place and the slot that they aim at.
	editTries []uint8
	spellings map[firstByte]spelling
	// tried has the edits that were made of the current input.
	tried hints.KeySet
	// ranked is memory for rankEdits.
	ranked []rankedEdit
}

func newHintsStage(s *shared) stage {
	memory := s.options.MaxMemory
	return &hintsStage{
		shared: s, editTries: make([]uint8, editCounters), spellings: map[firstByte]spelling{},
		finder: hints.Finder{
			Longest:    s.longestMade(),
			MaxIndexed: workspace(memory) / indexShare,
			Sites:      s.program.Sites,
		},
	}
}

func (s *hintsStage) takeInput(e *entry, _ *coverage.Gain) bool {
	s.queue.add(e, struct{}{})
	return false
}

// takeEdge climbs after every other failure at an edge. What the condition tests may have been
// decided by other comparisons, far earlier in the run.
func (s *hintsStage) takeEdge(e edge, from *entry) (bool, error) {
	if !from.held() || e.failures%2 != 0 {
		return false, nil
	}
	return true, s.climb(from, []uint32{e.slot})
}

func (s *hintsStage) turn() (bool, error) {
	e, _ := s.queue.take()
	if e != nil {
		return !s.tooLong(e), s.tryHints(e, nil)
	}
	e = s.pickParent()
	return !s.tooLong(e), s.climb(e, nil)
}

// traceBudget is what the edits of one trace may cost.
func (s *hintsStage) traceBudget() uint64 { return hintCost + hintRuns*s.engine.RunCost() }

// climb is hill climbing on the number of slots passed. Each step tries the hints of an input and
// moves to the edit that passes most slots, including all the required ones. That joins in one input
// what the corpus has in several, such as the tables that a header must list. No single step on that
// way is novel, so nothing else would keep it.
func (s *hintsStage) climb(start *entry, required []uint32) error {
	from := *start // the corpus may forget start meanwhile
	mostSlots := 0
	deadline := s.cost() + climbTraces*s.traceBudget()
	for left := climbPatience; left > 0 && s.cost() < deadline; left-- {
		next, slots, err := s.climbStep(&from, mostSlots, required)
		if err != nil || next == nil {
			return err
		}
		from = *next
		if slots > mostSlots {
			mostSlots = slots
			left = climbPatience + 1
		}
	}
	return nil
}

// climbStep returns the edit that passes most slots, and how many, or nil. Only an edit counts that
// passes more than slotsToBeat, or that makes the run longer.
func (s *hintsStage) climbStep(from *entry, slotsToBeat int, required []uint32) (best *entry, slots int, err error) {
	ties := 0
	err = s.tryHints(from, func(_ int, r *trace.Result) bool {
		// A loop that goes round once more may make room for the next step.
		further := len(r.Hits) > slotsToBeat || r.Steps > from.steps
		if r.Ending != trace.Normal || len(r.Hits) < slots || !further || !passesAll(r.Hits, required) {
			return true
		}
		if len(r.Hits) > slots {
			slots = len(r.Hits)
			ties = 0
		}
		// This is reservoir sampling: each of the equally good edits has the same chance.
		ties++
		if s.random.OneIn(ties) {
			best = s.newEntry(r)
		}
		return true
	})
	return best, slots, err
}

// tryHints runs the edits of an input. It also edits the input with a tail of zeros and with a tail
// of noise, because a parser that has run out of bytes compares nothing that an edit could change.
// Unless visit is nil, it sees every run with all its hits.
func (s *hintsStage) tryHints(e *entry, visit trace.Visit) error {
	if s.tooLong(e) {
		return nil
	}
	s.subject = e.Input
	// These are copied first, because the corpus may forget e during any run.
	input := e.Input
	runCost := e.cost() + s.engine.RunCost()
	limits := s.limits(e.allowance + s.spare())
	limits.Records = min(limits.Records, hintRecords)

	tail := min(shortestTail<<s.random.Below(tailLengths), limits.Bytes-len(input))
	withZeros := slices.Concat(input, make([]byte, max(0, tail)))
	coloured, err := s.colour(withZeros, limits, runCost)
	if err != nil {
		return err
	}
	noise := s.noise(withZeros[len(input):])
	colouredInput := coloured[:len(input)]
	// Operands are looked for in a run of `traced`, and the edits are then made in `edited`.
	variants := []struct{ edited, traced []byte }{
		// Colouring can move the end of a word, so half of the time the input is traced as it is.
		{input, mutate.Pick(&s.random, [][]byte{input, colouredInput})},
		{withZeros, coloured},
		{slices.Concat(input, noise), slices.Concat(colouredInput, noise)},
	}

	s.mutants.reset()
	s.mutants.expect(0, e.allowance)
	s.tried.Clear()
	run := func() error { return s.runMutants(limits, visit) }
	for _, variant := range variants {
		edits, err := s.findEdits(variant.traced, limits)
		if err != nil {
			return err
		}
		most := max(int(s.traceBudget()/runCost), leastEdits)
		if err := s.applyEdits(variant.edited, s.rankEdits(edits), most, run); err != nil {
			return err
		}
	}
	return run()
}

// runMutants runs the batch. Unless visit is nil, it sees every run with all its hits.
func (s *hintsStage) runMutants(limits trace.Limits, visit trace.Visit) error {
	return s.engine.Run(&trace.Batch{
		Inputs: s.mutants.list(), Limits: limits, Mode: trace.Screen, AllHits: visit != nil,
		Watch: s.watch(coverage.WatchFresh), Analysis: nameHints,
	}, visit)
}

func (s *hintsStage) findEdits(input []byte, limits trace.Limits) (edits []hints.Edit, err error) {
	b := trace.Batch{Inputs: [][]byte{input}, Limits: limits, Mode: trace.Trace, Analysis: nameHints}
	err = s.engine.Run(&b, func(_ int, r *trace.Result) bool {
		edits = s.finder.Edits(r)
		s.ownCost += hintRecordCost*uint64(len(r.Records)) + editCost*uint64(len(edits))
		return true
	})
	if err != nil || s.without[nameSpelling] {
		return edits, err
	}
	return s.spell(input, edits, limits)
}

// rankedEdit is an edit with its counter in editTries, and its place in the order.
type rankedEdit struct {
	*hints.Edit
	tries *uint8
	rank  int
}

// rankEdits puts first the edits that were tried least, since related inputs have most edits in
// common. It also teaches the mutator the words that the edits write.
func (s *hintsStage) rankEdits(edits []hints.Edit) []rankedEdit {
	const goldenRatio = 0x9e3779b1 // the multiplier of Fibonacci hashing
	ranked := s.ranked[:0]
	for i := range edits {
		e := &edits[i]
		site := &s.program.Sites[e.Record.Site]
		if site.Pointers && !e.Relative {
			continue
		}
		if e.Sure && e.Word {
			s.byteMutator.LearnWord(e.With)
		}
		slot := site.Slot(e.Record.Context, !e.Record.Direction)
		tries := &s.editTries[(uint32(e.At)*goldenRatio+slot)%editCounters]
		rank := int(*tries)
		if s.engine.Coverage.Passed(slot) {
			rank = passedPenalty*rank + 1
		}
		if !e.Sure {
			rank = unsurePenalty*rank + 1
		}
		ranked = append(ranked, rankedEdit{e, tries, s.random.Below(rankSpread * (rank + 1))})
	}
	slices.SortFunc(ranked, func(a, b rankedEdit) int { return a.rank - b.rank })
	s.ranked = ranked
	return ranked
}

// applyEdits adds to the batch up to `most` edits of an input, leaving out those in s.tried. It calls
// run whenever the batch has used up its memory.
func (s *hintsStage) applyEdits(input []byte, edits []rankedEdit, most int, run func() error) error {
	for _, e := range edits {
		if most == 0 || s.mutants.tooRisky() {
			break
		}
		if s.mutants.tooLarge() {
			if err := run(); err != nil {
				return err
			}
			s.mutants.dropInputs()
		}
		key := e.Key()
		if len(input) > 0 && e.At+e.Size+nearEnd >= len(input) {
			// The length and the last byte tell the tails apart.
			key += uint64(len(input))<<8 + uint64(input[len(input)-1])
		}
		if !s.tried.Add(key) {
			continue
		}
		*e.tries = max(*e.tries, *e.tries+1) // stays at 255
		most--
		s.mutants.buffer = e.Apply(s.mutants.buffer, input)
		s.mutants.end()
	}
	return nil
}
