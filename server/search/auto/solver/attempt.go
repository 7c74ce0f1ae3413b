package solver

import (
	"math"

	"fizz/server/target/trace"
)

const (
	// padding bounds the bytes that a probe may read past its input. It lets a probe go on when a move
	// lengthens a loop, and still ends a program that reads for ever. A guess.
	padding = 4096
	// stepsPerExecution is how much of the solver's own work counts as one execution. It is an estimate
	// of a short run.
	stepsPerExecution = 256
	// One probe may take one part in probeShare of the steps that are left, or probeFactor times the
	// steps of the goal's input if that is more. Guesses.
	probeShare  = 4
	probeFactor = 2
)

// attempt is one call of Solve. Every run passes through it, so it keeps the budget and notices a
// solution whichever technique stumbles on it.
type attempt struct {
	*Solver
	goal     Goal
	spent    Budget
	allowed  Budget // lowered while a technique runs on a share
	analysis string
	// baseSteps is the cost of the run of the goal's input.
	baseSteps uint64
	// skip is how many evaluations of the goal's site do not count; see Goal.Last.
	skip int
	// counting says that the current run is the one that sets skip.
	counting bool

	solution []byte
	err      error

	batch trace.Batch
	// charged counts the inputs of the batch that the budget has been charged for.
	charged int
	// stopped says that the observer, or the end of the budget, has ended the batch early.
	stopped  bool
	observer observer
	visitor  trace.Visit
}

// observer sees the results of a batch. Returning false ends it.
type observer interface {
	observe(i int, r *trace.Result) bool
}

// view says how much of a run is recorded.
type view struct {
	mode    trace.Mode
	site    uint32
	records int // 0 leaves it to the solver's limits
}

func newAttempt(s *Solver, g Goal, budget Budget) *attempt {
	if budget.Steps == 0 {
		budget.Steps = math.MaxUint64
	}
	a := &attempt{Solver: s, goal: g, allowed: budget, analysis: nameDependencies}
	a.visitor = a.visit
	return a
}

func (a *attempt) over() bool {
	return a.solution != nil || a.err != nil ||
		a.spent.Executions >= a.allowed.Executions || a.spent.Steps >= a.allowed.Steps
}

// left is what may still be spent.
func (a *attempt) left() Budget {
	if a.over() {
		return Budget{}
	}
	return Budget{a.allowed.Executions - a.spent.Executions, a.allowed.Steps - a.spent.Steps}
}

// within runs f on a share of what is left, and on at most the given executions.
func (a *attempt) within(percent share, executions int, f func()) {
	outer, left := a.allowed, a.left()
	// This rounds up, and does not overflow on an unlimited budget.
	part := left.Executions/100*int(percent) + (left.Executions%100*int(percent)+99)/100
	a.allowed.Executions = a.spent.Executions + min(part, executions)
	a.allowed.Steps = a.spent.Steps + min(left.Steps, left.Steps/100*uint64(percent)+a.baseSteps)
	f()
	a.allowed = outer
}

// charge counts work that the solver did itself.
func (a *attempt) charge(steps int) {
	if a.options.OnWork != nil {
		a.options.OnWork(uint64(steps))
	}
	a.spent.Steps += uint64(steps)
	a.spent.Executions += steps / stepsPerExecution
}

// run runs as many of the inputs as the budget allows.
func (a *attempt) run(inputs [][]byte, v view, o observer) {
	left := a.left()
	if left.Executions == 0 || len(inputs) == 0 {
		return
	}
	limits := a.options.Limits
	if v.records > 0 && (limits.Records == 0 || v.records < limits.Records) {
		limits.Records = v.records
	}
	// One probe that turns a loop bound into billions must not take the whole budget.
	most := max(left.Steps/probeShare, probeFactor*a.baseSteps)
	if a.baseSteps > 0 && (limits.Steps == 0 || most < limits.Steps) {
		limits.Steps = most
	}
	a.batch = trace.Batch{
		Inputs: inputs[:min(len(inputs), left.Executions)], Limits: limits, Mode: v.mode, Site: v.site,
		MaxPadding: padding, Analysis: a.analysis,
	}
	a.observer, a.charged, a.stopped = o, 0, false
	a.err = a.runner.Run(&a.batch, a.visitor)
	if !a.stopped {
		a.chargeUpTo(len(a.batch.Inputs))
	}
}

// chargeUpTo pays for the batch's first inputs, also for those whose runs were not reported.
func (a *attempt) chargeUpTo(count int) {
	a.spent.Executions += count - a.charged
	a.charged = count
}

func (a *attempt) visit(i int, r *trace.Result) bool {
	if i < a.charged || i >= len(a.batch.Inputs) || a.solution != nil {
		return false
	}
	if a.baseSteps == 0 {
		a.baseSteps = r.Steps
	}
	a.chargeUpTo(i + 1)
	a.spent.Steps += r.Steps
	if a.counting {
		a.skip = -1
		for j := range r.Records {
			if a.goal.covers(r.Records[j].ID) {
				a.skip++
			}
		}
	}
	j := a.closestToGoal(r.Records)
	if j >= 0 && r.Records[j].Direction == a.goal.Direction &&
		(!a.counting || r.Limit != trace.RecordLimit) {
		a.solution = withPadding([]byte{}, a.batch.Inputs[i], r, &r.Records[j])
	}
	a.stopped = !a.observer.observe(i, r) || a.over()
	return !a.stopped
}

// closestToGoal returns the index of a record that meets the goal, or else of the closest, or -1.
// Of equally close records it takes the first, because a probe can then stop soonest.
func (a *attempt) closestToGoal(records []trace.Record) int {
	found, skip := -1, a.skip
	for i := range records {
		rec := &records[i]
		switch {
		case !a.goal.covers(rec.ID):
		case skip > 0:
			skip--
		case rec.Direction == a.goal.Direction:
			return i
		case found < 0 || math.Abs(rec.F) < math.Abs(records[found].F):
			found = i
		}
	}
	return found
}

// withPadding copies to dst the whole input, and the padding that the run read before rec.
func withPadding(dst, input []byte, r *trace.Result, rec *trace.Record) []byte {
	dst = append(dst[:0], input...)
	read := min(int(rec.NBytes), len(r.Input))
	if read > len(dst) {
		dst = append(dst, r.Input[len(dst):read]...)
	}
	return dst
}
