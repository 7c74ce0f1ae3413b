// Package triage decides what a run is worth to the user, repeats it in a fresh process, and
// writes it down.
package triage

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"fizz/server/results/output"
	"fizz/server/search/coverage"
	"fizz/server/target/executor"
	"fizz/server/target/program"
	"fizz/server/target/symbols"
	"fizz/server/target/trace"
)

// Options configure a keeper.
type Options struct {
	// Invocation is the campaign's, which that of an earlier finding need not be.
	Invocation output.Invocation
	// Limits bound the confirming runs. A hang is a run that takes longer than their Time.
	Limits trace.Limits
	// FailOn has the kinds that fail a campaign besides bugs.
	FailOn FailOn
	// Warn tells the user of a check that cannot be made.
	Warn func(message string)
	// Start is when the campaign's clock was at zero.
	Start time.Time
	Known Known
	// Replay returns the command that runs a finding's input.
	Replay func(*output.Finding) string
	// OnFailure, unless nil, is called at the first new finding that is not known, whose run is then
	// also the last to be recorded. It must not call the keeper.
	OnFailure func()
}

// Keeper holds what all the searches of a campaign have found. It may be used concurrently.
type Keeper struct {
	Options
	mu      sync.Mutex
	target  *executor.Target
	program *program.Program
	output  *output.Dir
	// Kept inputs are many, so a fork of an untouched process judges them. A new process confirms
	// findings, and gives their standard error.
	forks, examiner *Examiner
	symbols         symbols.Table
	shrinker        shrinker
	backlog         backlog
	// background ends the work that goes on beside the searches.
	background context.Context
	cancel     context.CancelFunc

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
	won      map[string]int
	lastGain time.Duration

	findings []*finding
	leads    map[string]*lead
	// crashers has the names of inputs that have crashed, and might not the next time.
	crashers      map[string]bool
	memoryChecks  int
	novel         novelInputs
	trials        trials
	warnedOfLeaks bool
	errorReached  bool
	// stopping says that OnFailure was called, and stopped that the run which caused it is recorded.
	stopping, stopped bool
	unconfirmed       uint64
	stability         stability
	listeners         []func(input []byte)
	sequenceListeners []func(inputs [][]byte)
}

// New returns a keeper whose runs fail once ctx is done.
func New(ctx context.Context, target *executor.Target, out *output.Dir, o Options) (k *Keeper, err error) {
	p := target.Program
	outcomes := 2 * len(p.Sites)
	k = &Keeper{
		Options: o, target: target, program: p, output: out, seen: coverage.New(p, false), corpus: coverage.New(p, false),
		covered: make([]bool, outcomes), clean: make([]bool, outcomes), retries: make([]uint8, outcomes),
		won: map[string]int{}, leads: map[string]*lead{}, crashers: map[string]bool{},
	}
	k.uncovered = Count(p, k.covered).Branches
	if k.forks, err = newExaminer(ctx, target, executor.Judge, &k.symbols); err != nil {
		return nil, err
	}
	if k.examiner, err = newExaminer(ctx, target, executor.Spawn, &k.symbols); err != nil {
		return nil, errors.Join(err, k.forks.Close())
	}
	k.background, k.cancel = context.WithCancel(ctx)
	k.shrinker.keeper = k
	k.backlog.start(k)
	return k, nil
}

// A target that takes longer to start has its processes started side by side.
const slowStart = 500 * time.Millisecond

// Prepare learns what a search must know of the target. It comes before any run is offered.
// The campaign has timeLeft, or else that is 0.
func (k *Keeper) Prepare(timeLeft time.Duration) error {
	var ahead sync.WaitGroup
	defer ahead.Wait()
	if k.target.StartTime() > slowStart {
		ahead.Go(func() { _ = k.examiner.Start() }) // its first run tries again
	}
	if err := k.priming(k.forks, k.Limits).Probe(timeLeft); err != nil {
		return err
	}
	return k.tryTypicalInputs()
}

func (k *Keeper) priming(forks *Examiner, limits trace.Limits) executor.Priming {
	return executor.Priming{Judge: forks.Executor, Limits: limits, Crashed: k.considerJudged}
}

// considerJudged looks for findings in a run that was made for another purpose.
func (k *Keeper) considerJudged(r *trace.Result) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.considerFindings(r, false, true)
}

// Record keeps the findings that a new process has shown.
func (k *Keeper) Record(run *Run) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !slices.ContainsFunc(run.Bugs, func(b Bug) bool { return b.IsBug() }) {
		return nil
	}
	return k.recordAll("confirmation", run)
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
	return errors.Join(k.forks.Close(), k.examiner.Close())
}

// Offer considers a run that was novel to one search, and reports whether other searches should have it.
func (k *Keeper) Offer(analysis string, r *trace.Result, gain *coverage.Gain) (kept bool, err error) {
	if !gain.Covers() && Suspect(k.target, r) == "" && !r.HeapDamaged && r.Limit != trace.StepLimit && k.trials.any.Load() {
		return false, nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.keep(analysis, r, false)
}

// Adopt judges inputs from outside, and keeps whatever they add: as corpus, tests and findings. One
// that is longer than the limit runs whole for its findings, and is then cut.
func (k *Keeper) Adopt(analysis string, inputs [][]byte) error {
	for _, input := range inputs {
		if len(input) > k.Limits.Bytes {
			if err := k.AdoptSequence(analysis, Sequence{input}); err != nil {
				return err
			}
			input = input[:k.Limits.Bytes]
		}
		if err := k.adopt(analysis, input); err != nil {
			return err
		}
	}
	return nil
}

func (k *Keeper) adopt(analysis string, input []byte) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	r, err := repeat(k.forks, Sequence{input}, k.Limits)
	if err == nil {
		_, err = k.keep(analysis, &r, true)
	}
	return err
}

// AdoptSequence runs inputs from outside in one process, and keeps the findings that they show.
func (k *Keeper) AdoptSequence(analysis string, inputs [][]byte) error {
	if len(inputs) == 0 || len(inputs) > 1 && k.target.Source != trace.Harness {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	limits := k.Limits
	limits.Steps = 0
	run, err := k.forks.glance(inputs, limits)
	if err != nil || !slices.ContainsFunc(run.Bugs, func(b Bug) bool { return k.isNews(&b, run) }) {
		return err
	}
	confirmed, err := k.confirm(analysis, inputs, limits)
	if err != nil || len(confirmed.Bugs) > 0 {
		return err
	}
	return k.recordUnrepeated(&run.Result, run.Bugs)
}

// keep takes what a run adds. A judged run is one that the keeper's forks made.
func (k *Keeper) keep(analysis string, r *trace.Result, judged bool) (kept bool, err error) {
	k.noteTrial(r)
	if endingKind(k.target, r) != "" && r.Ending != trace.Timeout && !r.AfterCut && !k.target.Deterministic() {
		k.crashers[output.InputName(r.Input)] = true // even if it does not crash again
	}
	if r.Rejected {
		return false, k.considerFindings(r, false, judged)
	}
	gain := k.seen.Add(r)
	joins := k.isHarmless(r) && k.corpus.Add(r).Covers()
	kept = gain.Covers() || joins
	if kept && r.Ending == trace.Normal && !r.Exited && k.target.Source == trace.Harness {
		k.novel.add(r.Input)
	}
	switch {
	case judged:
		err = k.takeJudged(analysis, r, joins)
	case joins || r.HeapDamaged || gain.Outcomes > 0 && r.Ending != trace.Timeout || kept && k.deservesRetry(r):
		err = k.judge(analysis, r, gain, joins)
	case kept && r.Limit == trace.StepLimit:
		k.backlog.add(analysis, r, ordinary)
	case r.Limit == trace.StepLimit && (!k.target.TestComp || k.FailOn.Has(output.KindHang)):
		k.backlog.add(analysis, r, sampled)
	}
	if err != nil {
		return kept, err
	}
	return kept, k.considerFindings(r, gain.Outcomes > 0, judged)
}

// isHarmless reports whether a run's input could be handed to any other fuzzer as part of a corpus.
func (k *Keeper) isHarmless(r *trace.Result) bool {
	endsHarness := k.target.Source == trace.Harness && r.Exited
	return Suspect(k.target, r) == "" && r.Limit != trace.StepLimit && !r.Lost && !endsHarness &&
		(len(k.crashers) == 0 || !k.crashers[output.InputName(r.Input)])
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

func (k *Keeper) announce(r *trace.Result) {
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
	limits.Steps = r.Steps + r.Steps/4 + spareSteps
	if r.Ending != trace.Violation && k.target.Source.Untyped() {
		limits.Steps += setUpSteps
	}
	return limits
}

func (k *Keeper) elapsed() time.Duration { return time.Since(k.Start) }
