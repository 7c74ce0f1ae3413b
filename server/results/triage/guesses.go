package triage

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"fizz/server/results/output"
	"fizz/server/results/suite"
	"fizz/server/search/coverage"
	"fizz/server/target/abi"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// Guessed is the analysis of the inputs that come from a search under another trace.Guess.
const Guessed = "guesses"

// guesser finds the tests of a task that depend on its uninitialised locals. What those hold in a
// validator's build cannot be known, and the judge's stack says nothing about it. So such a test
// counts only for what it covers under every guess, and the suite gets spare tests for each guess.
type guesser struct {
	ctx    context.Context
	keeper *Keeper
	// readsUnset says that a test has been seen to depend on such a local.
	readsUnset atomic.Bool

	// mu guards the rest. It is held while the target runs, and is taken before the keeper's.
	mu     sync.Mutex
	runner *executor.Executor // nil until needed
	// underGuess has the coverage of the tests under each guess, and judged that in the judge's runs.
	underGuess [trace.GuessCount]*coverage.Map
	judged     *coverage.Map
}

// newGuesser returns nil for a program whose runs may differ for other reasons.
func newGuesser(ctx context.Context, k *Keeper) *guesser {
	if k.WithoutGuesses || !k.program.Verifier || k.target.Source != trace.Nondet || !k.target.Deterministic() {
		return nil
	}
	g := &guesser{ctx: ctx, keeper: k, judged: coverage.New(k.program, false)}
	for guess := range g.underGuess {
		g.underGuess[guess] = coverage.New(k.program, false)
	}
	return g
}

func (g *guesser) close() error {
	if g == nil || g.runner == nil {
		return nil
	}
	return g.runner.Close()
}

// ReadsUnset reports whether a test has been seen to depend on an uninitialised local.
func (k *Keeper) ReadsUnset() bool { return k.guesser != nil && k.guesser.readsUnset.Load() }

// OfferGuessed considers a run that was novel to a search under another guess. Only what the judge
// makes of its input can be a finding.
func (k *Keeper) OfferGuessed(r *trace.Result) error {
	if _, err := k.guesser.try(r); err != nil {
		return err
	}
	return k.Adopt(Guessed, [][]byte{r.Input})
}

// AdoptSpares keeps as spare tests those inputs that cover something new under a guess.
func (k *Keeper) AdoptSpares(inputs [][]byte) error {
	if k.guesser == nil {
		return nil
	}
	for _, input := range inputs {
		if _, err := k.guesser.tryInput(input, k.Limits); err != nil {
			return err
		}
	}
	return nil
}

// certain returns a judged run with only the hits that it has under every guess. With an error it
// returns the run as it is.
func (g *guesser) certain(r *trace.Result) (*trace.Result, error) {
	if g == nil || !g.readsUnset.Load() && !g.keeper.mayAddGoal(r) {
		return r, nil
	}
	runs, err := g.try(r)
	if err != nil || runs == nil {
		return r, err
	}
	p := g.keeper.program
	certain := *r
	certain.Hits = slices.DeleteFunc(slices.Clone(r.Hits), func(hit trace.Hit) bool {
		isError := p.Sites[p.SiteOf(hit.Slot)].Role == abi.Error // a finding has its test in any case
		return !isError && slices.ContainsFunc(runs, func(run trace.Result) bool { return !passes(&run, hit.Slot) })
	})
	g.mu.Lock()
	defer g.mu.Unlock()
	return &certain, g.spareIfNew(g.judged, r)
}

// try runs r's input under each guess. If the runs differ, it returns them, and keeps as spare tests
// those that cover something new.
func (g *guesser) try(r *trace.Result) (differing []trace.Result, err error) {
	if g == nil || !isRepeatable(r) {
		return nil, nil
	}
	return g.tryInput(r.Input, g.keeper.limitsFor(r))
}

func (g *guesser) tryInput(input []byte, limits trace.Limits) (differing []trace.Result, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	runs, err := g.runUnderEach(input, limits)
	if err != nil || slices.ContainsFunc(runs, func(run trace.Result) bool { return !isRepeatable(&run) }) {
		return nil, err
	}
	if !slices.ContainsFunc(runs, func(run trace.Result) bool { return differ(&run, &runs[0]) }) {
		return nil, nil
	}
	g.readsUnset.Store(true)
	for guess := range runs {
		if err := g.spareIfNew(g.underGuess[guess], &runs[guess]); err != nil {
			return nil, err
		}
	}
	return runs, nil
}

func (g *guesser) runUnderEach(input []byte, limits trace.Limits) (runs []trace.Result, err error) {
	if g.runner == nil {
		g.runner, err = executor.New(g.ctx, g.keeper.target, executor.InProcess)
		if err != nil {
			return nil, err
		}
	}
	for guess := range trace.GuessCount {
		run, err := repeat(trace.Guessing{Runner: g.runner, Guess: guess}, Sequence{input}, limits)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// spareIfNew leaves out a run that does not end, which would only cost a validator time.
func (g *guesser) spareIfNew(seen *coverage.Map, r *trace.Result) error {
	if r.Limit == trace.StepLimit || !seen.Add(r).Has(coverage.Slots) {
		return nil
	}
	return g.keeper.addSpare(r)
}

// isRepeatable reports whether counted limits alone decided how a run ended.
func isRepeatable(r *trace.Result) bool {
	return r.Ending != trace.Timeout && r.Ending != trace.OutOfMemory && !r.Lost
}

func differ(a, b *trace.Result) bool {
	return a.Ending != b.Ending || len(a.Values) != len(b.Values) || !slices.Equal(a.Hits, b.Hits)
}

func passes(r *trace.Result, slot uint32) bool {
	_, found := slices.BinarySearchFunc(r.Hits, slot, func(h trace.Hit, slot uint32) int { return int(h.Slot) - int(slot) })
	return found
}

// mayAddGoal reports whether a run has a goal that no test has, or none that ends as cleanly.
func (k *Keeper) mayAddGoal(r *trace.Result) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.ContainsFunc(r.Hits, func(hit trace.Hit) bool {
		outcome := k.program.OutcomeOf(hit.Slot)
		return !k.covered[outcome] || endsCleanly(r) && !k.clean[outcome] && coverage.IsGoal(k.program, outcome)
	})
}

// spares are the tests that cover more than they count for, if a validator's stack is like a guess.
type spares struct {
	files []string
	// contents has a hash of each, and outcomes all that they cover.
	contents map[string]bool
	outcomes map[uint32]bool
}

func (k *Keeper) addSpare(r *trace.Result) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, hit := range r.Hits {
		k.spares.outcomes[k.program.OutcomeOf(hit.Slot)] = true
	}
	xml := suite.Test(r.Input, r.Values, false)
	hash := output.InputName(xml)
	if k.spares.contents[hash] || !k.output.HasSuite() {
		return nil
	}
	file, err := k.output.AddTest(xml)
	if err != nil {
		return err
	}
	k.spares.contents[hash] = true
	k.spares.files = append(k.spares.files, file)
	return nil
}

// uncertainLocked counts the branches that only spare tests have.
func (k *Keeper) uncertainLocked() (count int) {
	for outcome := range k.spares.outcomes {
		if !k.covered[outcome] && k.program.Sites[outcome/2].Branches {
			count++
		}
	}
	return count
}

// SpareOutcomes returns the outcomes that spare tests have, in no order.
func (k *Keeper) SpareOutcomes() []uint32 {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Collect(maps.Keys(k.spares.outcomes))
}
