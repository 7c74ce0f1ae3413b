package campaign

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"fizz/server/build"
	"fizz/server/engine"
	"fizz/server/executor"
	"fizz/server/ledger"
	"fizz/server/output"
	"fizz/server/suite"
	"fizz/server/triage"
)

var (
	errDepleted     = errors.New("the search has nothing left to try")
	errCovered      = errors.New("every branch is covered")
	errErrorReached = errors.New("reach_error was reached")
)

type stopReason struct {
	cause error
	name  string
}

// stopReasons are the ordinary ends of a job. Of several, the first listed is the campaign's.
var stopReasons = []stopReason{
	{errErrorReached, "error_reached"},
	{errCovered, "covered"},
	{context.DeadlineExceeded, "time"},
	{context.Canceled, "interrupted"},
	{engine.ErrSpent, "executions"},
	{errDepleted, "depleted"},
}

type campaign struct {
	Options
	start    time.Time
	target   *executor.Target
	kind     executor.Kind
	keeper   *triage.Keeper
	exchange *exchange
	ledger   *ledger.Ledger
	imports  imports
	network  network
	tally    engine.Tally
	timeline []output.Point
	// spentBefore is the tally at the last summary.
	spentBefore map[string]uint64

	divergences atomic.Uint64
}

// Check refuses a target that fizz did not build.
func Check(target string) error { return executor.Check(target) }

// Run fuzzes until a limit, the goal or the end of ctx, and returns the summary that it wrote.
func Run(ctx context.Context, o Options) (summary *output.Summary, err error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	if o.MaxExecs > 0 {
		o.Jobs = int(min(uint64(o.Jobs), o.MaxExecs))
	}
	c := &campaign{Options: o, start: time.Now(), exchange: newExchange(o.Jobs)}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(o.MaxMemory / 4 * 3))
	if err := c.prepare(ctx); errors.Is(err, context.Canceled) {
		return nil, errors.New("interrupted before the search began")
	} else if err != nil {
		return nil, err
	}
	if o.Time > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, c.start.Add(o.Time-o.finishingTime()))
		defer cancel()
	}
	confirming, stopConfirming := outlast(ctx, o.confirmingTime())
	defer stopConfirming()
	if c.keeper, err = triage.New(confirming, c.target, o.Output, c.raisedLimits(), c.hangTime()); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.keeper.Close()) }()

	c.ledger = ledger.New(c.target.Program)
	if err := c.openImports(ctx); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.closeImports()) }()
	if err := c.openNetwork(ctx); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.closeNetwork()) }()

	reason, err := c.search(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.keeper.Minimise(o.Goal == Error); err != nil {
		return nil, err
	}
	if err := c.writeLedger(true); err != nil {
		return nil, err
	}
	summary = c.summarise(reason)
	return summary, o.Output.WriteSummary(summary)
}

// outlast returns a context that ends some time after ctx does.
func outlast(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, func() { time.AfterFunc(by, cancel) })
	return later, func() {
		detach()
		cancel()
	}
}

func (c *campaign) prepare(ctx context.Context) (err error) {
	if c.target, err = executor.Load(ctx, c.Target, c.Args); err != nil {
		return err
	}
	if c.kind, err = c.target.Choose(executor.Kind(c.Executor)); err != nil {
		return err
	}
	p := c.target.Program
	c.warn()
	if c.target.Source.Untyped() {
		c.boundLength(0)
	}
	if !c.Task && (c.target.Source.Untyped() || !p.Verifier && !p.CallsError()) {
		return nil
	}
	metadata := suite.Metadata{Specification: suite.CoverBranches, Bits: p.Bits}
	if c.Goal == Error {
		metadata.Specification = suite.CoverError
	}
	if metadata.ProgramFile, metadata.ProgramHash, err = build.Program(c.Target); err != nil {
		return err
	}
	return c.Output.StartSuite(metadata)
}

func reasonFor(ends []error) (string, error) {
	best := len(stopReasons)
	for _, end := range ends {
		i := slices.IndexFunc(stopReasons, func(r stopReason) bool { return errors.Is(end, r.cause) })
		if i < 0 {
			return "", end
		}
		best = min(best, i)
	}
	return stopReasons[best].name, nil
}
