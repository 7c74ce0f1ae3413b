// Package executor runs batches on a target on this machine.
package executor

import (
	"context"
	"errors"
	"reflect"
	"time"

	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

// ErrTooLate ends a batch after Executor.LastStart.
var ErrTooLate = errors.New("the time to start runs is up")

// Spent is the work that an executor has done.
type Spent struct {
	Executions, Steps uint64
}

// Since is the work done after before.
func (s Spent) Since(before Spent) Spent {
	return Spent{Executions: s.Executions - before.Executions, Steps: s.Steps - before.Steps}
}

// Executor is a trace.Runner for one target process at a time. It is for one goroutine.
type Executor struct {
	// LastStart, unless zero, makes Run fail with ErrTooLate at the end of the first run after that time.
	LastStart time.Time

	ctx     context.Context
	target  *Target
	kind    Kind
	region  *abi.Region
	process *process // nil until needed
	// lessons is the version of the target's that the process was started with.
	lessons uint32
	setup   abi.Setup
	decoder *abi.Decoder
	spent   Spent
	runCost uint64
	// countsAllocations is set by the first batch that needs it, since it makes each allocation slower.
	countsAllocations bool
	// mayHaveLeftovers says that the process's scratch folder may hold files of a run that was cut short.
	mayHaveLeftovers bool
	// suspects is the index in the batch up to which inputs run alone, to see which does damage.
	suspects int

	stderr []byte
	detail detail
	// unsymbolized is the last run, if stderr holds a report without names.
	unsymbolized       *trace.Batch
	unsymbolizedDetail detail
}

// New returns an executor whose batches fail once ctx is done. The kind comes from Target.Choose.
func New(ctx context.Context, target *Target, kind Kind) (*Executor, error) {
	region, err := abi.NewRegion()
	if err != nil {
		return nil, err
	}
	e := &Executor{ctx: ctx, target: target, kind: kind, region: region}
	e.detail = detail{names: kind == Shown, shown: kind == Shown, searches: !kind.judges()}
	e.decoder = e.Decoder()
	e.runCost = e.findRunCost()
	return e, nil
}

// Output is what the target wrote at the last hand-over, undecoded.
func (e *Executor) Output() []byte { return e.region.Output() }

// Decoder returns a new decoder for Output.
func (e *Executor) Decoder() *abi.Decoder {
	p := e.target.Program
	decoder := abi.NewDecoder(abi.Hello{Sites: len(p.Sites), Slots: p.Slots()})
	decoder.Untyped = e.target.Source.Untyped()
	return decoder
}

// Close ends the target.
func (e *Executor) Close() error {
	e.stop()
	return e.region.Close()
}

// Spent counts all runs so far, visited or not.
func (e *Executor) Spent() Spent { return e.spent }

// RunCost is what a run costs before the program does anything, in steps.
func (e *Executor) RunCost() uint64 { return e.runCost }

// findRunCost looks through the program's needs. A search asks for the result at every pick of a parent.
func (e *Executor) findRunCost() uint64 {
	switch {
	case e.kind == Fork || e.kind == Judge:
		return 150_000
	case e.kind == Spawn:
		return 800_000
	case e.target.Source != trace.Harness && !e.target.onlyComputes(): // a snapshot
		return 10_000
	default:
		return 100
	}
}

// Stderr is the start and the end of what the last run of a Spawn executor wrote to standard error.
// A sanitizer's report in it is symbolised, which is slow.
func (e *Executor) Stderr() []byte {
	if e.unsymbolized != nil {
		e.symbolizeReport()
	}
	return e.stderr
}

// PlainStderr is Stderr without the symbolizer.
func (e *Executor) PlainStderr() []byte { return e.stderr }

func (e *Executor) stop() {
	if e.process != nil {
		e.stderr, e.unsymbolized = e.process.stop(), nil
		e.process = nil
	}
}

// Kind is the kind that it was made with.
func (e *Executor) Kind() Kind { return e.kind }

// Start starts the target ahead of the first batch.
func (e *Executor) Start() error { return e.ensureProcess() }

func (e *Executor) ensureProcess() error {
	t := e.target
	if e.process != nil && (e.lessons == t.learned.version.Load() || e.kind == Spawn) {
		return nil
	}
	known, version := t.learned.get()
	setup := t.setup(e.kind, known)
	setup.CountsAllocations = e.countsAllocations
	e.lessons = version
	if e.process != nil && reflect.DeepEqual(setup, e.setup) {
		return nil
	}
	e.stop()
	p, hello, err := start(e.ctx, t, e.region, setup, e.detail)
	if err != nil && setup.BindsNow && e.ctx.Err() == nil {
		t.learned.change(func(l *lessons) { l.bindsLazily = true })
		return e.ensureProcess()
	}
	if err != nil {
		return err
	}
	e.process, e.setup, e.mayHaveLeftovers = p, setup, false
	if hello.Threads && !setup.Late && len(setup.Primers) > 0 {
		t.learned.change(func(l *lessons) { l.startsThreads = true })
		return e.ensureProcess()
	}
	if hello.Slots != t.Program.Slots() || hello.Sites != len(t.Program.Sites) {
		e.stop()
		return errors.New(t.path + " changed while fizz was running; start again")
	}
	return nil
}

// isLate spares an executor that has not run anything yet.
func (e *Executor) isLate() bool {
	return !e.LastStart.IsZero() && e.spent.Executions > 0 && time.Now().After(e.LastStart)
}

// Run implements trace.Runner. An input that takes the target down costs only itself.
func (e *Executor) Run(b *trace.Batch, visit trace.Visit) error {
	if b.Guide != nil {
		e.region.WriteGuide(b.Guide, b.Changed)
	}
	if !e.countsAllocations && (b.ListsAllocations || b.Limits.Failures.Len() > 0) {
		e.countsAllocations = true
		e.stop()
	}
	e.suspects = 0
	if b.NewProcess {
		e.stop()
	}
	if e.kind == Spawn { // it sets a harness up anew in every run
		_, priming := e.target.Primers()
		b = new(*b)
		b.Limits.Time += 2 * priming
	}
	for next := 0; next < len(b.Inputs); {
		if err := e.ctx.Err(); err != nil {
			return err
		}
		if e.isLate() {
			return ErrTooLate
		}
		if e.mayHaveLeftovers && e.target.distrustsCuts() {
			e.stop()
		}
		if err := e.ensureProcess(); err != nil {
			return err
		}
		done, goOn, err := e.exchange(b, next, visit)
		if err != nil || !goOn {
			return err
		}
		next += done
	}
	return nil
}
