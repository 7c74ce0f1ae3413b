// Package triage decides what a run is worth to the user, repeats it in a fresh process, and
// writes it down.
package triage

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"fizz/server/abi"
	"fizz/server/coverage"
	"fizz/server/executor"
	"fizz/server/output"
	"fizz/server/program"
	"fizz/server/trace"
)

// Keeper holds what all the searches of a campaign have found. It may be used concurrently.
type Keeper struct {
	mu       sync.Mutex
	target   *executor.Target
	program  *program.Program
	locate   Locator
	output   *output.Dir
	limits   trace.Limits
	hangTime time.Duration
	start    time.Time
	// Tests are many, so a fork of an untouched process confirms them. A new process confirms
	// findings, and gives their standard error.
	forks, spawns *executor.Executor

	corpus *coverage.Map
	// covered has the outcomes that confirmed runs had, and clean the goals of tests that end cleanly.
	covered, clean []bool
	// retries counts the further runs that were tried for a goal without a clean test.
	retries []uint8
	// uncovered counts the outcomes of branches that are not among them.
	uncovered int
	tests     []test
	won       map[string]int

	findings     []output.Finding
	attempts     map[string]int // by the finding's name
	hangChecks   int
	errorReached bool
	unconfirmed  uint64
	// repeats counts the runs that were repeated to confirm their coverage, and unsteady those that had less.
	repeats, unsteady int
	lastGain          time.Duration
	listeners         []func(input []byte)
}

// New returns a keeper whose confirming runs have these limits. A hang is a run that takes longer
// than hangTime.
func New(ctx context.Context, target *executor.Target, out *output.Dir, limits trace.Limits, hangTime time.Duration) (*Keeper, error) {
	p := target.Program
	outcomes := 2 * len(p.Sites)
	k := &Keeper{
		target: target, program: p, output: out, limits: limits, hangTime: hangTime, start: time.Now(), corpus: coverage.New(p, false),
		covered: make([]bool, outcomes), clean: make([]bool, outcomes), retries: make([]uint8, outcomes),
		locate: newLocator(target.Path()), won: map[string]int{}, attempts: map[string]int{},
	}
	k.uncovered = k.count().Branches
	var err error
	if k.forks, err = executor.New(ctx, target, executor.Fork); err != nil {
		return nil, err
	}
	if k.spawns, err = executor.New(ctx, target, executor.Spawn); err != nil {
		return nil, errors.Join(err, k.forks.Close())
	}
	return k, nil
}

// Close ends the confirming processes.
func (k *Keeper) Close() error { return errors.Join(k.forks.Close(), k.spawns.Close()) }

// Offer considers a run that was novel to one search, and reports whether it joined the corpus.
func (k *Keeper) Offer(analysis string, r *trace.Result, gain *coverage.Gain) (kept bool, err error) {
	findings := Classify(k.program, k.locate, r)
	if !gain.Covers() && len(findings) == 0 {
		return false, nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.keep(analysis, r, findings)
}

// Notify has listen called with the input of each newly confirmed test and finding. It may keep
// the input but not change it, and must neither block nor call the keeper.
func (k *Keeper) Notify(listen func(input []byte)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.listeners = append(k.listeners, listen)
}

func (k *Keeper) announce(input []byte) {
	for _, listen := range k.listeners {
		listen(input)
	}
}

// Adopt runs inputs from outside in forks, and keeps whatever they add: as corpus, tests and findings.
func (k *Keeper) Adopt(analysis string, inputs [][]byte) error {
	for _, input := range inputs {
		if err := k.adopt(analysis, input); err != nil {
			return err
		}
	}
	return nil
}

func (k *Keeper) adopt(analysis string, input []byte) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	r, err := k.repeat(k.forks, input, k.limits)
	if err != nil {
		return err
	}
	_, err = k.keep(analysis, &r, Classify(k.program, k.locate, &r))
	return err
}

func (k *Keeper) keep(analysis string, r *trace.Result, findings []output.Finding) (kept bool, err error) {
	gain := k.corpus.Add(r)
	if gain.Covers() {
		kept = true
		if err := k.output.AddInput(r.Input); err != nil {
			return kept, err
		}
	}
	if gain.Outcomes > 0 || kept && k.deservesRetry(r) {
		if err := k.considerTest(analysis, r); err != nil {
			return kept, err
		}
	}
	return kept, k.considerFindings(findings, r)
}

// repeat runs exactly these bytes, as a validator will, and returns a copy of the result.
func (k *Keeper) repeat(on *executor.Executor, input []byte, limits trace.Limits) (trace.Result, error) {
	var again trace.Result
	err := on.Run(&trace.Batch{
		Inputs: [][]byte{input}, Limits: limits, Mode: trace.Screen, AllHits: true, MaxPadding: trace.NoPadding,
	}, func(_ int, r *trace.Result) bool {
		again = *r
		again.Input, again.Values, again.Hits = slices.Clone(r.Input), slices.Clone(r.Values), slices.Clone(r.Hits)
		return true
	})
	return again, err
}

// limitsFor lets a repeat go somewhat further than the run that it repeats.
func (k *Keeper) limitsFor(r *trace.Result) trace.Limits {
	const spareSteps = 200_000
	limits := k.limits
	limits.Steps = r.Steps + r.Steps/4 + spareSteps
	return limits
}

// Describe fills in the summary's account of what was found.
func (k *Keeper) Describe(s *output.Summary) {
	k.mu.Lock()
	defer k.mu.Unlock()
	s.ErrorReached, s.Unconfirmed = k.errorReached, k.unconfirmed
	s.Corpus, s.LastGain = k.output.CorpusSize(), k.lastGain.Seconds()
	s.Stability = 1 - float64(k.unsteady)/float64(max(k.repeats, 1))
	if k.output.HasSuite() {
		s.Tests = len(k.tests)
	}
	for _, f := range k.findings {
		switch f.Kind {
		case KindHang:
			s.Hangs = append(s.Hangs, f)
		case KindMemory:
			s.MemoryOverruns = append(s.MemoryOverruns, f)
		default:
			s.Findings = append(s.Findings, f)
		}
	}
	for name, goals := range k.won {
		analysis := s.Analyses[name]
		analysis.Goals = goals
		s.Analyses[name] = analysis
	}
	s.Coverage = k.count()
}

// Progress reports whether reach_error was confirmed, and whether every branch is covered.
func (k *Keeper) Progress() (errorReached, allCovered bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.errorReached, k.uncovered == 0
}

func (k *Keeper) count() output.Coverage {
	var c output.Coverage
	for outcome, covered := range k.covered {
		site, one := &k.program.Sites[outcome/2], 0
		if covered {
			one = 1
		}
		if site.Branches {
			c.Branches, c.BranchesCovered = c.Branches+1, c.BranchesCovered+one
		}
		if site.Role == abi.Condition {
			c.Conditions, c.ConditionsCovered = c.Conditions+1, c.ConditionsCovered+one
		}
	}
	return c
}
