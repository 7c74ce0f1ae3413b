package explore

import (
	"cmp"
	"slices"

	"fizz/server/unit/driver"
	"fizz/server/unit/plan"
)

// mostComparisons bounds the runs of one fault that are weighed against its best. That takes as long as a run.
const mostComparisons = 2000

// fault is the best test so far that faults at one instruction.
type fault struct {
	test *plan.Value
	harm plan.Harm
	code uint64
	// tight names the buffer that it overran, if fizz does not know how large that has to be.
	tight string
	// filledBy names the function that set up, on the stack, a struct that the code frees.
	filledBy string
	// empty names a struct without whose zeros it does not fault.
	empty           string
	liberties, cost int
	// runs counts those that have met it.
	runs int
}

// tightBuffer returns the buffer that a run overran, unless its size was the code's to know.
func tightBuffer(o *driver.Outcome) *plan.Value {
	b := o.Buffer
	switch {
	case b == nil || b.Kind != plan.Buffer || o.Harm != plan.OutOfBounds && o.Access != driver.Frees:
		return nil
	case o.Access != driver.Frees && (b.Sure || b.Least > 0 || b.Text && !b.Counted && (o.Access == driver.Reads || o.Offset < 0)):
		return nil
	default:
		return b
	}
}

// repair enlarges the buffer that a test overran, or moves to the heap one that the code frees.
func (s *Search) repair(test *plan.Value, o *driver.Outcome) bool {
	buffer := tightBuffer(o)
	switch {
	case buffer == nil || o.Offset < 0:
		return false
	case o.Access == driver.Frees:
		repaired := !buffer.Heap && o.Offset == 0
		buffer.Heap = true
		return repaired
	case !buffer.Grow(o.Offset + 1):
		return false
	}
	test.Walk(func(parent *plan.Value) {
		for _, part := range parent.Parts {
			if part != nil && part.Kind == plan.Length && parent.Parts[part.Mate] == buffer {
				part.Loose = true // or it would grow too
			}
		}
	})
	if o.Began && slices.Contains(test.Tested().Parts, buffer) && !slices.Contains(s.enlarged, buffer.Name) {
		s.enlarged = append(s.enlarged, buffer.Name)
	}
	return true
}

func newFault(test *plan.Value, o *driver.Outcome) *fault {
	f := &fault{test: test, harm: o.Harm, code: o.Code, liberties: len(plan.Liberties(test, o.Harm)), cost: test.Cost()}
	if buffer := tightBuffer(o); buffer != nil && (o.Access != driver.Frees || o.Offset != 0 || !buffer.Heap) {
		f.tight = buffer.Name
		f.liberties++
	}
	if o.Buffer != nil && o.Buffer.Kind == plan.Call && o.Access == driver.Frees {
		f.filledBy = o.Buffer.Name
		f.liberties++
	}
	return f
}

// noteStop takes in a run that has not passed.
func (s *Search) noteStop(test *plan.Value, o *driver.Outcome) {
	for i, r := range o.Records {
		state := s.at(outcomeGoal(r.Site, r.Direction))
		isNew := !state.passed && state.stopped == driver.Passed && o.Ending != driver.TooLong
		if isNew && !slices.Contains(s.failing, test) {
			s.failing = append(s.failing, test)
		}
		switch {
		case i == len(o.Records)-1 && (o.Ending == driver.Ended || o.Harm == plan.Assertion):
			state.stopped = driver.Ended
		case state.stopped == driver.Passed && o.Ending == driver.Ended:
			state.stopped = driver.Rejected // another run may still get further
		case state.stopped == driver.Passed:
			state.stopped = o.Ending
		}
	}
	if o.Ending != driver.Faulted || !o.Began {
		return
	}
	at := slices.IndexFunc(s.faults, func(f *fault) bool { return f.code == o.Code && f.harm == o.Harm })
	if at < 0 {
		s.faults = append(s.faults, newFault(test, o))
	} else if old := s.faults[at]; old.runs < mostComparisons {
		old.runs++
		if f := newFault(test, o); cmp.Or(f.liberties-old.liberties, f.cost-old.cost) < 0 {
			f.runs, s.faults[at] = old.runs, f
		}
	}
}
