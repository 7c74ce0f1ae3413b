package reach

import (
	"slices"

	"fizz/server/results/output"
)

// uncountedEntries begins a search at the functions that run before the first input.
func (a *Analysis) uncountedEntries() *search {
	found := newSearch(len(a.ledger.Steps))
	for _, f := range a.ledger.Functions {
		if f.Starts == output.StartsUncounted {
			found.add(f.Entry)
		}
	}
	return found
}

// findUncounted finds start-up's own code, and returns the part that surely runs.
//
// Past a branch it does not follow a call into a function that inputs have run too. What inputs
// missed there is worth explaining, whether or not start-up ran it.
func (a *Analysis) findUncounted() (surely []int) {
	l := a.ledger
	found := a.uncountedEntries()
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

// findOpenToStartUp finds all the code that start-up has any way to.
func (a *Analysis) findOpenToStartUp() {
	found, targets := a.uncountedEntries(), a.pointerTargets()
	for s := range found.pending {
		step := &a.ledger.Steps[s]
		found.add(slices.Concat(step.Next, step.Targets, step.Unwatched)...)
		for _, f := range slices.Concat(step.Callees, step.Takes, targets.take(step.Pointer)) {
			found.add(a.entry(f))
		}
	}
	a.openToStartUp = found.has
}
