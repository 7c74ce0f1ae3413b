package triage

import (
	"context"
	"slices"

	"fizz/server/executor"
	"fizz/server/symbols"
	"fizz/server/trace"
)

// Run is all that a new process shows of an input.
type Run struct {
	trace.Result
	Stderr []byte
	Bugs   []Bug
}

// Examiner runs each input in a new process. It is for one goroutine.
type Examiner struct {
	*executor.Executor
	target  *executor.Target
	symbols symbols.Table
}

// NewExaminer returns an examiner that fails once ctx is done.
func NewExaminer(ctx context.Context, target *executor.Target) (*Examiner, error) {
	spawns, err := executor.New(ctx, target, executor.Spawn)
	return &Examiner{Executor: spawns, target: target}, err
}

// Examine runs an input.
func (e *Examiner) Examine(input []byte, limits trace.Limits) (*Run, error) {
	run, err := e.glance(input, limits)
	if err == nil {
		run.Stderr = e.Stderr()
	}
	return run, err
}

// glance leaves a sanitizer's report without names, which take a quarter of a second to find.
func (e *Examiner) glance(input []byte, limits trace.Limits) (*Run, error) {
	r, err := repeat(e.Executor, input, limits)
	if err != nil {
		return nil, err
	}
	stderr := e.PlainStderr()
	return &Run{r, stderr, Classify(e.target.Program, e.symbols.Resolve, &r, stderr)}, nil
}

// shows returns the run's account of a bug, or nil.
func (r *Run) shows(b *Bug) *Bug {
	if i := slices.IndexFunc(r.Bugs, func(shown Bug) bool { return shown.Same(b) }); i >= 0 {
		return &r.Bugs[i]
	}
	return nil
}

// repeat runs exactly these bytes, as a validator will, and returns a copy of the result.
func repeat(on trace.Runner, input []byte, limits trace.Limits) (trace.Result, error) {
	var again trace.Result
	err := on.Run(trace.Exactly(input, limits), func(_ int, r *trace.Result) bool {
		again = *r
		again.Input, again.Values, again.Hits = slices.Clone(r.Input), slices.Clone(r.Values), slices.Clone(r.Hits)
		again.Stack, again.Approaches = slices.Clone(r.Stack), nil
		return true
	})
	return again, err
}
