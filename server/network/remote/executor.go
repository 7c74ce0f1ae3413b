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

// Executor is a trace.Runner whose batches run on workers. Only Retire and Retired may be
// called from another goroutine.
type Executor struct {
	// Impatient decides what happens to a batch that finds no worker. If it is set, the batch runs on
	// this machine, and the executor then retires. Otherwise the batch waits for a worker.
	Impatient bool

	ctx   context.Context
	pool  *Pool
	kind  executor.Kind
	local *executor.Executor // starts no process until it is used
	link  *link              // nil between sessions

	// guide belongs to the search, which keeps it up to date. guided is set while the worker has a copy.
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
		e.hangUp()
		if errors.Is(err, errOtherLayout) {
			// If the batch makes the target load a library, running it here tells the campaign of that library.
			e.pool.conn.WarnOnce("a worker's target has other instrumented libraries, so a batch runs here; " +
				"unless the target opens them as it runs, give the worker the same ones")
			return e.runHere(p)
		}
		e.pool.failed(worker, err)
		alone = time.Now()
	}
	return e.ctx.Err()
}

// connect opens a session, or moves it to a better worker. It reports whether there is a session to use.
func (e *Executor) connect() bool {
	var present *peer
	if e.link != nil {
		present = e.link.worker
	}
	chosen := e.pool.choose(present)
	if chosen != present {
		if e.link != nil {
			e.link.close()
		}
		e.link, e.guided = nil, false
		if chosen != nil {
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
	o.Batch.Guide, o.Batch.Changed = nil, nil // a worker may have missed a guide
	if !e.guided {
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
		last = r.Index
		if !p.pass(r.Index, r.Result) {
			// Until the worker hears that it should stop, it marks coverage as seen that the search
			// never gets. So the next batch must carry the guide again.
			e.link.enough, e.guided = true, false
		}
	}
}

// receive puts the local target's path into a worker's result, and reports whether the result is valid.
func (e *Executor) receive(r *trace.Result) bool {
	r.Evidence = renamed(r.Evidence, targetObject, e.pool.target.Path())
	return e.decoder.Check(r)
}

// count records what one try has spent. The steps are capped so that no sum of them overflows.
func (e *Executor) count(p *progress, try executor.Spent) {
	const maxSteps = 1 << 44
	e.spent.Executions = max(e.spent.Executions, p.before.Executions+min(try.Executions, uint64(len(p.batch.Inputs))))
	e.spent.Steps = max(e.spent.Steps, p.before.Steps+min(try.Steps, maxSteps))
}

func (e *Executor) runHere(p *progress) error {
	b, before := *p.batch, e.local.Spent()
	b.Guide, b.Changed = e.guide, nil
	count := func() { e.count(p, e.local.Spent().Since(before)) }
	defer count()
	return e.local.Run(&b, func(i int, r *trace.Result) bool {
		count()
		return p.pass(i, r)
	})
}
