package triage

import (
	"regexp"
	"slices"
	"strconv"

	"fizz/server/target/program"
	"fizz/server/target/symbols"
)

// What code that was built without fizz does is not known. Of its calls that end a run, this many
// count: a helper's helper, the helper, and the function that found the fault.
const maxUnknownCalls = 3

// culprit is the call that a bug belongs to.
type culprit struct {
	// index is its place on the stack, or -1.
	index int
	// way says how the call came to end the run, where one call can do so for several reasons.
	way []identity
}

// findCulprit returns the innermost call in the program. If the program ended the run on purpose,
// it is the one that decided to, and not a function that only does the reporting.
func findCulprit(p *program.Program, calls stack, deliberate bool) culprit {
	c := culprit{index: slices.IndexFunc(calls, func(f symbols.Frame) bool { return !isForeign(f) })}
	if c.index < 0 || !deliberate {
		return c
	}
	seen := slices.IndexFunc(calls, func(f symbols.Frame) bool { return !isForeign(f) && definitionOf(p, f) != nil })
	for i := c.index; i < len(calls) && i != seen; i++ {
		if !isForeign(calls[i]) && checksValue(p, calls[i]) {
			return culprit{i, unknownWay(p, calls[:i])}
		}
	}
	if seen < 0 {
		c.way = unknownWay(p, calls[c.index+1:])
		return c
	}
	callee := calleeDecides
	if seen > c.index {
		callee = calleeChecks
	}
	return passReporters(p, calls, culprit{seen, unknownWay(p, calls[:seen])}, callee)
}

// passReporters moves the blame outwards for as long as it lies with a function that only reports.
func passReporters(p *program.Program, calls stack, c culprit, callee calleeRole) culprit {
	outermostReporter := ""
	for {
		at := calls[c.index]
		report, number, found := reportAt(p, at)
		caller := slices.IndexFunc(calls[c.index+1:], func(f symbols.Frame) bool { return !isForeign(f) })
		passesOn := report.Ends || callee == calleeEnds || callee == calleeChecks && report.Forwards
		if !found || !passesOn || caller < 0 {
			break
		}
		if report.Chosen || report.OnArgument {
			c.way = append(c.way, identity{id: strconv.Itoa(number)})
		}
		switch {
		case caller > 0: // a library called it, as it does a handler
			callee = calleeDecides
		case report.OnArgument || callee == calleeChecks && !report.Ends:
			callee = calleeChecks
		default:
			callee = calleeEnds
		}
		c.index, outermostReporter = c.index+1+caller, plainName(at.Function)
	}
	if outermostReporter != "" { // a call through a pointer can lead to several
		c.way = append(c.way, identity{id: outermostReporter})
	}
	return c
}

// calleeRole is what the function that a frame has called did to end the run.
type calleeRole int

const (
	calleeDecides calleeRole = iota // it found the fault, or may have
	calleeChecks                    // it ended the run because an argument said so
	calleeEnds                      // it would have ended the run in any case
)

// A helper tests its argument for zero, if at all.
var comparisonWithValue = regexp.MustCompile(`(==|!=|<|>|<=|>=) ([1-9']|0[xX]0*[1-9a-fA-F])`)

// checksValue reports whether the source shows that a call is the result of a real check.
func checksValue(p *program.Program, at symbols.Frame) bool {
	text := p.Text(at.Path)
	if text == nil {
		return false
	}
	place, _ := text.Place(at.Line, at.Column)
	return comparisonWithValue.MatchString(place.Line + "\n" + place.Guards)
}

// unknownWay identifies the innermost of the calls that are not foreign.
func unknownWay(p *program.Program, calls stack) (way []identity) {
	for _, f := range calls {
		if !isForeign(f) && len(way) < maxUnknownCalls {
			way = append(way, identify(p, "", f, nil))
		}
	}
	return way
}

// reportAt returns what the pass says of a frame's call, and its number among the function's like ones.
func reportAt(p *program.Program, at symbols.Frame) (report program.Report, number int, found bool) {
	// A destructor has several definitions.
	for _, f := range definitionsOf(p, at) {
		numbers := map[bool]int{}
		for _, r := range f.Reports {
			if r.Line == at.Line && r.Column == at.Column {
				return r, numbers[r.Ends], true
			}
			numbers[r.Ends]++
		}
	}
	return report, 0, false
}

// definitionOf returns the function that a frame is in, or nil if it was built without fizz.
func definitionOf(p *program.Program, at symbols.Frame) *program.Function {
	definitions := definitionsOf(p, at)
	if len(definitions) == 0 {
		return nil
	}
	return definitions[0]
}

func definitionsOf(p *program.Program, at symbols.Frame) []*program.Function {
	if at.Line == 0 {
		return nil
	}
	name := plainName(at.Function)
	named := func(f *program.Function) bool { return plainName(f.Name) == name }
	inFile := func(f *program.Function) bool { return f.Path == at.Path }
	around := p.FunctionsAt(at.Path, at.Line)
	switch {
	case slices.ContainsFunc(around, inFile):
		around = only(around, inFile)
		if !slices.ContainsFunc(around, named) {
			return around // the symbol is an alias
		}
		return only(around, named)
	case !at.Clang:
		return nil
	case slices.ContainsFunc(around, named): // the debug information spells the folder another way
		return only(around, named)
	default: // the line is from another file, as an action of a grammar is
		return only(p.Functions, func(f *program.Function) bool { return f.Name == name })
	}
}

func only[T any](all []T, wanted func(T) bool) (kept []T) {
	for _, each := range all {
		if wanted(each) {
			kept = append(kept, each)
		}
	}
	return kept
}
