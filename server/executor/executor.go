// Package executor runs batches on a target on this machine.
package executor

import (
	"context"
	"errors"
	"time"

	"fizz/server/abi"
	"fizz/server/trace"
)

// The runtime enforces the time limit. The server steps in only if that fails, this much later.
const stallMargin = 2 * time.Second

// Spent is the work that an executor has done.
type Spent struct {
	Executions, Steps uint64
}

// Executor is a trace.Runner for one target process at a time. It is for one goroutine.
type Executor struct {
	ctx     context.Context
	target  *Target
	kind    Kind
	region  *abi.Region
	process *process // nil until needed
	decoder *abi.Decoder
	spent   Spent
	stderr  []byte
}

// New returns an executor whose batches fail once ctx is done. The kind comes from Target.Choose.
func New(ctx context.Context, target *Target, kind Kind) (*Executor, error) {
	region, err := abi.NewRegion()
	if err != nil {
		return nil, err
	}
	p := target.Program
	decoder := abi.NewDecoder(abi.Hello{Sites: len(p.Sites), Slots: p.Slots()})
	decoder.Untyped = target.Source.Untyped()
	return &Executor{ctx: ctx, target: target, kind: kind, region: region, decoder: decoder}, nil
}

// Close ends the target.
func (e *Executor) Close() error {
	e.stop()
	return e.region.Close()
}

// Spent counts all runs so far, visited or not.
func (e *Executor) Spent() Spent { return e.spent }

// RunCost is what a run costs before the program does anything, in steps.
func (e *Executor) RunCost() uint64 {
	switch e.kind {
	case Fork:
		return 150_000
	case Spawn:
		return 800_000
	default:
		return 100
	}
}

// Stderr is the start of what the last run of a Spawn executor wrote to standard error.
func (e *Executor) Stderr() []byte { return e.stderr }

func (e *Executor) stop() {
	if e.process != nil {
		e.stderr = e.process.stop()
		e.process = nil
	}
}

func (e *Executor) ensureProcess() error {
	if e.process != nil {
		return nil
	}
	p, hello, err := start(e.ctx, e.target, e.region, e.target.setup(e.kind))
	if err != nil {
		return err
	}
	e.process = p
	if hello.Slots != e.target.Program.Slots() || hello.Sites != len(e.target.Program.Sites) {
		e.stop()
		return errors.New(e.target.path + " changed while fizz was running; start again")
	}
	return nil
}

// Run implements trace.Runner. An input that takes the target down costs only itself.
func (e *Executor) Run(b *trace.Batch, visit trace.Visit) error {
	if b.Guide != nil {
		e.region.WriteGuide(b.Guide)
	}
	for next := 0; next < len(b.Inputs); {
		if err := e.ctx.Err(); err != nil {
			return err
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

// exchange lends the region to the target once, and returns how many inputs that dealt with.
func (e *Executor) exchange(b *trace.Batch, first int, visit trace.Visit) (done int, goOn bool, err error) {
	count := e.send(b, first)
	if err = e.process.command(); err == nil {
		err = e.await(b.Limits.Time, count)
	}
	if err != nil || e.kind == Spawn {
		e.stop()
	}
	progress := e.region.ReadProgress()
	done = min(progress.Done, count)
	e.spent.Executions += uint64(done)
	e.spent.Steps += progress.Steps

	goOn, sound := e.visitAll(b.Inputs[first:first+done], first, visit)
	if err != nil && e.ctx.Err() != nil {
		return done, false, e.ctx.Err()
	}
	switch {
	case sound < done:
		// The results after a damaged one cannot be found, so their inputs run again.
		done, err = sound, abi.ErrCorrupt
	case !goOn || done == count || err == nil && done > 0:
		return done, goOn, nil
	default:
		e.spent.Executions++
	}
	// The runtime could not report the next input, so report what little is known of it.
	e.stop()
	input := b.Inputs[first+done]
	return done + 1, visit(first+done, lostResult(input[:min(len(input), b.Limits.Bytes)], err)), nil
}

func (e *Executor) send(b *trace.Batch, first int) int {
	if e.kind != Spawn {
		return e.region.WriteBatch(b, first)
	}
	one := *b
	one.Inputs = b.Inputs[:first+1]
	return e.region.WriteBatch(&one, first)
}

func (e *Executor) await(limit time.Duration, count int) error {
	done, since := 0, time.Time{}
	return e.process.await(e.ctx, func() bool {
		if now := min(e.region.ReadProgress().Done, count); now > done || since.IsZero() {
			done, since = now, time.Now()
		}
		return time.Since(since) > limit+stallMargin
	})
}

// visitAll also returns how many of the inputs come before any damage to the output.
func (e *Executor) visitAll(inputs [][]byte, first int, visit trace.Visit) (goOn bool, sound int) {
	e.decoder.Reset(e.region.Output())
	for last := -1; e.decoder.More(); {
		i, result, err := e.decoder.Next(inputs)
		if err != nil || i <= last {
			e.stop()
			return true, last + 1
		}
		if last = i; !visit(first+i, result) {
			return false, len(inputs)
		}
	}
	return true, len(inputs)
}

func lostResult(input []byte, cause error) *trace.Result {
	r := &trace.Result{Ending: trace.Crash, Novel: true, Input: input, Values: make([]trace.Value, len(input))}
	if errors.Is(cause, errStalled) {
		r.Ending = trace.Timeout
	}
	for i := range r.Values {
		r.Values[i].Offset = uint32(i)
	}
	return r
}
