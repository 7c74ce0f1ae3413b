package reach

// Cause is why no run came to a step.
type Cause uint8

// The causes, in the order in which they are preferred.
const (
	// NoWay is for code that nothing leads to, and for code that ran.
	NoWay Cause = iota
	// Behind is for code that a missed outcome leads to.
	Behind
	// Ended is for code after a step that no run got past.
	Ended
	// Unwatched is for code after a jump that no run took, as to a handler of exceptions.
	Unwatched
	// ThroughPointer is for what a function leads to whose address runs had, but did not call.
	ThroughPointer
	// Uncalled is for what a function leads to that no instrumented code calls.
	Uncalled
)

// Reason is the nearest cause that keeps runs from a step.
type Reason struct {
	Cause Cause
	// Number is that of the outcome for Behind, of the step for Ended and Unwatched, and otherwise of
	// the function. An outcome's number is twice its site's, plus 1 for true.
	Number int
	// Uncertain says that the way from there depends on a function pointer, or on a jump without a site.
	Uncertain bool
}

// Reason returns why no run came to a step.
func (a *Analysis) Reason(step int) Reason { return a.reasons[step] }

// Walk visits the steps that were not seen to run, and that one such step leads to by branches and calls by name.
// It goes no further from a step for which visit returns false.
func (a *Analysis) Walk(from int, visit func(step int) bool) {
	a.walks++
	var pending []int
	add := func(s int) {
		if a.marks[s] != a.walks && a.State(s) == Never {
			a.marks[s] = a.walks
			pending = append(pending, s)
		}
	}
	add(from)
	for len(pending) > 0 {
		s := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if visit(s) {
			a.certainSuccessors(s, add)
		}
	}
}

func (a *Analysis) certainSuccessors(s int, visit func(int)) {
	step, owner := &a.ledger.Steps[s], a.owners[s]
	for _, next := range step.Next {
		visit(next)
	}
	for _, target := range step.Targets {
		visit(target)
	}
	if len(step.Callees) == 1 {
		visit(a.entry(step.Callees[0]))
	}
	if !step.Returns || a.mayReturn[owner] {
		return
	}
	// The function has never returned, so the rest of each caller lies behind its return.
	for _, call := range a.callers[owner] {
		if a.mayEnter[call] {
			for _, next := range a.ledger.Steps[call].Next {
				visit(next)
			}
		}
	}
}

// explainer spreads reasons, breadth first, so that each step gets the nearest.
type explainer struct {
	*Analysis
	queue   []int
	targets pointerTargets
}

func (a *Analysis) findReasons() {
	l := a.ledger
	a.reasons = make([]Reason, len(l.Steps))
	e := explainer{Analysis: a, targets: a.pointerTargets()}
	e.explainFromSteps(e.blameOutcomes)
	e.explainFromSteps(e.blameEndings)
	e.explainFromFunctions(ThroughPointer, func(f int) bool { return a.available[f] })
	taken := make([]bool, len(l.Functions))
	for s := range l.Steps {
		for _, f := range l.Steps[s].Takes {
			taken[f] = true
		}
	}
	e.explainFromFunctions(Uncalled, func(f int) bool { return !taken[f] && !a.isCalledByOthers(f) })
}

func (a *Analysis) isCalledByOthers(function int) bool {
	for _, call := range a.callers[function] {
		if a.owners[call] != function {
			return true
		}
	}
	return false
}

func (e *explainer) explainFromSteps(blame func(step int)) {
	for s := range e.ledger.Steps {
		if e.State(s) != Never {
			blame(s)
		}
	}
	e.spread()
}

func (e *explainer) blameOutcomes(s int) {
	step := &e.ledger.Steps[s]
	if e.isStuck(s) {
		return
	}
	for side, target := range step.Targets {
		e.explain(target, Reason{Cause: Behind, Number: 2*(step.Site-1) + side})
	}
}

func (e *explainer) blameEndings(s int) {
	step := &e.ledger.Steps[s]
	if e.mayEnter[s] && !e.mayPass[s] {
		e.certainSuccessors(s, func(next int) { e.explain(next, Reason{Cause: Ended, Number: s}) })
	}
	for _, next := range step.Unwatched {
		e.explain(next, Reason{Cause: Unwatched, Number: s})
	}
}

func (e *explainer) explainFromFunctions(cause Cause, applies func(function int) bool) {
	for number, f := range e.ledger.Functions {
		if applies(number) {
			e.explain(f.Entry, Reason{Cause: cause, Number: number})
		}
	}
	e.spread()
}

func (e *explainer) explain(step int, r Reason) {
	if e.reasons[step].Cause == NoWay && e.State(step) == Never {
		e.reasons[step] = r
		e.queue = append(e.queue, step)
	}
}

// spread lets a way that is certain win over a shorter one that is not.
func (e *explainer) spread() {
	for _, uncertain := range []bool{false, true} {
		for i := 0; i < len(e.queue); i++ {
			s := e.queue[i]
			reason := e.reasons[s]
			reason.Uncertain = uncertain
			visit := func(next int) { e.explain(next, reason) }
			e.certainSuccessors(s, visit)
			if uncertain {
				e.uncertainSuccessors(s, visit)
			}
		}
	}
	e.queue = nil
}

func (e *explainer) uncertainSuccessors(s int, visit func(int)) {
	step := &e.ledger.Steps[s]
	for _, next := range step.Unwatched {
		visit(next)
	}
	for _, functions := range [][]int{step.Callees, step.Takes, e.targets.take(step.Pointer)} {
		for _, f := range functions {
			visit(e.entry(f))
		}
	}
}
