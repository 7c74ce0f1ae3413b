package triage

import (
	"context"
	"slices"

	"fizz/server/results/output"
	"fizz/server/target/executor"
	"fizz/server/target/symbols"
	"fizz/server/target/trace"
)

// Sequence holds inputs that one process runs in order. Nearly always there is one.
type Sequence [][]byte

// Run is all that the program, without fizz's shortcuts, shows of a sequence. Its Result is that of
// the last input, and has the others as Earlier.
type Run struct {
	trace.Result
	Stderr []byte
	Bugs   []Bug
}

// Sequence returns what ran.
func (r *Run) Sequence() Sequence { return append(slices.Clone(r.Earlier), r.Input) }

// shows returns the run's account of a bug, or nil.
func (r *Run) shows(b *Bug) *Bug {
	i := slices.IndexFunc(r.Bugs, func(shown Bug) bool { return shown.Same(b) })
	if i < 0 {
		return nil
	}
	return &r.Bugs[i]
}

// Examiner runs inputs without fizz's shortcuts. It is for one goroutine.
type Examiner struct {
	*executor.Executor
	target  *executor.Target
	symbols *symbols.Table
}

// NewExaminer returns an examiner that starts a new process for each run, and fails once ctx is done.
func NewExaminer(ctx context.Context, target *executor.Target) (*Examiner, error) {
	return newExaminer(ctx, target, executor.Spawn, new(symbols.Table))
}

// NewExaminerOf is NewExaminer for any kind of executor that takes no shortcuts.
func NewExaminerOf(ctx context.Context, target *executor.Target, kind executor.Kind) (*Examiner, error) {
	return newExaminer(ctx, target, kind, new(symbols.Table))
}

func newExaminer(ctx context.Context, target *executor.Target, kind executor.Kind, table *symbols.Table) (*Examiner, error) {
	e, err := executor.New(ctx, target, kind)
	return &Examiner{Executor: e, target: target, symbols: table}, err
}

// Examine runs a sequence.
func (e *Examiner) Examine(inputs Sequence, limits trace.Limits) (*Run, error) {
	run, err := e.glance(inputs, limits)
	if err == nil {
		run.Stderr = e.Stderr()
	}
	return run, err
}

// glance leaves a sanitizer's report without names, which take a quarter of a second to find.
func (e *Examiner) glance(inputs Sequence, limits trace.Limits) (*Run, error) {
	run, err := e.runOn(e.Executor, inputs, limits)
	if err == nil && e.Kind() == executor.Spawn && slices.ContainsFunc(run.Bugs, isUnplacedLeak) {
		return e.runOn(e.WithFullStacks(), inputs, limits)
	}
	return run, err
}

func (e *Examiner) runOn(runner trace.Runner, inputs Sequence, limits trace.Limits) (*Run, error) {
	r, err := repeat(runner, inputs, limits)
	if err != nil {
		return nil, err
	}
	return &Run{r, e.PlainStderr(), e.classify(&r)}, nil
}

// A sanitizer follows frame pointers, so it loses the stack of a block that a library allocates.
func isUnplacedLeak(b Bug) bool { return b.Detail == detailLeak && b.Location == "" }

func (e *Examiner) classify(r *trace.Result) []Bug {
	bugs := Classify(e.target, e.symbols.Resolve, r)
	for i := range bugs {
		bugs[i].Arguments, bugs[i].FailedAllocations = e.Arguments(r.Input), e.FailedAllocations(r)
	}
	return bugs
}

// Arguments spells the command line that an input gives, or returns nil if it is no command line.
func (e *Examiner) Arguments(input []byte) *string {
	if e.target.Source != trace.Args {
		return nil
	}
	return new(output.SpellArguments(e.target.Command().Args, input))
}

// repeat runs exactly these bytes, as a validator will, and returns a copy of the result.
func repeat(on trace.Runner, inputs Sequence, limits trace.Limits) (trace.Result, error) {
	input := inputs[len(inputs)-1]
	limits.Bytes = max(limits.Bytes, len(input))
	b := trace.Exactly(input, limits)
	b.Earlier = inputs[:len(inputs)-1]
	var again trace.Result
	err := on.Run(b, func(_ int, r *trace.Result) bool {
		again = *r
		again.Input, again.Values, again.Hits = slices.Clone(r.Input), slices.Clone(r.Values), slices.Clone(r.Hits)
		again.Earlier, again.Approaches = slices.Clone(b.Earlier), nil
		return true
	})
	return again, err
}
