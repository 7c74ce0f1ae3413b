package failing

import (
	"slices"
	"unsafe"

	"fizz/server/search/engine"
	"fizz/server/target/trace"
)

const (
	// A run with a failure may take stepFactor times the steps of the one without, and spareSteps more.
	// Guesses.
	stepFactor, spareSteps = 2, 200_000
	// A harness may set itself up in a new process, for about as many steps as the keeper allows it.
	setUpSteps = 20_000_000
	// Of the allocations at a place that other inputs have tried, each input tries this many, and the last.
	// A guess.
	repeatedCounts = 8
	// A program that reads typed values gets this many bytes more, if its input is too short.
	listingPadding = 1024
)

// series holds failures that are to be tried one by one, each on top of those of a run.
type series struct {
	*subject
	left []trace.Failure
}

func (s *series) size() int64 {
	return int64(len(s.input)) + int64(len(s.left))*int64(unsafe.Sizeof(trace.Failure{}))
}

func (s *Search) limits(steps uint64, failures trace.Failures) trace.Limits {
	limits := s.options.Plain.Limits
	limits.Steps, limits.Failures = min(limits.Steps, steps), failures
	return limits
}

// list finds out which allocations the waiting runs make. A judge does that, so that those of a
// harness's first call are among them.
func (s *Search) list() (worked bool, err error) {
	for end := s.judge.Cost() + s.turnCost(); s.judge.Cost() < end && err == nil; worked = true {
		waiting := &s.urgent
		if len(*waiting) == 0 {
			waiting = &s.unlisted
		}
		if len(*waiting) == 0 {
			break
		}
		from := waiting.pop()
		s.bytes -= int64(len(from.input))
		b := trace.Exactly(from.input, s.limits(stepFactor*from.steps+setUpSteps, from.failures))
		b.ListsAllocations, b.MaxPadding, b.Analysis = true, listingPadding, analysis
		err = s.judge.Run(b, func(_ int, r *trace.Result) bool {
			if !isTooCostly(r) && len(r.Failed) == from.failures.Len() {
				s.plan(r)
			}
			return true
		})
	}
	return worked, err
}

// plan queues a failure for each of a run's allocations that is worth one.
func (s *Search) plan(r *trace.Result) {
	var failedLast uint32
	if len(r.Failed) > 0 {
		failedLast = r.Failed[len(r.Failed)-1].Number
	}
	totals, counts := map[uint32]uint32{}, map[uint32]uint32{}
	for _, place := range r.Allocations {
		totals[place]++
	}
	var firsts, deeper, again []trace.Failure
	for i, place := range r.Allocations {
		counts[place]++
		f := trace.Failure{Place: place, Count: counts[place]}
		switch {
		case uint32(i) < failedLast:
		case failedLast == 0 && int(place)%s.options.Jobs != s.options.Job: // what follows a failure is its job's
		case s.deepest[place] == 0:
			firsts = append(firsts, f)
			deeper = append(deeper, trace.Failure{Place: place, Count: f.Count, Lasting: true})
			s.deepest[place] = f.Count
		case f.Count > s.deepest[place]:
			deeper = append(deeper, f)
			s.deepest[place] = f.Count
		case f.Count <= repeatedCounts || f.Count == totals[place]:
			again = append(again, f)
		}
	}
	// A run's last allocations are the most its own.
	slices.Reverse(again)
	from := newSubject(r)
	s.queue(&s.firsts, &series{from, firsts})
	s.queue(&s.deeper, &series{from, deeper})
	if s.hasRoom() {
		s.queue(&s.again, &series{from, again})
	}
}

func (s *Search) queue(to *queue[*series], each *series) {
	if len(each.left) > 0 {
		s.bytes += each.size()
		to.push(each)
	}
}

// sweep tries the failures of a queue for one turn. A series that it does not finish goes to the end.
func (s *Search) sweep(waiting *queue[*series], on *engine.Engine) (worked bool, err error) {
	end := on.Cost() + s.turnCost()
	for len(*waiting) > 0 && on.Cost() < end && err == nil {
		each := waiting.pop()
		s.bytes -= each.size()
		for len(each.left) > 0 && on.Cost() < end && err == nil {
			err = s.try(on, each.subject, each.left[0])
			each.left = each.left[1:]
		}
		s.queue(waiting, each)
		worked = true
	}
	return worked, err
}

func (s *Search) try(on *engine.Engine, from *subject, failure trace.Failure) error {
	if on == s.judge {
		s.options.Fails(failure.Place)
	}
	limits := s.limits(stepFactor*from.steps+spareSteps, from.failures.With(failure))
	b := trace.Batch{Inputs: [][]byte{from.input}, Limits: limits, Mode: trace.Screen, MaxPadding: listingPadding, Analysis: analysis}
	return on.Run(&b, nil)
}
