package auto

import (
	"slices"

	"fizz/server/hints"
	"fizz/server/mutate"
	"fizz/server/trace"
)

const (
	hintRecords = 20_000
	// What it costs to look at a record and to make an edit, in steps.
	hintRecordCost, editCost = 30, 100
	// colouringRuns bounds the search for the bytes of one input that may take any value.
	colouringRuns = 128
	// hintCost is what the edits of one input may take together, beyond those for uncovered outcomes.
	hintCost  = 1_000_000
	climbCost = 5_000_000
)

// hint is the stage that flips the comparisons of one untyped input by copying their operands.
func (s *Search) hint() (bool, error) {
	e := s.unhinted.take()
	if e == nil {
		return true, s.climb(s.pickParent(), nil)
	}
	if e.hinted {
		return true, s.tryHints(e, s.withTail(e.Input), nil)
	}
	e.hinted = true
	s.unhinted.add(e, e.rank+1)
	return true, s.tryHints(e, e.Input, nil)
}

// withTail lengthens an input, since a parser that has run out of it compares nothing that an edit
// could reach.
func (s *Search) withTail(input []byte) []byte {
	n := min(8<<s.random.Below(5), s.options.Limits.Bytes-len(input))
	longer := append(slices.Clip(input), make([]byte, max(n, 0))...)
	if s.random.OneIn(2) {
		s.randomise(longer[len(input):])
	}
	return longer
}

// climb follows hints from one input to the next, each time to the one that passes most slots, and
// all of those in keep. It joins in one input what the corpus has in several, such as the tables
// that a header must list: no step on that way is novel.
func (s *Search) climb(e *entry, keep []uint32) error {
	from, record, budget := *e, 0, s.cost()+uint64(mutate.T("climbcost", climbCost))
	for left := mutate.T("patience", 2); left > 0 && s.cost() < budget; left-- {
		var next *entry
		most, equals := 0, 0
		err := s.tryHints(&from, s.withTail(from.Input), func(_ int, r *trace.Result) bool {
			// A loop that goes round once more may make room for the next step.
			if r.Ending != trace.Normal || len(r.Hits) < most || r.Steps <= from.steps && len(r.Hits) <= record ||
				!passesAll(r.Hits, keep) {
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
			record, left = most, mutate.T("patience", 2)+1
		}
	}
	return nil
}

// tryHints runs the edits of an input that costs about as much as its parent. Visit, unless nil,
// sees the hits of all.
func (s *Search) tryHints(parent *entry, input []byte, visit trace.Visit) error {
	limits := s.options.Limits
	limits.Steps = min(limits.Steps, parent.allowance+s.spareSteps())
	limits.Records = min(limits.Records, hintRecords)
	cost := parent.cost() + s.engine.RunCost()
	coloured, err := s.colour(input, limits, cost)
	if err != nil {
		return err
	}
	var edits []hints.Edit
	b := trace.Batch{Inputs: [][]byte{coloured}, Limits: limits, Mode: trace.Trace, Analysis: nameHints}
	err = s.engine.Run(&b, func(_ int, r *trace.Result) bool {
		edits = s.finder.Edits(r)
		s.ownCost += hintRecordCost*uint64(len(r.Records)) + editCost*uint64(len(edits))
		return true
	})
	if err == nil && !s.without[nameSpelling] {
		edits, err = s.spell(coloured, edits, limits)
	}
	if err != nil {
		return err
	}
	s.mutants.reset()
	s.mutants.expect(0, parent.allowance)
	s.applyEdits(input, edits, int(uint64(mutate.T("hintcost", hintCost))/cost))
	b.Inputs, b.Mode, b.AllHits, b.Watch = s.mutants.list(), trace.Screen, visit != nil, s.watch(false)
	return s.engine.Run(&b, visit)
}

func (s *Search) randomise(bytes []byte) {
	for i := range bytes {
		bytes[i] ^= byte(1 + s.random.Below(255))
	}
}

// colour gives random values to as many bytes as it can without changing what the run covers, so
// that an operand is found at one place and not at every zero.
func (s *Search) colour(input []byte, limits trace.Limits, cost uint64) ([]byte, error) {
	type stretch struct{ from, to int }
	coloured, noise := slices.Clone(input), slices.Clone(input)
	s.randomise(noise)
	stretches := []stretch{{}} // changing nothing gives the coverage to keep
	for at, size := 0, len(input)/8+1; at < len(input); at += size {
		stretches = append(stretches, stretch{at, min(at+size, len(input))})
	}
	var original uint64
	left := int(min(uint64(mutate.T("colour", colouringRuns)), 16+hintCost/cost))
	for len(stretches) > 0 && left > 0 {
		stretches = stretches[:min(len(stretches), left)]
		left -= len(stretches)
		s.mutants.reset()
		for _, each := range stretches {
			s.mutants.buffer = append(s.mutants.buffer, coloured...)
			copy(s.mutants.buffer[len(s.mutants.buffer)-len(input)+each.from:], noise[each.from:each.to])
			s.mutants.end()
		}
		var halves []stretch
		b := trace.Batch{Inputs: s.mutants.list(), Limits: limits, Mode: trace.Screen, AllHits: true,
			Watch: s.watch(false), Analysis: nameHints}
		err := s.engine.Run(&b, func(i int, r *trace.Result) bool {
			switch each, sum := stretches[i], fingerprint(r); {
			case each.to == 0:
				original = sum
			case sum == original:
				copy(coloured[each.from:], noise[each.from:each.to])
			case each.to-each.from > 1:
				middle := (each.from + each.to) / 2
				halves = append(halves, stretch{each.from, middle}, stretch{middle, each.to})
			}
			return true
		})
		if stretches = halves; err != nil {
			return nil, err
		}
	}
	return coloured, nil
}

func fingerprint(r *trace.Result) (sum uint64) {
	for _, hit := range r.Hits {
		sum = (sum + uint64(hit.Slot)<<8 + uint64(hit.Class)) * 0x9e3779b97f4a7c15
	}
	return sum
}

// applyEdits makes mutants of the edits for uncovered outcomes, and of a sample of the others.
func (s *Search) applyEdits(input []byte, edits []hints.Edit, sample int) {
	tried := map[uint64]bool{}
	for i := range edits {
		e := &edits[i]
		site := &s.program.Sites[e.Record.Site]
		if e.Sure && e.Word && !site.Pointers {
			s.byteMutator.LearnWord(e.With)
		}
		open := !s.engine.Coverage.Passed(site.Slot(e.Record.Context, !e.Record.Direction))
		if site.Pointers || s.mutants.risky() || !open && s.random.Below(len(edits)) > sample {
			continue
		}
		if key := e.Key(); !tried[key] {
			tried[key] = true
			s.mutants.buffer = e.Apply(s.mutants.buffer, input)
			s.mutants.end()
		}
	}
}

// rankedQueue holds entries that wait for a stage: those of the least rank first, and of those the
// newest.
type rankedQueue [4][]*entry

// maxWaiting bounds each rank; the oldest give way.
const maxWaiting = 4096

func (q *rankedQueue) add(e *entry, rank uint8) {
	list := &q[rank]
	if len(*list) == maxWaiting {
		*list = slices.Delete(*list, 0, maxWaiting/2)
	}
	*list = append(*list, e)
}

func (q *rankedQueue) take() *entry {
	for rank := range q {
		for list := &q[rank]; len(*list) > 0; {
			e := (*list)[len(*list)-1]
			if *list = (*list)[:len(*list)-1]; e.holders > 0 {
				return e
			}
		}
	}
	return nil
}
