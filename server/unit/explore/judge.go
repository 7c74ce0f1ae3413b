package explore

import (
	"fmt"
	"regexp"
	"slices"

	"fizz/server/target/symbols"
	"fizz/server/unit/driver"
	"fizz/server/unit/plan"
)

// mostFaults bounds the faults of one function that are made simple and judged.
const mostFaults = 32

// Finding is a fault that no precondition explains.
type Finding struct {
	Test  *plan.Value
	Harm  plan.Harm
	Place symbols.Frame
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
		if owner.NoReturn && each.harm == plan.Assertion {
			continue // the code ends the program on purpose, as with exit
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

// simplifyFault takes from a fault's test all that the fault does not need.
func (s *Search) simplifyFault(f *fault) (*fault, error) {
	most := f.liberties
	holds := s.judgeBy(func(test *plan.Value, o *driver.Outcome) bool {
		if o.Ending != driver.Faulted || !o.Began || o.Code != f.code || o.Harm != f.harm {
			return false
		}
		changed := newFault(test, o)
		return changed.liberties <= most && (changed.tight == "" || f.tight != "")
	})
	test, err := edit(f.test, func(test *plan.Value) []plan.Edit { return plan.Cuts(test, true) }, holds)
	if err != nil {
		return nil, err
	}
	// Rounding is only worth its runs if it may end in a finding.
	if left := len(plan.Liberties(test, f.harm)); left <= 1 && f.filledBy == "" {
		most = left + int(bit(f.tight != ""))
		if test, err = simplify(test, true, holds); err != nil {
			return nil, err
		}
	}
	filled, name := plan.Filled(test)
	isState := func(v *plan.Value) bool {
		return v.Name == name && v.Kind == plan.Buffer && (v.Writable() || v.Elem.Invariant)
	}
	simple := f
	err = s.Runner.Run([]*plan.Value{test, filled}, func(i int, o *driver.Outcome) bool {
		if i == 0 && o.Code == f.code {
			simple = newFault(test, o)
		} else if o.Code != f.code && f.harm == plan.Division && slices.ContainsFunc(test.Tested().Parts, isState) {
			simple.empty = name
		}
		return true
	})
	return simple, err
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
	case each.filledBy != "":
		return "what it frees is not from " + each.filledBy
	case each.empty != "" && !allowed(each.empty):
		return each.empty + " is in a valid state"
	case each.tight != "" && !allowed(each.tight):
		return each.tight + " is large enough"
	case f.Static && (len(f.Callers) > 0 || f.AddressTaken) && len(f.Allowed) == 0:
		return fmt.Sprintf("its callers in this file avoid %s", each.harm)
	case each.harm >= plan.OtherHarm && len(s.found) == 0:
		return "the memory that it uses is there"
	default:
		return ""
	}
}
