// Package failing searches over which allocations fail. It takes turns with a plain search, whose
// kept inputs it starts from. It has its own processes and its own coverage, so that the plain search
// goes as it would alone. docs/algorithm.md describes it.
package failing

import (
	"bytes"
	"cmp"
	"slices"

	"fizz/server/search/auto"
	"fizz/server/search/coverage"
	"fizz/server/search/engine"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

const (
	analysis = "allocations"
	// A turn spends leastTurnCost steps on one kind of work, about a millisecond, and stepsPerSlot more for
	// each slot of the program. That is many times the cost of the whole guide, which each turn begins with.
	leastTurnCost, stepsPerSlot = 500_000, 40
	// Of the plain search's memory, one part in memoryShare is spent again on the work that waits. A guess.
	memoryShare = 4
	// A program without branches keeps no input, so the search also starts from one of this size.
	plainSize = 16
)

// Options configure a search.
type Options struct {
	// Plain are the options of the plain search.
	Plain auto.Options
	// Judge gives each run a new process, and Quick is of the plain search's kind.
	Judge, Quick engine.Executor
	// Job is this search's index among Jobs, which divide the places between them.
	Job, Jobs int
	// Offer hears of every novel run. Fails hears of each place, when it is first made to fail.
	Offer func(*trace.Result, *coverage.Gain) error
	Fails func(place uint32)
}

// subject is a run to start from.
type subject struct {
	input    []byte
	failures trace.Failures
	steps    uint64
}

// Search is the state of one search. It is for the plain search's goroutine.
type Search struct {
	options Options
	program *program.Program
	plain   *engine.Engine
	// coverage has all that the plain search's has, and what failures have added.
	coverage     *coverage.Map
	judge, quick *engine.Engine

	// unlisted are the runs whose allocations are not known yet. Those that passed a new slot are urgent.
	urgent, unlisted queue[*subject]
	// The failures that are yet to be tried: the first at a new place, later ones than any input has
	// had at their place, and those that only other inputs have had.
	firsts, deeper, again queue[*series]
	// handlers are the runs in which a failure has led to a new slot.
	handlers queue[*handler]
	// deepest has for each place the highest count that has been planned.
	deepest map[uint32]uint32

	// bytes is the memory that all the queues take.
	bytes int64
	kinds []*kind
}

// kind is one kind of work, and what it has cost.
type kind struct {
	turn  func() (worked bool, err error)
	spent uint64
}

// New returns a search that hears of all that the plain engine finds from now on.
func New(plain *engine.Engine, p *program.Program, o Options) *Search {
	s := &Search{options: o, program: p, plain: plain, coverage: coverage.New(p, false), deepest: map[uint32]uint32{}}
	s.judge, s.quick = plain.Beside(o.Judge, s.coverage), plain.Beside(o.Quick, s.coverage)
	s.kinds = []*kind{
		{turn: s.list},
		{turn: func() (bool, error) { return s.sweep(&s.firsts, s.judge) }},
		{turn: func() (bool, error) { return s.sweep(&s.deeper, s.quick) }},
		{turn: func() (bool, error) { return s.sweep(&s.again, s.quick) }},
		{turn: s.explore},
	}
	plain.Observe(s.observePlain)
	s.judge.Observe(s.observeFailing)
	s.quick.Observe(s.observeFailing)
	s.add(&s.urgent, &subject{})
	if !o.Plain.OwnMutatorOnly {
		s.add(&s.urgent, &subject{input: bytes.Repeat([]byte{'1'}, plainSize)})
	}
	return s
}

// Turn implements auto.Guest. It does the kind of work that has cost least, so that none has to wait
// for another's end.
func (s *Search) Turn() (worked bool, err error) {
	slices.SortStableFunc(s.kinds, func(a, b *kind) int { return cmp.Compare(a.spent, b.spent) })
	for i, k := range s.kinds {
		s.coverage.Invalidate() // several targets share it
		before := s.plain.Cost()
		worked, err = k.turn()
		if worked || err != nil {
			for _, idle := range s.kinds[:i] {
				idle.spent = k.spent // it must not save up turns
			}
			k.spent += s.plain.Cost() - before
			break
		}
	}
	return worked, err
}

func (s *Search) turnCost() uint64 { return uint64(leastTurnCost + stepsPerSlot*s.program.Slots()) }

// Finish does all the work that has an end. It is for a program that reads no input.
func (s *Search) Finish() error {
	for {
		s.handlers = nil
		worked, err := s.Turn()
		if !worked || err != nil {
			return err
		}
	}
}

func (s *Search) observePlain(_ string, r *trace.Result, gain *coverage.Gain) error {
	s.coverage.Add(r)
	switch {
	case isTooCostly(r):
	case gain.Has(coverage.Slots):
		s.add(&s.urgent, newSubject(r))
	case gain.Covers():
		s.add(&s.unlisted, newSubject(r))
	}
	return nil
}

// observeFailing follows up a failure that has led to new code: with a second failure, and with other inputs.
func (s *Search) observeFailing(_ string, r *trace.Result, gain *coverage.Gain) error {
	if len(r.Failed) > 0 && gain.Has(coverage.Slots) && isHandled(r) && s.hasRoom() {
		from := newSubject(r)
		s.bytes += int64(len(from.input))
		s.handlers.push(&handler{subject: from})
		if len(r.Failed) < trace.MaxFailures && !r.Failed[len(r.Failed)-1].Lasting {
			s.add(&s.unlisted, from)
		}
	}
	return s.options.Offer(r, gain)
}

// isHandled reports whether a run has come to its end. Behind a crash there is little more to find.
func isHandled(r *trace.Result) bool {
	return r.Ending == trace.Normal || r.Limit == trace.PaddingLimit
}

func isTooCostly(r *trace.Result) bool {
	return r.Ending == trace.Timeout || r.Ending == trace.OutOfMemory || r.Limit == trace.StepLimit || r.Lost
}

func newSubject(r *trace.Result) *subject {
	return &subject{input: slices.Clone(r.Input), failures: r.Failures(), steps: r.Steps}
}

func (s *Search) hasRoom() bool { return s.bytes < s.options.Plain.MaxMemory/memoryShare }

// add queues a run to be listed. Without room, only an urgent one is.
func (s *Search) add(to *queue[*subject], from *subject) {
	if s.hasRoom() || to == &s.urgent {
		s.bytes += int64(len(from.input))
		to.push(from)
	}
}

// queue is first in, first out.
type queue[T any] []T

func (q *queue[T]) push(item T) { *q = append(*q, item) }

func (q *queue[T]) pop() T {
	var none T
	item := (*q)[0]
	(*q)[0] = none
	*q = (*q)[1:]
	return item
}
