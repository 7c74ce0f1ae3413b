package reach

import (
	"slices"

	"fizz/server/results/output"
)

// certainty finds the steps that runs came to. Like a coverage tool, it takes a call to return,
// unless something shows that it did not.
type certainty struct {
	*Analysis
	found  *search
	before [][]int
	// doubtful has the steps before a site that runs should have come to, but did not. They ended
	// somewhere among these.
	doubtful []bool
}

func (a *Analysis) findCertain(before [][]int, crashes []Crash) {
	l := a.ledger
	c := certainty{Analysis: a, found: newSearch(len(l.Steps)), before: before}
	c.doubtful = a.leadingToUnreachedSites(before, func(s int) bool { return a.mayEnter[s] })
	a.entered, a.passed = c.found.has, make([]bool, len(l.Steps))

	// A run that ended cleanly got past the places at which others crashed.
	if slices.ContainsFunc(l.Tests, func(t output.LedgerTest) bool { return !t.Unclean }) {
		c.follow(func(o *output.LedgerOutcome) bool { return o.Test > 0 && !l.Tests[o.Test-1].Unclean })
	}
	c.placeCrashes(crashes)
	for s := range l.Steps {
		if site := a.site(s); site != nil && site.Reached() {
			c.pass(s)
			c.found.add(a.entry(a.owners[s]))
		}
	}
	c.follow(func(o *output.LedgerOutcome) bool { return o.Covered })
}

func (c certainty) placeCrashes(crashes []Crash) {
	faults, calls := map[Place]bool{}, map[Place]bool{}
	for _, crash := range crashes {
		faults[Place{crash.Source, crash.Line}] = true
		for _, call := range crash.Calls {
			calls[call] = true
		}
		for _, f := range crash.Functions {
			c.found.add(c.entry(f))
		}
	}
	c.crashes = map[int]int{}
	for s := range c.ledger.Steps {
		step := &c.ledger.Steps[s]
		endsInCall := len(step.Callees) > 0 || step.Pointer != ""
		for i, line := range step.Lines {
			place := Place{c.SourceOf(s), line}
			if faults[place] {
				c.crashes[s] = i
				break
			}
			if endsInCall && calls[place] {
				c.crashes[s] = len(step.Lines) - 1
			}
		}
	}
}

// follow adds what follows from the start of a run, and from some of the outcomes.
func (c certainty) follow(counts func(*output.LedgerOutcome) bool) {
	l := c.ledger
	for _, f := range l.Functions {
		if f.Starts == output.StartsEachRun {
			c.assume(f.Entry)
		}
	}
	for s := range l.Steps {
		for side, target := range l.Steps[s].Targets {
			if counts(&c.site(s).Outcomes[side]) {
				c.found.add(target)
			}
		}
	}
	for s := range c.found.pending {
		c.lookBack(s)
		_, crashed := c.crashes[s]
		if callees := l.Steps[s].Callees; len(callees) == 1 {
			c.assume(c.entry(callees[0]))
		}
		if c.mayPass[s] && !crashed {
			c.pass(s)
		}
	}
}

func (c certainty) assume(step int) {
	if !c.doubtful[step] {
		c.found.add(step)
	}
}

func (c certainty) pass(s int) {
	c.found.add(s)
	c.passed[s] = true
	for _, next := range c.ledger.Steps[s].Next {
		c.assume(next)
	}
}

// lookBack adds the step that runs came from, if only one is possible.
func (c certainty) lookBack(s int) {
	owner := c.owners[s]
	if s != c.entry(owner) {
		from, ok := only(c.before[s], func(earlier int) bool { return c.mayLead(earlier, s) })
		if ok {
			c.pass(from)
		}
		return
	}
	if c.available[owner] || c.ledger.Functions[owner].Starts != "" {
		return
	}
	call, ok := only(c.callers[owner], func(call int) bool { return c.mayEnter[call] })
	if ok {
		c.found.add(call)
	}
}

func (c certainty) mayLead(from, to int) bool {
	isOutcome := slices.Contains(c.ledger.Steps[from].Targets, to)
	return c.mayPass[from] && (!isOutcome || slices.Contains(c.coveredTargets(from), to))
}

// only returns the one step of a list that fits, if exactly one does.
func only(steps []int, fits func(int) bool) (step int, ok bool) {
	for _, s := range steps {
		if !fits(s) {
			continue
		}
		if ok {
			return 0, false
		}
		step, ok = s, true
	}
	return step, ok
}
