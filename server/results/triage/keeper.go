// Package triage decides what a run is worth to the user, repeats it in a fresh process, and
// writes it down.
package triage

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"fizz/server/results/output"
	"fizz/server/search/coverage"
	"fizz/server/target/executor"
	"fizz/server/target/program"
	"fizz/server/target/symbols"
	"fizz/server/target/trace"
)

// confirmation is the analysis that wins the goals which only a confirming run covers.
const confirmation = "confirmation"

// Options configure a keeper.
type Options struct {
	// Invocation is the campaign's, which that of an earlier finding need not be.
	Invocation output.Invocation
	// Limits bound the confirming runs. A hang is a run that takes longer than their Time.
	Limits trace.Limits
	// FailOn has the kinds that fail a campaign besides bugs.
	FailOn FailOn
	// FailsAllocations says that searches call OfferFailing.
	FailsAllocations bool
	// Warn tells the user of a check that cannot be made.
	Warn func(message string)
	// WithoutGuesses takes the judge's word for what a task's uninitialised locals hold.
	WithoutGuesses bool
	// Jobs is how many searches may offer runs at the same time.
	Jobs int
	// Start is when the campaign's clock was at zero.
	Start time.Time
	// LastStart, unless zero, is when the backlog starts no more runs, once the search has ended.
	LastStart time.Time
	Known     Known
	// Replay returns the command that runs a finding's input.
	Replay func(*output.Finding) string
	// OnFailure, unless nil, is called at the first new finding that is not known, whose run is then
	// also the last to be recorded. It must not call the keeper.
	OnFailure func()
	// OnFinding, unless nil, gets each new finding as it was found, and then none is shrunk. It must
	// not call the keeper.
	OnFinding func(*Bug, *Run)
}

// Keeper holds what all the searches of a campaign have found. It may be used concurrently.
//
// The keeper has the state, and its confirmers run the target. Its lock is held only while that state
// is read or changed. A method whose name ends in Locked expects its caller to hold the lock.
type Keeper struct {
	Options
	target     *executor.Target
	program    *program.Program
	symbols    symbols.Table
	confirmers confirmerPool
	guesser    *guesser // nil unless the program is a task
	shrinker   shrinker
	backlog    backlog
	// inherited are the findings of earlier campaigns.
	inherited []*finding
	// background ends the work that goes on beside the searches.
	background context.Context
	cancel     context.CancelFunc
	// unconfirmed counts the results of searches that a run without shortcuts did not repeat.
	unconfirmed   atomic.Uint64
	warnedOfLeaks atomic.Bool

	// mu guards the rest.
	mu     sync.Mutex
	output *output.Dir
	// seen has the coverage of all runs, and corpus that of those which ended by themselves.
	seen, corpus *coverage.Map
	// covered has the outcomes that confirmed runs had, and clean the goals of tests that end cleanly.
	covered, clean []bool
	// retries counts the further runs that were tried for a goal without a clean test.
	retries []uint8
	// uncovered counts the outcomes of branches that are not among them.
	uncovered int
	// outcomes counts those that are covered.
	outcomes int
	tests    []test
	spares   spares
	won      map[string]int
	lastGain time.Duration

	findings []*finding
	leads    map[string]*lead
	// crashers has the names of inputs that have crashed, and might not the next time.
	crashers map[string]bool
	// memoryChecks counts the overruns that were followed up. checkingMemory says that one is now.
	checkingMemory bool
	memoryChecks   int
	novel          novelInputs
	failing        failingRuns
	trials         trials
	errorReached   bool
	// stopping says that OnFailure was called, and stopped that the run which caused it is recorded.
	stopping, stopped bool
	stability         stability
	listeners         []func(input []byte)
	sequenceListeners []func(inputs [][]byte)
}

// New returns a keeper whose runs fail once ctx is done.
func New(ctx context.Context, target *executor.Target, out *output.Dir, o Options) *Keeper {
	p := target.Program
	outcomes := 2 * len(p.Sites)
	k := &Keeper{
		Options: o, target: target, program: p, output: out, seen: coverage.New(p, false), corpus: coverage.New(p, false),
		covered: make([]bool, outcomes), clean: make([]bool, outcomes), retries: make([]uint8, outcomes),
		won: map[string]int{}, leads: map[string]*lead{}, crashers: map[string]bool{},
		spares: spares{contents: map[string]bool{}, outcomes: map[uint32]bool{}},
	}
	k.guesser = newGuesser(ctx, k)
	k.failing = failingRuns{places: map[uint32]bool{}, outcomes: map[uint32]bool{}, cutAt: map[uint64]bool{}}
	k.uncovered = Count(p, k.covered).Branches
	confirmers := min(max(o.Jobs, 1), maxConfirmers)
	if target.StartTime() > slowStart {
		confirmers = 1
	}
	k.confirmers.lent = make(chan struct{}, confirmers)
	k.confirmers.create = func() (*confirmer, error) { return k.newConfirmer(ctx) }
	k.background, k.cancel = context.WithCancel(ctx)
	k.shrinker.keeper = k
	k.backlog.start(k)
	return k
}

// If a target takes longer than this to start, fizz starts it as seldom as it can, and starts
// the processes that it needs side by side.
const slowStart = 500 * time.Millisecond

// Prepare learns what a search must know of the target. It comes before any run is offered.
// timeLeft is the campaign's, or 0 if it has no limit.
func (k *Keeper) Prepare(timeLeft time.Duration) error {
	return k.confirmers.use(func(c *confirmer) error {
		var ahead sync.WaitGroup
		if k.target.StartTime() > slowStart {
			ahead.Go(func() { _ = c.spawns.Start() }) // its first run tries again
		}
		priming := c.priming(k.Limits)
		confirm := priming.Crashed
		priming.Crashed = func(r *trace.Result) error {
			ahead.Wait()
			return confirm(r)
		}
		err := priming.Probe(timeLeft)
		ahead.Wait()
		if err != nil {
			return err
		}
		return c.tryTypicalInputs()
	})
}

// Record keeps the findings that a new process has shown.
func (k *Keeper) Record(run *Run) error {
	if !slices.ContainsFunc(run.Bugs, func(b Bug) bool { return b.IsBug() }) {
		return nil
	}
	return k.recordAll(confirmation, run)
}

// JudgeTheRest waits until the inputs that were cut short have run in full, or the keeper's context
// is done. Nothing may be offered from now on.
func (k *Keeper) JudgeTheRest() error { return k.backlog.finish() }

// Settle waits until the findings are shrunk, or the keeper's context is done.
func (k *Keeper) Settle() error { return k.shrinker.wait() }

// Close ends the shrinking and the confirming processes.
func (k *Keeper) Close() error {
	k.cancel()
	_ = k.backlog.finish() // JudgeTheRest reports its error
	k.shrinker.tasks.Wait()
	return errors.Join(k.confirmers.close(), k.guesser.close())
}

// Notify has listen called with the input of each newly confirmed test and finding. It may keep
// the input but not change it, and must neither block nor call the keeper.
func (k *Keeper) Notify(listen func(input []byte)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.listeners = append(k.listeners, listen)
}

// NotifySequence is Notify for the findings that need several inputs.
func (k *Keeper) NotifySequence(listen func(inputs [][]byte)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.sequenceListeners = append(k.sequenceListeners, listen)
}

func (k *Keeper) announceLocked(r *trace.Result) {
	if len(r.Failed) > 0 {
		return // its input alone shows nothing
	}
	if len(r.Earlier) > 0 {
		for _, listen := range k.sequenceListeners {
			listen(append(slices.Clone(r.Earlier), r.Input))
		}
		return
	}
	for _, listen := range k.listeners {
		listen(r.Input)
	}
}

// limitsFor lets a repeat go further than the run that it repeats: a little, if that was cut short,
// and otherwise by enough for a harness's set-up. What is cut short again is judged in the backlog.
func (k *Keeper) limitsFor(r *trace.Result) trace.Limits {
	const spareSteps, setUpSteps = 200_000, 20_000_000
	limits := k.Limits
	limits.Failures = r.Failures()
	limits.Steps = r.Steps + r.Steps/4 + spareSteps
	if r.Ending != trace.Violation && k.target.Source.Untyped() {
		limits.Steps += setUpSteps
	}
	return limits
}

// fullLimits let a run take as many steps as its time allows.
func (k *Keeper) fullLimits() trace.Limits {
	limits := k.Limits
	limits.Steps = 0
	return limits
}

func (k *Keeper) elapsed() time.Duration { return time.Since(k.Start) }
