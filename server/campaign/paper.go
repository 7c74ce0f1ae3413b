package campaign

import (
	"context"
	"errors"

	"fizz/server/search/coverage"
	"fizz/server/search/engine"
	"fizz/server/search/paper"
	"fizz/server/search/paper/optimizer"
	"fizz/server/target/trace"
)

// until is a runner that ends with its context, between two batches.
type until struct {
	ctx    context.Context
	runner trace.Runner
}

func (u until) Run(b *trace.Batch, visit trace.Visit) error {
	if err := u.ctx.Err(); err != nil {
		return err
	}
	return u.runner.Run(b, visit)
}

// reruns is the optimizer as an engine.Search.
type reruns struct {
	*optimizer.Queue
	job *job
}

func (r reruns) Run() error {
	return r.Queue.Run(r.job.engine, r.job.options.raisedLimits(), r.job.options.Padding)
}

// searchByPaper leaves the optimizer its share of the time and of the executions.
func (j *job) searchByPaper(ctx context.Context) error {
	// The optimizer's queue holds only inputs, so it needs far less memory than the tree.
	const queueShare = 4
	queue := &optimizer.Queue{MaxBytes: int(j.memory() / queueShare)}
	j.engine.ObserveAsStage(func(_ string, r *trace.Result, gain *coverage.Gain) error {
		queue.Note(r, gain.Has(coverage.Slots))
		return nil
	})
	searchCtx := ctx
	deadline, limited := ctx.Deadline()
	if limited {
		var cancel context.CancelFunc
		searchCtx, cancel = context.WithDeadline(ctx, deadline.Add(-j.options.optimizerTime()))
		defer cancel()
	}
	limit := j.engine.Limit
	j.engine.Limit -= limit / 100
	runner := &until{searchCtx, j.engine}
	search := paper.New(runner, paper.Options{
		Limits: j.options.searchLimits(), Padding: j.options.Padding, Seed: j.seed, MaxMemory: j.memory(), Imports: j.inbox,
		Untyped: j.target.Source.Untyped(),
	})
	defer func() { j.divergences.Add(search.Divergences()) }()

	err := j.engine.Persist(search)
	outOfShare := errors.Is(err, engine.ErrSpent) || errors.Is(err, context.DeadlineExceeded)
	if j.finished(err) || err != nil && !outOfShare {
		return err
	}
	j.setLimit(limit)
	runner.ctx = ctx
	if err := j.engine.Persist(reruns{queue, j}); err != nil || !outOfShare {
		return err
	}
	return j.engine.Persist(search) // with what the optimizer left
}
