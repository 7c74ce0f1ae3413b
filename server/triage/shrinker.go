package triage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"fizz/server/executor"
	"fizz/server/shrink"
	"fizz/server/trace"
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
	ctx    context.Context
	keeper *Keeper
	tasks  sync.WaitGroup

	mu  sync.Mutex // held for a whole task
	err error
}

// add is called with the keeper locked.
func (s *shrinker) add(f *finding, run *Run) {
	t := &shrinkTask{keeper: s.keeper, finding: f, bug: f.Bug, revision: f.revision, best: run, limits: s.keeper.limitsFor(&run.Result)}
	s.tasks.Go(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.ctx.Err() != nil {
			return
		}
		// Running out of time, or into another library, leaves a finding that is only longer.
		if err := t.run(s.ctx); s.ctx.Err() == nil && !errors.Is(err, executor.ErrNewLibrary) {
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
	// strict has a new process check each step, because a quick run cannot tell this bug from another.
	strict            bool
	runs, nextInstall int
	steps             uint64
}

var errAstray = errors.New("the input shows another bug")

func (t *shrinkTask) run(ctx context.Context) (err error) {
	target, kind := t.keeper.target, executor.Fork
	if !target.Source.Untyped() && len(target.Program.Obstacles) == 0 {
		kind = executor.InProcess // a reset leaves nothing of the run before
	}
	if t.quick, err = executor.New(ctx, target, kind); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.quick.Close()) }()
	if t.examiner, err = NewExaminer(ctx, target); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.examiner.Close()) }()

	t.nextInstall = firstInstall
	if err = t.shrink(); errors.Is(err, errAstray) {
		t.strict, t.runs, t.steps = true, 0, 0
		err = t.shrink()
	}
	if errors.Is(err, errAstray) {
		return nil // the target is not deterministic
	}
	return err
}

func (t *shrinkTask) shrink() error {
	shrunk, err := shrink.Run(shrink.Case{Input: t.best.Input, Values: t.best.Values}, t.probe)
	if err != nil && !errors.Is(err, errShrunk) {
		return err
	}
	return t.install(shrunk.Input)
}

func (t *shrinkTask) probe(input []byte) (read shrink.Case, same bool, err error) {
	if t.runs >= shrinkRuns || t.steps >= shrinkSteps {
		return read, false, errShrunk
	}
	r, err := repeat(t.quick, input, t.limits)
	t.runs, t.steps = t.runs+1, t.steps+r.Steps
	if r.Ending == trace.Timeout {
		t.runs += shrinkRuns / maxAttempts
	}
	if err != nil || !t.resembles(&r) {
		return read, false, err
	}
	if t.strict {
		t.runs += spawnRuns
		if run, err := t.examiner.glance(r.Input, t.limits); err != nil || t.shownBy(run) == nil {
			return read, false, err
		}
	}
	if t.runs >= t.nextInstall { // the campaign may end at any moment
		t.nextInstall, err = 4*t.runs, t.install(r.Input)
	}
	return shrink.Case{Input: r.Input, Values: r.Values}, true, err
}

func (t *shrinkTask) resembles(r *trace.Result) bool {
	symptoms := symptomsOf(t.keeper.program, r)
	for i, want := range symptomsOf(t.keeper.program, &t.best.Result) {
		if t.best.Bugs[i].Same(&t.bug) {
			return slices.ContainsFunc(symptoms, func(s symptom) bool {
				return s == want || t.bug.Detail == detailOverflow && s.kind == want.kind && s.overflow == want.overflow
			})
		}
	}
	return false
}

// shownBy also insists on the detail, so that a finding's name stays true.
func (t *shrinkTask) shownBy(run *Run) *Bug {
	if b := run.shows(&t.bug); b != nil && b.Kind == t.bug.Kind && b.Detail == t.bug.Detail && b.ID == t.bug.ID {
		return b
	}
	return nil
}

// install confirms an input in a new process, and makes it the reproducer.
func (t *shrinkTask) install(input []byte) error {
	if slices.Equal(input, t.best.Input) {
		return nil
	}
	run, err := t.examiner.glance(input, t.limits)
	if err != nil {
		return err
	}
	b := t.shownBy(run)
	if b == nil {
		return errAstray
	}
	t.best, run.Stderr = run, t.examiner.Stderr()
	t.keeper.mu.Lock()
	defer t.keeper.mu.Unlock()
	if t.finding.revision != t.revision {
		return nil
	}
	return t.keeper.write(t.finding, b, run)
}
