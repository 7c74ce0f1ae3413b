package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"fizz/server/results/ledger"
	"fizz/server/results/triage"
	"fizz/server/search/auto"
	"fizz/server/search/auto/aim"
	"fizz/server/search/coverage"
	"fizz/server/search/engine"
	"fizz/server/target/abi"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// A search goes on for this many executions after the last branch is covered, since a fault such
// as a division by zero needs no branch. The long lap takes about a second, if a run's fixed
// cost is at most cheapRun steps.
const victoryLap, longVictoryLap, cheapRun = 20_000, 2_000_000, 1000

// process is an executor, local or remote.
type process interface {
	engine.Executor
	Close() error
}

// job is one search with its own target process. It runs on a goroutine of its own.
type job struct {
	number  int
	options *Options
	target  *executor.Target
	kind    executor.Kind
	seed    uint64
	// aim is nil unless the search is steered to a diff.
	aim *aim.Map

	// What it shares with the other jobs. Each of these may be used concurrently.
	keeper      *triage.Keeper
	ledger      *ledger.Ledger
	exchange    *exchange
	roster      *roster
	tally       *engine.Tally
	divergences *atomic.Uint64
	// budget is nil unless the jobs share their executions.
	budget *budget
	// shareKept passes on an input that the job has kept.
	shareKept func(job int, input []byte)
	// placeAmongMembers turns a rank among this campaign's jobs into one among all members' jobs.
	placeAmongMembers func(rank, jobs int) (index, count int)

	engine *engine.Engine
	// lapEnd is the execution at which the victory lap ends, or 0 while a branch is uncovered.
	lapEnd uint64
	// panicked holds the places at which its stages have panicked.
	panicked map[string]bool
}

// newJob returns the crew's next job.
func (c *campaign) newJob(w *crew) *job {
	j := &job{
		number: w.started, options: &c.Options, target: c.target, kind: c.kind,
		seed:   c.Seed + c.network.salt + uint64(w.started)<<32,
		keeper: c.keeper, ledger: c.ledger, exchange: c.exchange, roster: w.roster, tally: &c.tally,
		divergences: &c.divergences, shareKept: c.shareKept, placeAmongMembers: c.share,
		panicked: map[string]bool{},
	}
	if !slices.Contains(c.Without, auto.Diff) {
		j.aim = c.changes.aim
	}
	if c.MaxExecs > 0 && c.Network.Enabled() {
		j.budget = &c.network.budget
	}
	return j
}

// run returns why the job ended: errDepleted, errCovered, engine.ErrSpent, remote.ErrRetired, or
// what ended ctx. It closes the process.
func (j *job) run(ctx context.Context, on process) (err error) {
	defer func() { err = cmp.Or(on.Close(), err) }()
	runner := j.meter(on)
	if j.number == 0 && j.options.Jobs > 0 && j.options.Strategy == Auto && j.target.Program.Verifier {
		rounds := &guessRounds{Executor: runner, ctx: ctx, job: j}
		defer func() { err = cmp.Or(rounds.close(), err) }()
		runner = rounds
	}
	limit := j.options.MaxExecs
	if j.budget == nil && limit > 0 {
		jobs := uint64(j.options.Jobs)
		limit = (limit + jobs - 1 - uint64(j.number)) / jobs
	}
	j.engine = engine.New(runner, coverage.New(j.target.Program, j.options.Strategy == Auto), j.tally)
	j.engine.Limit = limit
	j.engine.OnPanic = j.onPanic
	j.engine.Observe(j.observe)
	if j.number == 0 {
		j.warnOfLongInputs()
	}
	if j.options.Strategy == Paper {
		err = j.searchByPaper(ctx)
	} else {
		err = j.searchByAuto(ctx)
	}
	switch {
	case j.finished(err):
		return errCovered
	case err == nil:
		return errDepleted
	case errors.Is(err, context.Canceled) && ctx.Err() != nil:
		return ctx.Err() // a confirmation is cancelled whatever ended the search
	default:
		return err
	}
}

// meter makes an executor draw on the budget, if the jobs share one.
func (j *job) meter(on engine.Executor) engine.Executor {
	if j.budget == nil {
		return on
	}
	return metered{on, j.budget}
}

func (j *job) observe(analysis string, r *trace.Result, gain *coverage.Gain) error {
	j.ledger.Observe(analysis, r, gain)
	kept, err := j.keeper.Offer(analysis, r, gain)
	if kept {
		j.shareKept(j.number, r.Input)
	}
	if err != nil || !kept && !gain.Has(coverage.Outcomes) && !r.ErrorReached {
		return err
	}
	errorReached, allCovered := j.keeper.Progress()
	if errorReached && j.options.Goal == Error {
		return errErrorReached
	}
	if allCovered && j.options.Goal == Branches && j.target.Program.Verifier && !j.options.FailAllocations && j.lapEnd == 0 {
		j.lapEnd = j.engine.Executions() + j.lap()
		j.setLimit(j.engine.Limit)
	}
	return nil
}

// lap is long if it is cheap, and a fault or a call of reach_error is still open. Such a call may lie
// behind a branch that other calls of the same helper have covered. A task does not ask for faults.
func (j *job) lap() uint64 {
	if j.engine.RunCost() > cheapRun {
		return victoryLap
	}
	for i := range j.target.Program.Sites {
		passed, reached := j.engine.Coverage.Covered(uint32(2*i)), j.engine.Coverage.Covered(uint32(2*i+1))
		role := j.target.Program.Sites[i].Role
		isOpenFault := role == abi.Fault && passed && !j.options.Task
		if !reached && (isOpenFault || role == abi.Error) {
			return longVictoryLap
		}
	}
	return victoryLap
}

// setLimit ends the search at this execution, unless it is 0, or with the victory lap.
func (j *job) setLimit(limit uint64) {
	j.engine.Limit = limit
	if j.lapEnd != 0 && (limit == 0 || j.lapEnd < limit) {
		j.engine.Limit = j.lapEnd
	}
}

// finished reports whether a search that ended with err has covered all, and had no more to do.
func (j *job) finished(err error) bool {
	return j.lapEnd != 0 && (err == nil || errors.Is(err, engine.ErrSpent) && j.engine.Executions() >= j.lapEnd)
}

// memory is what the search may keep. The rest is for its work, the collector's slack and the tests.
func (j *job) memory() int64 {
	if j.number < j.options.Jobs {
		return j.options.MaxMemory / 3 / int64(j.options.Jobs)
	}
	// More workers may come, so the first do not get all.
	const leastSharers = 16
	_, jobs := j.roster.rank(j.number)
	return j.options.MaxMemory / 6 / int64(max(jobs, leastSharers))
}

// warnOfLongInputs warns if the search's memory does not hold a few copies of the longest input.
func (j *job) warnOfLongInputs() {
	fitting := auto.LongestInput(j.memory())
	if j.target.Source.Untyped() && j.options.Limits.Bytes > fitting {
		j.options.Log.Warn(fmt.Sprintf("--max-memory leaves each job room for inputs of %d bytes, but they may have %d; "+
			"the longer ones are searched less thoroughly, and may take fizz over the limit; "+
			"raise --max-memory, or lower --jobs or --max-len", fitting, j.options.Limits.Bytes))
	}
}

func (j *job) inbox() [][]byte { return j.exchange.collect(j.number) }

func (j *job) searchByAuto(ctx context.Context) error {
	options := auto.Options{
		Limits: j.options.searchLimits(), Padding: j.options.Padding, Seed: j.seed, MaxMemory: j.memory(),
		SeekError: j.options.Goal == Error, OnlyCoverage: j.options.Task, Without: j.options.Without, Imports: j.inbox,
		Source: j.target.Source, Dictionary: j.options.Imports.Dictionary, Aim: j.aim,
		CustomMutator: j.target.CustomMutator, CrossOver: j.target.CrossOver, OwnMutatorOnly: j.target.OwnMutatorOnly(),
		Tried: j.ledger.Tried, Share: func() (int, int) { return j.placeAmongMembers(j.roster.rank(j.number)) },
	}
	if j.failsAllocations() {
		return j.searchWithFailures(ctx, options)
	}
	err := j.engine.Persist(auto.New(j.engine, j.target.Program, options))
	if err == nil && j.number == 0 && j.target.Program.Verifier {
		j.options.Log.Warn("the target ended or hit a limit before it read any input, so there is nothing to search")
	}
	return err
}
