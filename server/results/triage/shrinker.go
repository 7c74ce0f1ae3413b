package triage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"fizz/server/results/output"
	"fizz/server/results/shrink"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// What shrinking one finding may cost: runs, in which a new process counts as several, and steps.
const (
	shrinkRuns   = 4000
	spawnRuns    = 20
	shrinkSteps  = 200_000_000
	firstInstall = 100 // runs before the first result is written; each later one waits four times as long
)

var errShrunk = errors.New("the budget for shrinking is spent")

// shrinker shrinks findings one at a time, with its own processes, while the search goes on.
type shrinker struct {
	keeper *Keeper
	tasks  sync.WaitGroup

	// last is closed when the newest task has ended. Each task waits for the one before it.
	last chan struct{}
	err  error
}

// add is called with the keeper locked.
func (s *shrinker) add(f *finding, run *Run) {
	t := &shrinkTask{keeper: s.keeper, finding: f, bug: f.Bug, revision: f.revision, best: run}
	t.limits = s.keeper.limitsFor(&run.Result)
	if len(run.Earlier) > 0 {
		t.limits.Steps = s.keeper.Limits.Steps
	}
	previous, done := s.last, make(chan struct{})
	s.last = done
	s.tasks.Go(func() {
		defer close(done)
		if previous != nil {
			<-previous
		}
		background := s.keeper.background
		if background.Err() != nil {
			return
		}
		err := t.run(background)
		// Running out of time, or into another library, leaves a finding that is only longer.
		if background.Err() == nil && !errors.Is(err, executor.ErrNewLibrary) {
			s.err = cmp.Or(s.err, err)
		}
	})
}

func (s *shrinker) wait() error {
	s.tasks.Wait()
	return s.err
}

type shrinkTask struct {
	keeper   *Keeper
	finding  *finding
	bug      Bug
	revision int
	limits   trace.Limits
	quick    *executor.Executor
	examiner *Examiner

	best *Run // as written
	// ending is how a quick run of best ends, and position which of its inputs is being shrunk.
	ending   trace.Result
	position int
	// strict has a new process check each step, because a quick run cannot tell this bug from another.
	strict            bool
	runs, nextInstall int
	steps             uint64
}

var errOtherBug = errors.New("the input shows another bug")

// Of a longer sequence, only the last inputs are shrunk.
const maxShrunkInputs = 8

func (t *shrinkTask) run(ctx context.Context) (err error) {
	k := t.keeper
	if t.examiner, err = newExaminer(ctx, k.target, executor.Spawn, &k.symbols); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.examiner.Close()) }()
	kinds := []executor.Kind{executor.Judge}
	if !k.target.Source.Untyped() && k.target.Deterministic() {
		kinds = slices.Insert(kinds, 0, executor.InProcess) // far quicker, unless a shortcut hides the bug
	}
	for _, kind := range kinds {
		shows, err := t.shrinkOn(ctx, kind)
		if shows || err != nil {
			return err
		}
	}
	return nil
}

// shrinkOn reports whether that kind of executor shows the bug at all.
func (t *shrinkTask) shrinkOn(ctx context.Context, kind executor.Kind) (shows bool, err error) {
	if t.quick, err = executor.New(ctx, t.keeper.target, kind); err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, t.quick.Close()) }()
	t.ending, err = repeat(t.quick, t.best.Sequence(), t.limits)
	if err != nil || Suspect(t.keeper.target, &t.ending) != Suspect(t.keeper.target, &t.best.Result) {
		return false, err
	}
	t.nextInstall = firstInstall
	err = t.shrinkEach()
	if errors.Is(err, errOtherBug) {
		t.strict, t.runs, t.steps = true, 0, 0
		err = t.shrinkEach()
	}
	if errors.Is(err, errOtherBug) {
		return true, nil // the target is not deterministic
	}
	return true, err
}

func (t *shrinkTask) shrinkEach() error {
	last := len(t.best.Earlier)
	for t.position = last; t.position >= max(last+1-maxShrunkInputs, 0); t.position-- {
		shrunk, err := shrink.Run(t.caseOf(&t.best.Result), t.probe)
		if err != nil && !errors.Is(err, errShrunk) {
			return err
		}
		if err := t.install(shrunk.Input); err != nil {
			return err
		}
	}
	return nil
}

// caseOf returns the input that is being shrunk, as a run read it.
func (t *shrinkTask) caseOf(r *trace.Result) shrink.Case {
	if t.position == len(r.Earlier) {
		return shrink.Case{Input: r.Input, Values: r.Values}
	}
	return shrink.Case{Input: r.Earlier[t.position]}
}

// with returns the best sequence with another input in the place of the one that is being shrunk.
func (t *shrinkTask) with(input []byte) Sequence {
	inputs := t.best.Sequence()
	inputs[t.position] = input
	return inputs
}

func (t *shrinkTask) probe(input []byte) (read shrink.Case, same bool, err error) {
	if t.runs >= shrinkRuns || t.steps >= shrinkSteps {
		return read, false, errShrunk
	}
	r, err := repeat(t.quick, t.with(input), t.limits)
	t.runs, t.steps = t.runs+1, t.steps+r.Steps
	if r.Ending == trace.Timeout {
		t.runs += shrinkRuns / maxAttempts
	}
	if err != nil || !t.resembles(&r) {
		return read, false, err
	}
	read = t.caseOf(&r)
	if t.strict {
		t.runs += spawnRuns
		run, err := t.examiner.glance(t.with(read.Input), t.limits)
		if err != nil || t.shownBy(run) == nil {
			return read, false, err
		}
	}
	if t.runs >= t.nextInstall { // the campaign may end at any moment
		t.nextInstall, err = 4*t.runs, t.install(read.Input)
	}
	return read, true, err
}

func (t *shrinkTask) resembles(r *trace.Result) bool {
	want := &t.ending
	if len(want.Warnings) > 0 {
		return slices.ContainsFunc(t.examiner.classify(r), func(b Bug) bool { return b.Same(&t.bug) })
	}
	if t.bug.Kind == output.KindError {
		return r.ErrorReached && r.ErrorSite == want.ErrorSite
	}
	// Where a recursion runs out of stack is chance, and the place of a leak is that of all the run's.
	anywhere := t.bug.Detail == detailOverflow || len(want.MoreStacks) > 0
	return r.Ending == want.Ending && r.Signal == want.Signal && r.Overflow == want.Overflow && (anywhere || r.Address == want.Address)
}

// shownBy also insists on the detail, so that a finding's name stays true.
func (t *shrinkTask) shownBy(run *Run) *Bug {
	b := run.shows(&t.bug)
	if b != nil && b.Kind == t.bug.Kind && b.Detail == t.bug.Detail && b.ID == t.bug.ID {
		return b
	}
	return nil
}

// install confirms an input in a new process, and makes it the reproducer.
func (t *shrinkTask) install(input []byte) error {
	if slices.Equal(input, t.best.Sequence()[t.position]) {
		return nil
	}
	run, err := t.examiner.glance(t.with(input), t.limits)
	if err != nil {
		return err
	}
	b := t.shownBy(run)
	if b == nil {
		return errOtherBug
	}
	t.best, run.Stderr = run, t.examiner.Stderr()
	t.keeper.mu.Lock()
	defer t.keeper.mu.Unlock()
	if t.finding.revision != t.revision {
		return nil
	}
	return t.keeper.writeLocked(t.finding, b, run)
}
