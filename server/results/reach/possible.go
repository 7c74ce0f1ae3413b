package reach

import (
	"slices"

	"fizz/server/results/output"
)

// findUncounted finds the code that may run before the first input, and returns the part that surely does.
//
// Past a branch it does not follow a call into a function that inputs have run too. Nearly all the
// program would otherwise be in doubt.
func (a *Analysis) findUncounted() (surely []int) {
	l := a.ledger
	found := newSearch(len(l.Steps))
	for _, f := range l.Functions {
		if f.Starts == output.StartsUncounted {
			found.add(f.Entry)
		}
	}
	for s := range found.pending {
		found.add(l.Steps[s].Next...)
		if callees := l.Steps[s].Callees; len(callees) == 1 {
			found.add(a.entry(callees[0]))
		}
	}
	surely, found.next = slices.Clone(found.queue), 0

	inputsRan := make([]bool, len(l.Functions))
	for s := range l.Steps {
		if site := a.site(s); site != nil && site.Reached() {
			inputsRan[a.owners[s]] = true
		}
	}
	for s := range found.pending {
		found.add(l.Steps[s].Next...)
		found.add(l.Steps[s].Targets...)
		for _, callee := range l.Steps[s].Callees {
			if !inputsRan[callee] {
				found.add(a.entry(callee))
			}
		}
	}
	a.uncounted = found.has
	return surely
}

// possibility finds the steps that runs may have come to.
type possibility struct {
	*Analysis
	found *search
}

func (a *Analysis) findPossible(crashes []Crash) {
	l := a.ledger
	p := possibility{a, newSearch(len(l.Steps))}
	a.mayEnter, a.mayPass = p.found.has, make([]bool, len(l.Steps))
	a.mayReturn, a.available = make([]bool, len(l.Functions)), make([]bool, len(l.Functions))
	for number, f := range l.Functions {
		if f.Starts == output.StartsEachRun {
			p.found.add(f.Entry)
		}
		if f.Stored {
			p.takeAddresses(number)
		}
	}
	for _, crash := range crashes {
		for _, f := range crash.Functions {
			p.found.add(a.entry(f))
		}
	}
	for s := range l.Steps {
		if site := a.site(s); site != nil && site.Reached() {
			p.found.add(s, a.entry(a.owners[s]))
		}
		if a.uncounted[s] {
			p.takeAddresses(l.Steps[s].Takes...)
		}
	}
	for s := range p.found.pending {
		p.enter(s)
	}
}

// takeAddresses allows for a call through a pointer, which code outside the program may make too.
func (p possibility) takeAddresses(functions ...int) {
	for _, f := range functions {
		p.available[f] = true
		p.allow(p.entry(f))
	}
}

// allow adds a step that runs need not have come to, unless a site shows that they did not.
func (p possibility) allow(step int) {
	if !p.refuted[step] {
		p.found.add(step)
	}
}

func (p possibility) enter(s int) {
	step := &p.ledger.Steps[s]
	p.takeAddresses(step.Takes...)
	goesOn := len(step.Callees) == 0 && !p.isStuck(s)
	for _, callee := range step.Callees {
		if len(step.Callees) == 1 {
			p.found.add(p.entry(callee))
		} else {
			p.allow(p.entry(callee))
		}
		goesOn = goesOn || p.mayReturn[callee]
	}
	if goesOn {
		p.pass(s)
	}
}

func (p possibility) pass(s int) {
	if p.mayPass[s] {
		return
	}
	p.mayPass[s] = true
	step, owner := &p.ledger.Steps[s], p.owners[s]
	p.found.add(step.Next...)
	p.found.add(p.coveredTargets(s)...)
	for _, next := range step.Unwatched {
		p.allow(next)
	}
	if !step.Returns || p.mayReturn[owner] {
		return
	}
	p.mayReturn[owner] = true
	for _, call := range p.callers[owner] {
		if p.mayEnter[call] {
			p.pass(call)
		}
	}
}
