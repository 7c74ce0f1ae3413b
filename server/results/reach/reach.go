// Package reach tells from a ledger which code ran, and why the rest did not.
//
// Runs report only the outcomes of sites. All else follows from those and from the program's steps:
// what must have run, what cannot have, and the little in between.
package reach

import (
	"slices"

	"fizz/server/results/output"
)

// State says whether runs came to some code. Of two states for one line, the greater holds.
type State uint8

// Code is Unknown if the program may have led runs to it, with no site to show it. Never says only that
// it led no input there: start-up is not watched, nor is a call from code that was built without fizz.
const (
	Never State = iota
	Unknown
	Ran
)

// Crash is where a finding's run ended.
type Crash struct {
	// Functions are those on its stack.
	Functions []int
	// Source, from 1, and Line are the place of the fault.
	Source, Line int
	// Calls are the places of the calls on its stack, none of which returned.
	Calls []Place
}

// Place is a line of a source, which counts from 1.
type Place struct{ Source, Line int }

// Analysis is what is known of each step of a ledger.
type Analysis struct {
	ledger *output.Ledger
	// owners has each step's function, and callers each function's calls by name.
	owners  []int
	callers [][]int

	// refuted has the steps that always lead to a site which no run reached.
	refuted []bool
	// mayEnter and mayPass say that runs may have come to a step, and to its end. mayReturn is by function.
	mayEnter, mayPass, mayReturn []bool
	// entered and passed say that they surely have.
	entered, passed []bool
	// uncounted has the steps of start-up's own code, and openToStartUp all that it has a way to.
	uncounted, openToStartUp []bool
	// crashes has, for a step, how many of its lines a run passed before it crashed on the next.
	crashes map[int]int
	// available has the functions whose address a run may have had.
	available []bool

	reasons []Reason
	// marks has the number of the latest walk that came to each step.
	marks []int32
	walks int32
}

// Analyse looks at a ledger, which must not change afterwards.
func Analyse(l *output.Ledger, crashes []Crash) *Analysis {
	n := len(l.Steps)
	a := &Analysis{ledger: l, owners: make([]int, n), callers: make([][]int, len(l.Functions)), marks: make([]int32, n)}
	owner := 0
	for s := range l.Steps {
		if owner+1 < len(l.Functions) && l.Functions[owner+1].Entry == s {
			owner++
		}
		a.owners[s] = owner
		for _, callee := range l.Steps[s].Callees {
			a.callers[callee] = append(a.callers[callee], s)
		}
	}
	before := a.predecessors()
	a.refuted = a.leadingToUnreachedSites(before, func(int) bool { return true })
	uncountedRan := a.findUncounted()
	a.findPossible(crashes)
	a.findOpenToStartUp()
	a.findCertain(before, crashes)
	for _, s := range uncountedRan {
		a.entered[s], a.passed[s] = true, true
	}
	a.findReasons()
	return a
}

// TakeCertainty takes what surely ran from another analysis of the same steps. Where targets share their
// sites, one target's runs would otherwise vouch for the code around those sites in another.
func (a *Analysis) TakeCertainty(other *Analysis) { a.entered, a.passed = other.entered, other.passed }

// Owner returns the function that a step is in.
func (a *Analysis) Owner(step int) int { return a.owners[step] }

// SourceOf returns the source, from 1, that has a step's lines.
func (a *Analysis) SourceOf(step int) int {
	if own := a.ledger.Steps[step].Source; own > 0 {
		return own
	}
	return a.ledger.Functions[a.owners[step]].Source
}

// State says whether runs came to a step.
func (a *Analysis) State(step int) State {
	switch {
	case a.entered[step]:
		return Ran
	case a.mayEnter[step] || a.uncounted[step]:
		return Unknown
	default:
		return Never
	}
}

// LineState says whether runs came to one of a step's lines, given by its index there.
func (a *Analysis) LineState(step, index int) State {
	state := a.State(step)
	if state != Ran || a.passed[step] {
		return state
	}
	last, crashed := a.crashes[step]
	endedInIt := crashed || a.isStuck(step)
	if endedInIt && index > last {
		return Unknown
	}
	return Ran
}

// Uncounted reports whether a step is start-up's own. No site is counted before the first input.
func (a *Analysis) Uncounted(step int) bool { return a.uncounted[step] }

// OpenToStartUp reports whether start-up has any way to a step, also through code that inputs run.
func (a *Analysis) OpenToStartUp(step int) bool { return a.openToStartUp[step] }

func (a *Analysis) entry(function int) int { return a.ledger.Functions[function].Entry }

// site returns nil for a step that has none.
func (a *Analysis) site(step int) *output.LedgerSite {
	if number := a.ledger.Steps[step].Site; number > 0 {
		return &a.ledger.Sites[number-1]
	}
	return nil
}

// isStuck reports whether a step ends at a site that no run reached.
func (a *Analysis) isStuck(step int) bool {
	site := a.site(step)
	return site != nil && !site.Reached()
}

// coveredTargets returns where the covered outcomes of a step's branch lead.
func (a *Analysis) coveredTargets(step int) (targets []int) {
	for side, target := range a.ledger.Steps[step].Targets {
		if a.site(step).Outcomes[side].Covered {
			targets = append(targets, target)
		}
	}
	return targets
}

// predecessors lists for each step those that lead to it within its function.
func (a *Analysis) predecessors() [][]int {
	before := make([][]int, len(a.ledger.Steps))
	for s := range a.ledger.Steps {
		step := &a.ledger.Steps[s]
		for _, list := range [][]int{step.Next, step.Targets, step.Unwatched} {
			for _, next := range list {
				before[next] = append(before[next], s)
			}
		}
	}
	return before
}

// leadingToUnreachedSites finds, among some steps, those from which a run that goes on must come to
// a site that no run reached.
func (a *Analysis) leadingToUnreachedSites(before [][]int, among func(step int) bool) []bool {
	found := newSearch(len(a.ledger.Steps))
	add := func(s int) {
		if among(s) {
			found.add(s)
		}
	}
	for s := range a.ledger.Steps {
		if a.isStuck(s) {
			add(s)
		}
	}
	for s := range found.pending {
		for _, earlier := range before[s] {
			if slices.Contains(a.ledger.Steps[earlier].Next, s) {
				add(earlier)
			}
		}
		if s != a.entry(a.owners[s]) {
			continue
		}
		for _, call := range a.callers[a.owners[s]] {
			if len(a.ledger.Steps[call].Callees) == 1 {
				add(call)
			}
		}
	}
	return found.has
}

// search is a set of steps that hands out each new member once, in the order of their arrival.
type search struct {
	has   []bool
	queue []int
	next  int
}

func newSearch(steps int) *search { return &search{has: make([]bool, steps)} }

func (q *search) add(steps ...int) {
	for _, s := range steps {
		if !q.has[s] {
			q.has[s] = true
			q.queue = append(q.queue, s)
		}
	}
}

// pending yields the members that have not been handed out, also those that are added meanwhile.
func (q *search) pending(yield func(int) bool) {
	for q.next < len(q.queue) {
		q.next++
		if !yield(q.queue[q.next-1]) {
			return
		}
	}
}
