package executor

import (
	"cmp"
	"errors"
	"time"

	"fizz/server/target/trace"
)

// The runtime enforces the time limit. The server steps in only if that fails, this much later.
const stallMargin = 2 * time.Second

// Of the inputs before a run's own, this many may use all their time.
const slowEarlier = 16

// A judged run's waits for a processor are left out of its time, up to this many times its limit.
const busiest = 8

// exchange lends the region to the target once, and returns how many inputs that dealt with.
func (e *Executor) exchange(b *trace.Batch, first int, visit trace.Visit) (done int, goOn bool, err error) {
	count := e.send(b, first)
	if err = e.process.command(); err == nil {
		err = e.await(e.patience(b), count)
	}
	if err != nil || e.kind == Spawn {
		e.stop()
	}
	damaged := !e.region.Intact() || errors.As(err, new(damage))
	if !damaged {
		progress := e.region.ReadProgress()
		ran := min(progress.Done, count)
		e.spent.Executions += uint64(ran)
		e.spent.Steps += progress.Steps
		done, goOn = e.visitAll(b, first, ran, visit)
		damaged = done < ran
		if !damaged && err == nil && done > 0 {
			return done, goOn, nil
		}
	}
	e.stop()
	if err != nil && e.ctx.Err() != nil {
		return done, false, e.ctx.Err()
	}
	if errors.Is(err, ErrTooLate) {
		return done, false, err
	}
	if !damaged {
		library := e.region.NewLibrary()
		if e.target.canAdd(library) {
			e.target.seen.add(library)
			return done, false, ErrNewLibrary
		}
		if !goOn || done == count {
			return done, goOn, nil
		}
	} else if wipeErr := e.region.Wipe(); wipeErr != nil {
		return done, false, wipeErr
	} else if count > 1 {
		e.suspects = first + count
		return done, true, nil
	}
	e.spent.Executions++
	input := b.Inputs[first+done]
	return done + 1, visit(first+done, lostResult(input[:min(len(input), b.Limits.Bytes)], err)), nil
}

func (e *Executor) send(b *trace.Batch, first int) int {
	if e.kind != Spawn && first >= e.suspects {
		return e.region.WriteBatch(b, first)
	}
	one := *b
	one.Inputs = b.Inputs[:first+1]
	return e.region.WriteBatch(&one, first)
}

// patience is how long the runtime may take over one input.
func (e *Executor) patience(b *trace.Batch) time.Duration {
	limit := b.Limits.Time * time.Duration(min(1+len(b.Earlier), slowEarlier))
	patience := 2*limit + stallMargin // the runtime may run an input twice
	if e.kind.judges() {
		patience += busiest * limit
	}
	if e.setup.Late {
		_, priming := e.target.Primers()
		patience += busiest * (e.target.startTime + priming)
	}
	if len(e.target.Sanitizers.Set) > 0 {
		patience += symbolizingTime
	}
	return patience
}

func (e *Executor) await(patience time.Duration, count int) error {
	done, since := 0, time.Time{}
	return e.process.await(e.ctx, func() error {
		now := min(e.region.ReadProgress().Done, count)
		if now > done && e.isLate() {
			return ErrTooLate
		}
		if now > done || since.IsZero() {
			done, since = now, time.Now()
		}
		return stalledAfter(since, patience)
	})
}

// visitAll visits the results of the inputs that ran, and returns how many of those come before any
// damage to the output.
func (e *Executor) visitAll(b *trace.Batch, first, ran int, visit trace.Visit) (sound int, goOn bool) {
	e.decoder.Reset(e.region.Output())
	reportsAll := b.VisitsAll()
	for e.decoder.More() && sound < ran {
		i, result, err := e.decoder.Next(b.Inputs[first : first+ran])
		if err != nil || i < sound || reportsAll && i > sound {
			return sound, true
		}
		if result.Stack != nil || result.Failed != nil || hasSanitizerReport(result) {
			e.explain(b, result)
		}
		e.trackLeftovers(result)
		sound = i + 1
		if !visit(first+i, result) {
			return ran, false
		}
	}
	if reportsAll {
		return sound, true
	}
	return ran, true
}

// trackLeftovers keeps AfterCut set when a harness gets a new worker. The runtime clears it then, but
// the files that the cut run has left are still there, such as a lock file.
func (e *Executor) trackLeftovers(r *trace.Result) {
	if e.target.Source != trace.Harness || !e.setup.Opens {
		return
	}
	r.AfterCut = r.AfterCut || e.mayHaveLeftovers
	endsBadly := r.Ending != trace.Normal && r.Ending != trace.Violation
	e.mayHaveLeftovers = e.mayHaveLeftovers || r.TooSlow || r.LeftFiles || r.AfterCut && endsBadly
}

// explain gives the frames their files' absolute paths.
func (e *Executor) explain(b *trace.Batch, r *trace.Result) {
	for _, stack := range r.AllStacks() {
		for i, frame := range stack {
			stack[i].Object = cmp.Or(anchored(frame.Object), e.target.path)
		}
	}
	if hasSanitizerReport(r) && r.Ending != trace.Timeout && e.kind == Spawn {
		e.rememberReport(b, r)
	}
}

// lostResult is what little is known of an input that the runtime could not report.
func lostResult(input []byte, cause error) *trace.Result {
	r := &trace.Result{Ending: trace.Violation, Lost: true, Input: input}
	var d damage
	if errors.Is(cause, errStalled) {
		r.Ending, r.Novel = trace.Timeout, true
	} else if errors.As(cause, &d) && d.signal != 0 {
		r.Ending, r.Signal, r.Novel = trace.Crash, d.signal, true
	}
	return r
}
