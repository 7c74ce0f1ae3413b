package reach

import "fizz/server/results/output"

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

// pointerTargets has, by type, the available functions that no call through a pointer has led to yet.
type pointerTargets map[string][]int

func (a *Analysis) pointerTargets() pointerTargets {
	targets := pointerTargets{}
	for number, f := range a.ledger.Functions {
		if a.available[number] {
			targets[f.Type] = append(targets[f.Type], number)
		}
	}
	return targets
}

// take returns the functions that a pointer may lead to, but only to the first call of its type.
func (t pointerTargets) take(pointer string) []int {
	functions := t[pointer]
	delete(t, pointer)
	return functions
}
