package explore

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"fizz/server/target/symbols"
	"fizz/server/unit/driver"
	"fizz/server/unit/plan"
)

// mostFaults bounds the faults of one function that are made simple and judged.
const mostFaults = 32

// mostComparisons bounds the runs of one fault that are weighed against its best. That takes as long as a run.
const mostComparisons = 2000

// fault is the best test so far that faults at one instruction.
type fault struct {
	test *plan.Value
	harm plan.Harm
	code uint64
	// tight names the buffer that it overran, if fizz does not know how large that has to be.
	tight string
	// empty names a struct without whose zeros it does not fault.
	empty           string
	liberties, cost int
	// runs counts those that have met it.
	runs int
}

// Finding is a fault that no precondition explains.
type Finding struct {
	Test  *plan.Value
	Harm  plan.Harm
	Place symbols.Frame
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
	return f
}

// noteStop takes in a run that has not passed.
func (s *Search) noteStop(test *plan.Value, o *driver.Outcome) {
	for i, r := range o.Records {
		state := s.at(outcomeGoal(r.Site, r.Direction))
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

// Judge tells the faults that the search has met into what a caller must see to, and findings.
func (s *Search) Judge() (preconditions []string, findings []Finding, err error) {
	f := s.Function
	for _, param := range f.Call.Members {
		if param.NonNull && !param.Type.IsNumber() {
			preconditions = append(preconditions, param.Name+" is not NULL")
		}
	}
	for _, guard := range f.Guards {
		preconditions = append(preconditions, guard.Holds)
	}
	preconditions = append(preconditions, f.Assumed...)
	for _, name := range s.enlarged {
		preconditions = append(preconditions, name+" is large enough")
	}
	slices.SortStableFunc(s.faults, func(a, b *fault) int { return a.liberties - b.liberties })
	for _, each := range s.faults[:min(len(s.faults), mostFaults)] {
		place := s.Runner.Place(each.code)
		owner := s.Runner.Plan.Function(place.Function)
		if owner == nil {
			continue // a stub has met an argument that is not what its type suggests
		}
		if each, err = s.simplifyFault(each); err != nil {
			return nil, nil, err
		}
		if precondition := s.excuse(each, owner, place); precondition == "" {
			findings = append(findings, Finding{each.test, each.harm, place})
		} else if !slices.Contains(preconditions, precondition) {
			preconditions = append(preconditions, precondition)
		}
	}
	return preconditions, findings, nil
}

func (s *Search) simplifyFault(f *fault) (*fault, error) {
	var simple *fault
	holds := s.judgeBy(func(test *plan.Value, o *driver.Outcome) bool {
		if o.Ending != driver.Faulted || !o.Began || o.Code != f.code || o.Harm != f.harm {
			return false
		}
		simple = newFault(test, o)
		return simple.liberties <= f.liberties && (simple.tight == "" || f.tight != "")
	})
	test, err := edit(f.test, func(test *plan.Value) []plan.Edit { return plan.Cuts(test, true) }, holds)
	// Rounding is only worth its runs if it may end in a finding.
	if err == nil && len(plan.Liberties(test, f.harm)) <= 1 {
		f = &fault{harm: f.harm, code: f.code, tight: f.tight, liberties: len(plan.Liberties(test, f.harm)) + int(bit(f.tight != ""))}
		test, err = simplify(test, true, holds)
	}
	if err != nil {
		return nil, err
	}
	simple = &fault{test: test, harm: f.harm, tight: f.tight}
	filled, name := plan.Filled(test)
	return simple, s.Runner.Run([]*plan.Value{test, filled}, func(i int, o *driver.Outcome) bool {
		isState := func(v *plan.Value) bool {
			return v.Name == name && v.Kind == plan.Buffer && (v.Writable() || v.Elem.Invariant)
		}
		if i == 0 {
			simple.tight = newFault(test, o).tight
		} else if o.Code != f.code && f.harm == plan.Division && slices.ContainsFunc(test.Tested().Parts, isState) {
			simple.empty = name
		}
		return true
	})
}

var word = regexp.MustCompile(`\w+`)

// excuse returns the precondition that a fault breaks, or "".
func (s *Search) excuse(each *fault, owner *plan.Function, place symbols.Frame) string {
	f := s.Function
	allowed := func(name string) bool { return slices.Contains(f.Allowed, name) }
	for _, guard := range owner.Guards {
		isDenied := slices.ContainsFunc(word.FindAllString(guard.Holds, -1), allowed)
		if place.Line < guard.First || place.Line > guard.Last || isDenied {
			continue
		}
		if owner == f {
			return guard.Holds
		}
		return fmt.Sprintf("%s, in %s", guard.Holds, owner.Name)
	}
	liberties := plan.Liberties(each.test, each.harm)
	switch {
	case len(liberties) > 0:
		return liberties[0].Precondition
	case each.empty != "" && !allowed(each.empty):
		return each.empty + " is in a valid state"
	case each.tight != "" && !allowed(each.tight):
		return each.tight + " is large enough"
	case f.Static && (len(f.Callers) > 0 || f.AddressTaken) && len(f.Allowed) == 0:
		return fmt.Sprintf("its callers in this file avoid %s", each.harm)
	case each.harm == plan.OtherHarm && len(s.found) == 0:
		return "the memory that it uses is there" // as at a board's fixed addresses
	default:
		return ""
	}
}
