package remote

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"fizz/server/network/broker"
	"fizz/server/target/abi"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// ErrRetired ends a search for which there is no longer a worker.
var ErrRetired = errors.New("the search's worker has gone")

var errOtherLayout = errors.New("the worker's target has other sites")

const retryInterval = 20 * time.Millisecond

// Executor is a trace.Runner whose batches run on workers. It is for one goroutine, but for retiring.
type Executor struct {
	// Impatient has a batch that finds no worker run on this machine, as the executor's last.
	// Otherwise it waits for one.
	Impatient bool

	ctx   context.Context
	pool  *Pool
	kind  executor.Kind
	local *executor.Executor // starts no process until it is used
	link  *link              // nil between sessions

	// guide is the search's own, which it keeps up to date. guided says that the worker has it.
	guide   *trace.Guide
	guided  bool
	spent   executor.Spent
	decoder *abi.Decoder // checks the workers' results
	retired atomic.Bool
}

// New returns an executor whose batches fail once ctx is done. The kind comes from Target.Choose.
func (p *Pool) New(ctx context.Context, kind executor.Kind) (*Executor, error) {
	local, err := executor.New(ctx, p.target, kind)
	if err != nil {
		return nil, err
	}
	return &Executor{ctx: ctx, pool: p, kind: kind, local: local, decoder: local.Decoder()}, nil
}

// Close ends the session.
func (e *Executor) Close() error {
	e.hangUp()
	return e.local.Close()
}

// Spent counts all runs so far. Those of a lost batch count once.
func (e *Executor) Spent() executor.Spent { return e.spent }

// RunCost is what a run costs before the program does anything, in steps.
func (e *Executor) RunCost() uint64 { return e.local.RunCost() }

// Retire makes the next batch fail with ErrRetired.
func (e *Executor) Retire() { e.retired.Store(true) }

// Retired reports whether the executor will start no more batches.
func (e *Executor) Retired() bool { return e.retired.Load() }

// progress is how far a batch has come, over all tries.
type progress struct {
	batch  *trace.Batch
	visit  trace.Visit
	before executor.Spent
	// next is the first input that may still be visited.
	next    int
	stopped bool
}

func (p *progress) pass(i int, r *trace.Result) bool {
	if i >= p.next && !p.stopped {
		p.next, p.stopped = i+1, !p.visit(i, r)
	}
	return !p.stopped
}

// Run implements trace.Runner. A lost batch runs again, and no input is visited twice.
func (e *Executor) Run(b *trace.Batch, visit trace.Visit) error {
	if e.retired.Load() {
		return ErrRetired
	}
	if b.Guide != nil {
		e.guide, e.guided = b.Guide, false
	}
	p := &progress{batch: b, visit: visit, before: e.spent}
	for alone := time.Now(); len(b.Inputs) > 0 && !p.stopped && e.ctx.Err() == nil; {
		if !e.connect() {
			if e.Impatient && time.Since(alone) > answerTime {
				e.Retire()
				return e.runHere(p)
			}
			broker.Sleep(e.ctx, retryInterval)
			continue
		}
		err := e.try(p)
		if err == nil || e.ctx.Err() != nil {
			break
		}
		worker := e.link.worker
		if e.hangUp(); errors.Is(err, errOtherLayout) {
			// Running it here too shows this side the libraries that it loads.
			e.pool.conn.WarnOnce("a worker's target has other instrumented libraries, so a batch runs here; " +
				"unless the target opens them as it runs, give the worker the same ones")
			return e.runHere(p)
		}
		e.pool.failed(worker, err)
		alone = time.Now()
	}
	return e.ctx.Err()
}

// connect reports whether there is a session to use.
func (e *Executor) connect() bool {
	var present *peer
	if e.link != nil {
		present = e.link.worker
	}
	if chosen := e.pool.choose(present); chosen != present {
		if e.link != nil {
			e.link.close()
		}
		if e.link, e.guided = nil, false; chosen != nil {
			e.link = e.pool.newLink(e.ctx, chosen)
		}
	}
	return e.link != nil
}

func (e *Executor) hangUp() {
	if e.link != nil {
		e.link.close()
		e.pool.leave(e.link.worker)
		e.link = nil
	}
}

func (e *Executor) try(p *progress) error {
	o := order{Batch: *p.batch, Kind: e.kind, Rules: e.pool.target.Rules(), Layout: e.pool.layout}
	if o.Batch.Guide = nil; !e.guided {
		o.Batch.Guide, e.guided = e.guide, true
	}
	if err := e.link.send(&o); err != nil {
		return err
	}
	for last := -1; ; {
		r, err := e.link.next()
		switch {
		case err != nil:
			return err
		case r.Failure != "":
			return fmt.Errorf("it cannot run the target: %s", printable(r.Failure))
		case r.OtherLayout:
			return errOtherLayout
		case r.Result == nil && !p.stopped && e.ctx.Err() == nil && r.Spent.Executions < uint64(len(p.batch.Inputs)):
			return errLost
		case r.Result == nil:
			e.count(p, r.Spent)
			return nil
		case r.Index <= last || r.Index >= len(p.batch.Inputs) || !e.receive(r.Result):
			return errDamaged
		}
		e.count(p, r.Spent)
		if last = r.Index; !p.pass(r.Index, r.Result) {
			// The worker counts as seen whatever it runs until it hears of this.
			e.link.enough, e.guided = true, false
		}
	}
}

// receive makes a worker's result what a local one would be, and reports whether it is sound.
func (e *Executor) receive(r *trace.Result) bool {
	r.Evidence = renamed(r.Evidence, targetObject, e.pool.target.Path())
	return e.decoder.Check(r)
}

// count takes in what one try has spent. The steps are capped so that no sum of them overflows.
func (e *Executor) count(p *progress, try executor.Spent) {
	const maxSteps = 1 << 44
	e.spent.Executions = max(e.spent.Executions, p.before.Executions+min(try.Executions, uint64(len(p.batch.Inputs))))
	e.spent.Steps = max(e.spent.Steps, p.before.Steps+min(try.Steps, maxSteps))
}

func (e *Executor) runHere(p *progress) error {
	b, before := *p.batch, e.local.Spent()
	b.Guide = e.guide
	count := func() { e.count(p, e.local.Spent().Since(before)) }
	defer count()
	return e.local.Run(&b, func(i int, r *trace.Result) bool {
		count()
		return p.pass(i, r)
	})
}
