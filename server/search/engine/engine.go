// Package engine stands between a search and its executor. It is the one place that sees every
// result: it holds the search to its budget, records coverage, and passes on what is new.
package engine

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"sync"

	"fizz/server/search/coverage"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// ErrSpent ends a search whose executions are used up.
var ErrSpent = errors.New("the execution budget is spent")

// What the engine adds to the target's own count, in steps. A million steps take a millisecond or two.
const (
	// batchCost estimates the hand-over of a batch, which wakes each of two processes once.
	batchCost = 8000
	// recordCost estimates writing and decoding one record of a trace.
	recordCost = 8
	// timeoutCost stands for a run that the clock has stopped, whose steps say little. A guess.
	timeoutCost = 50_000_000
)

// The target may have overwritten its guide, so it gets a new one after this many batches. A guess.
const guideLifetime = 1024

// Executor runs batches and counts what that costs.
type Executor interface {
	trace.Runner
	Spent() executor.Spent
	RunCost() uint64
}

// Observer hears of every run that the target found novel. An error ends the search.
type Observer func(analysis string, r *trace.Result, gain *coverage.Gain) error

// Engine is a trace.Runner for one search. It is for one goroutine.
type Engine struct {
	Coverage *coverage.Map
	// Limit, unless 0, is the number of executions after which Run returns ErrSpent.
	Limit uint64
	// CostLimit, unless 0, is the cost from which it does that too.
	CostLimit uint64
	// Analysis, unless empty, is the name under which all its runs are counted.
	Analysis string
	// OnPanic, unless nil, hears of each panic in a stage, which Persist then survives.
	OnPanic func(Panic)

	executor  Executor
	observers []Observer
	tally     *Tally
	batches   int
	extraCost uint64
	// parent, unless nil, pays for its runs. delegated counts the runs that an engine has paid for.
	parent    *Engine
	delegated uint64

	// inBatch says that the executor is running a batch.
	inBatch bool
	// dropped says that a stage has panicked during that batch.
	dropped      bool
	panicsInARow int
}

// New returns an engine that adds its executions to tally.
func New(e Executor, m *coverage.Map, tally *Tally) *Engine {
	return &Engine{executor: e, Coverage: m, tally: tally}
}

// Beside returns an engine for a search that takes turns with this one's, on another executor. Its
// runs count towards this engine's limit and cost.
func (e *Engine) Beside(other Executor, m *coverage.Map) *Engine {
	return &Engine{executor: other, Coverage: m, OnPanic: e.OnPanic, tally: e.tally, parent: e}
}

// Observe adds an observer.
func (e *Engine) Observe(o Observer) { e.observers = append(e.observers, o) }

// Executions counts the runs so far.
func (e *Engine) Executions() uint64 { return e.executor.Spent().Executions + e.delegated }

// allowed is how many more runs the limits allow.
func (e *Engine) allowed() uint64 {
	if e.CostLimit != 0 && e.Cost() >= e.CostLimit {
		return 0
	}
	most := uint64(math.MaxUint64)
	if e.Limit != 0 {
		most = e.Limit - min(e.Executions(), e.Limit)
	}
	if e.parent != nil {
		most = min(most, e.parent.allowed())
	}
	return most
}

// RunCost is what a run costs before the program does anything, in steps.
func (e *Engine) RunCost() uint64 { return e.executor.RunCost() }

// Cost is the counted cost so far, in steps. Searches use it as their clock.
func (e *Engine) Cost() uint64 {
	spent := e.executor.Spent()
	return spent.Steps + spent.Executions*e.RunCost() + e.extraCost
}

// Run implements trace.Runner. A nil visit leaves the results to the observers.
func (e *Engine) Run(b *trace.Batch, visit trace.Visit) error {
	batch, before, costBefore := *b, e.Executions(), e.Cost()
	batch.Inputs = batch.Inputs[:min(uint64(len(batch.Inputs)), e.allowed())]
	e.batches++
	if e.batches%guideLifetime == 0 {
		e.Coverage.Invalidate()
	}
	batch.Guide, batch.Changed = e.Coverage.Guide()
	e.extraCost += batchCost

	var failure error
	wanted := true
	e.inBatch, e.dropped = true, false
	err := e.executor.Run(&batch, func(i int, r *trace.Result) bool {
		failure = e.record(b, r)
		if failure != nil {
			return false
		}
		wanted = wanted && !e.dropped && (visit == nil || e.show(visit, i, r))
		// When the stage wants no more, the runs already made are still recorded, but no new one starts.
		return wanted || uint64(i+1) < e.Executions()-before
	})
	e.inBatch = false
	if e.parent != nil {
		e.parent.delegated += e.Executions() - before
		e.parent.extraCost += e.Cost() - costBefore
	}
	batch.Analysis = cmp.Or(e.Analysis, b.Analysis)
	e.tally.add(&batch, e.Executions()-before)
	switch {
	case failure != nil || err != nil:
		return cmp.Or(failure, err) // a deadline must not hide a failure
	case e.dropped:
		return errDropped
	case len(batch.Inputs) < len(b.Inputs):
		return ErrSpent
	case e.Executions() > before:
		e.panicsInARow = 0
	}
	return nil
}

func (e *Engine) record(b *trace.Batch, r *trace.Result) error {
	e.extraCost += recordCost * uint64(len(r.Records))
	if r.Ending == trace.Timeout {
		e.extraCost += timeoutCost
	}
	// A rehearsal looks novel if the target was lost in it, or has overwritten its result.
	if !r.Novel || b.Rehearses() {
		return nil
	}
	gain := e.Coverage.Add(r)
	for _, observe := range e.observers {
		if err := observe(b.Analysis, r, gain); err != nil {
			return err
		}
	}
	return nil
}

// Tally counts the executions of all engines, by analysis. The zero value is ready.
type Tally struct {
	mu         sync.Mutex
	executions map[string]uint64
	site       uint32
	focused    bool
}

func (t *Tally) add(b *trace.Batch, executions uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.executions == nil {
		t.executions = map[string]uint64{}
	}
	t.executions[b.Analysis] += executions
	if b.Mode == trace.Focus {
		t.site, t.focused = b.Site, true
	}
}

// TakeFocus returns the site that a search last focused on, if any did since the last call.
func (t *Tally) TakeFocus() (site uint32, focused bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	focused, t.focused = t.focused, false
	return t.site, focused
}

// Executions returns a copy of the counts.
func (t *Tally) Executions() map[string]uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.executions)
}
