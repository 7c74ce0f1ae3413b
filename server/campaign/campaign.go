package campaign

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"fizz/server/build"
	"fizz/server/campaign/cputime"
	"fizz/server/results/ledger"
	"fizz/server/results/output"
	"fizz/server/results/suite"
	"fizz/server/results/triage"
	"fizz/server/search/auto"
	"fizz/server/search/engine"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// campaign is the work on one set of the target's modules. Its loop owns it: see loop.
type campaign struct {
	Options
	// start is when the clock was at zero: the time of earlier campaigns in the folder counts.
	start    time.Time
	target   *executor.Target
	kind     executor.Kind
	keeper   *triage.Keeper
	exchange *exchange
	ledger   *ledger.Ledger
	trader   *trader // nil without Imports.Sync
	network  network
	tally    engine.Tally
	history  history
	changes  changes
	timeline []output.Point
	// spentBefore is the tally at the last summary.
	spentBefore map[string]uint64

	// callsUninstrumented says that the target calls code that was built without fizz.
	callsUninstrumented bool

	preparation preparation
	// restored says that the earlier tests and inputs have all run again.
	restored    atomic.Bool
	divergences atomic.Uint64
}

// Check refuses a target that fizz did not build.
func Check(target string) error { return executor.Check(target) }

// Run fuzzes until a limit, the goal or the end of ctx, and returns the summary that it wrote.
// It goes on from whatever the output folder holds.
func Run(ctx context.Context, o Options) (*output.Summary, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	o.MaxMemory = lessCode(o.MaxMemory)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(o.MaxMemory / 4 * 3))
	start := time.Now()
	target, err := o.open(ctx)
	if err != nil {
		return nil, err
	}
	if o.Time > 0 {
		var cancel context.CancelFunc
		writing := min(ledger.Cost(target.Program), o.Time/20)
		ctx, cancel = context.WithDeadline(ctx, start.Add(o.Time-o.finishingTime()-writing))
		defer cancel()
	}
	if o.CPUTime > 0 {
		var cancel context.CancelFunc
		if ctx, cancel, err = cputime.WithLimit(ctx, o.searchCPUTime()); err != nil {
			return nil, err
		}
		defer cancel()
	}
	var before *campaign
	for {
		if o.MaxExecs > 0 {
			o.Jobs = int(min(uint64(o.Jobs), o.MaxExecs))
		}
		c := &campaign{Options: o, start: start, target: target, exchange: newExchange(o.MaxMemory / 8)}
		summary, err := c.run(ctx, before)
		if !errors.Is(err, executor.ErrNewLibrary) {
			return summary, err
		}
		// Sites have other numbers with the library, so all is learned again from the output folder.
		before, start = c, time.Now()
		target, err = target.Reload(ctx)
		if err != nil && ctx.Err() != nil {
			summary.StopReason, _ = reasonFor([]error{ctx.Err()})
			return summary, o.Output.WriteSummary(summary)
		}
		if err != nil {
			return nil, err
		}
		if o.MaxExecs > 0 {
			o.MaxExecs -= min(summary.Executions-c.history.Executions, o.MaxExecs-1)
		}
	}
}

// After this long, the user hears that the target is still starting.
const longStart = 3 * time.Second

// open starts the target, which takes its time out of the campaign's.
func (o *Options) open(ctx context.Context) (*executor.Target, error) {
	if o.Time > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, max(o.Time, longStart))
		defer cancel()
	}
	defer time.AfterFunc(longStart, func() { o.Log.Info("waiting for the target to start") }).Stop()
	target, err := executor.Open(ctx, o.command(o.Args, o.Cwd))
	switch {
	case errors.Is(err, context.Canceled):
		return nil, errors.New("interrupted before the search began")
	case errors.Is(err, context.DeadlineExceeded):
		return nil, errors.New("nothing was tested: the time was up before the target had started; " +
			"raise --time, or see what its constructors and LLVMFuzzerInitialize wait for")
	default:
		return target, err
	}
}

func (o *Options) command(args []string, folder string) executor.Command {
	harness := o.Harness
	harness.Dictionary = o.Imports.Dictionary
	harness.AllMutators = harness.AllMutators || o.Strategy == Paper || slices.Contains(o.Without, auto.Custom)
	return executor.Command{
		Path: o.Target, Args: args, Folder: folder, InputName: o.InputName, InputArgs: o.InputArgs, Harness: harness, Task: o.Task,
		WantsExits: o.FailOn.Has(output.KindExit), WantsHangs: o.FailOn.Has(output.KindHang),
	}
}

// run returns a summary with executor.ErrNewLibrary too. before is the campaign that ended so, if any.
func (c *campaign) run(ctx context.Context, before *campaign) (summary *output.Summary, err error) {
	earlier, err := c.inherit(before)
	if err != nil {
		return nil, err
	}
	if c.kind, err = c.target.Choose(executor.Kind(c.Executor)); err != nil {
		return nil, err
	}
	c.findChanges()
	if before == nil {
		c.warn()
		c.warnOfChanges()
		c.warnOfUninstrumentedCode(ctx)
	}
	if c.target.Source.Untyped() {
		c.boundLength(max(c.Imports.Longest, longest(earlier.Inputs)))
	}
	// Stopping at a finding leaves the rest of the time for shrinking it.
	confirming, stopConfirming := outlast(ctx, c.confirmingTime())
	defer stopConfirming()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	c.keeper = triage.New(confirming, c.target, c.Output, c.keeperOptions(stop))
	defer func() { err = errors.Join(err, c.keeper.Close()) }()
	c.keeper.Inherit(earlier.Findings)
	c.ledger = ledger.New(c.target.Program)

	reason, err := c.work(ctx, earlier)
	if err == nil {
		err = c.finish(reason)
	}
	switch {
	case errors.Is(err, executor.ErrNewLibrary):
		reason = output.Running
	case err != nil:
		_ = c.Output.WriteSummary(c.summarise(output.Failed)) // the disk may be what failed
		return nil, err
	}
	summary = c.summarise(reason)
	if summary.Finished() && !summary.Fails() {
		summary.Untested = c.untested(summary)
	}
	if err := c.Output.WriteSummary(summary); err != nil {
		return nil, err
	}
	return summary, err
}

// prepare does all that comes before the search. It returns errDepleted if no search can follow.
func (c *campaign) prepare(ctx context.Context, earlier *output.Earlier) error {
	defer c.preparation.end()
	c.preparation.set("starting the target")
	if err := c.keeper.Prepare(timeLeft(ctx)); err != nil {
		return err
	}
	ignoresInput, err := c.probeInput(ctx)
	if err != nil {
		return err
	}
	if err := c.restore(ctx, earlier); err != nil {
		return err
	}
	c.restored.Store(true)
	if ignoresInput {
		return cmp.Or(c.keeper.Adopt("seed", [][]byte{nil}), errDepleted)
	}
	return c.openImports(ctx)
}

func (c *campaign) finish(reason string) error {
	if err := c.keeper.JudgeTheRest(); err != nil {
		return err
	}
	if !c.restored.Load() {
		return c.keeper.Settle() // the earlier suite and ledger know more than this campaign does
	}
	if reason == output.StopInterrupted && ledger.Cost(c.target.Program) > time.Second {
		return c.keeper.Settle() // the user is waiting; the last ledger names the tests as they are now
	}
	if err := c.keeper.Minimise(c.Goal == Error); err != nil {
		return err
	}
	return cmp.Or(c.writeLedger(true), c.keeper.Settle())
}

// isTask reports whether the program needs a Test-Comp suite even if it reads no nondet value.
func (c *campaign) isTask() bool {
	source := c.target.Source
	return c.Task || c.target.TestComp && (source == trace.Nondet || source == trace.Stdin)
}

func (c *campaign) startSuite() (err error) {
	p := c.target.Program
	if !c.isTask() && (c.target.Source.Untyped() || !p.Verifier) {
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
