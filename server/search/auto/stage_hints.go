package auto

import (
	"slices"

	"fizz/server/search/auto/hints"
	"fizz/server/search/auto/mutate"
	"fizz/server/target/trace"
)

const (
	hintRecords = 20_000
	// What it costs to look at a record and to make an edit, in steps.
	hintRecordCost, editCost = 4, 200
	// The edits of one trace may cost this, and the fixed cost of that many runs.
	hintCost, hintRuns = 80_000, 64
	leastEdits         = 16
	// An edit this near the end may do something else once other bytes follow.
	nearEnd = 64

	// A climb may cost as much as the hints of this many traces, and go this many steps without
	// passing more slots.
	climbTraces, climbPatience = 64, 2
)

// hint is the stage that flips the comparisons of one untyped input by copying their operands.
func (s *untypedSearch) hint() (bool, error) {
	e := s.unhinted.take()
	if e != nil {
		return !s.tooLong(e), s.tryHints(e, nil)
	}
	e = s.pickParent()
	return !s.tooLong(e), s.climb(e, nil)
}

func (s *untypedSearch) hintBudget() uint64 { return hintCost + hintRuns*s.engine.RunCost() }

// climb follows hints from one input to the next, each time to the one that passes most slots, and
// all of those in keep. It joins in one input what the corpus has in several, such as the tables
// that a header must list: no step on that way is novel.
func (s *untypedSearch) climb(e *entry, keep []uint32) error {
	from, record, until := *e, 0, s.cost()+climbTraces*s.hintBudget()
	for left := climbPatience; left > 0 && s.cost() < until; left-- {
		var next *entry
		most, equals := 0, 0
		err := s.tryHints(&from, func(_ int, r *trace.Result) bool {
			// A loop that goes round once more may make room for the next step.
			further := len(r.Hits) > record || r.Steps > from.steps
			if r.Ending != trace.Normal || len(r.Hits) < most || !further || !passesAll(r.Hits, keep) {
				return true
			}
			if len(r.Hits) > most {
				most, equals = len(r.Hits), 0
			}
			if equals++; s.random.OneIn(equals) {
				next = s.newEntry(r)
			}
			return true
		})
		if err != nil || next == nil {
			return err
		}
		if from = *next; most > record {
			record, left = most, climbPatience+1
		}
	}
	return nil
}

// tryHints runs the edits of an input, and of the input with zeros or noise after it: a parser that
// has run out of bytes compares nothing that an edit could reach. Visit, unless nil, sees all hits.
func (s *untypedSearch) tryHints(e *entry, visit trace.Visit) error {
	if s.tooLong(e) {
		return nil
	}
	s.subject = e.Input
	input, allowance, cost := e.Input, e.allowance, e.cost()+s.engine.RunCost()
	limits := s.options.Limits
	limits.Steps, limits.Records = min(limits.Steps, allowance+s.spare()), min(limits.Records, hintRecords)
	zeroed := slices.Concat(input, make([]byte, max(0, min(8<<s.random.Below(4), limits.Bytes-len(input)))))
	coloured, err := s.colour(zeroed, limits, cost)
	if err != nil {
		return err
	}
	noise := s.noise(zeroed[len(input):])
	s.mutants.reset()
	s.mutants.expect(0, allowance)
	tried := map[uint64]bool{}
	run := func() error { return s.runHints(limits, visit) }
	for _, variant := range []struct{ plain, coloured []byte }{
		{input, mutate.Pick(&s.random, [][]byte{input, coloured[:len(input)]})}, // colour moves the ends of words
		{zeroed, coloured},
		{slices.Concat(input, noise), slices.Concat(coloured[:len(input)], noise)},
	} {
		edits, err := s.findEdits(variant.coloured, limits)
		if err != nil {
			return err
		}
		most := max(int(s.hintBudget()/cost), leastEdits)
		if err := s.applyEdits(variant.plain, s.rankEdits(edits), tried, most, run); err != nil {
			return err
		}
	}
	return run()
}

// runHints runs the mutants. Visit, unless nil, sees all hits.
func (s *untypedSearch) runHints(limits trace.Limits, visit trace.Visit) error {
	return s.engine.Run(&trace.Batch{
		Inputs: s.mutants.list(), Limits: limits, Mode: trace.Screen, AllHits: visit != nil, Watch: s.watch(false),
		Analysis: nameHints,
	}, visit)
}

func (s *untypedSearch) findEdits(input []byte, limits trace.Limits) (edits []hints.Edit, err error) {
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

// rankedEdit is an edit with the count of how often its like has been tried.
type rankedEdit struct {
	*hints.Edit
	uses *uint8
	rank int
}

// rankEdits puts those first that have been tried least, since relatives have most edits in common.
// It also learns the words that they write.
func (s *untypedSearch) rankEdits(edits []hints.Edit) (ranked []rankedEdit) {
	for i := range edits {
		e := &edits[i]
		site := &s.program.Sites[e.Record.Site]
		if site.Pointers && !e.Relative {
			continue
		}
		if e.Sure && e.Word {
			s.LearnWord(e.With)
		}
		slot := site.Slot(e.Record.Context, !e.Record.Direction)
		uses := &s.editUses[(uint32(e.At)*0x9e3779b1+slot)%uint32(len(s.editUses))]
		rank := int(*uses)
		if s.engine.Coverage.Passed(slot) {
			rank = 4*rank + 1
		}
		if !e.Sure {
			rank = 2*rank + 1
		}
		ranked = append(ranked, rankedEdit{e, uses, s.random.Below(16*rank + 16)})
	}
	slices.SortFunc(ranked, func(a, b rankedEdit) int { return a.rank - b.rank })
	return ranked
}

// applyEdits makes mutants of the first edits that are not in tried. When those fill a batch's
// memory, it has them run.
func (s *untypedSearch) applyEdits(input []byte, edits []rankedEdit, tried map[uint64]bool, most int, run func() error) error {
	for _, e := range edits {
		if most == 0 || s.mutants.risky() {
			break
		}
		if s.mutants.large() {
			if err := run(); err != nil {
				return err
			}
			s.mutants.empty()
		}
		key := e.Key()
		if len(input) > 0 && e.At+e.Size+nearEnd >= len(input) {
			key += uint64(len(input))<<8 + uint64(input[len(input)-1])
		}
		if !tried[key] {
			tried[key], *e.uses, most = true, max(*e.uses, *e.uses+1), most-1
			s.mutants.buffer = e.Apply(s.mutants.buffer, input)
			s.mutants.end()
		}
	}
	return nil
}
