package executor

import (
	"bytes"
	"slices"
	"time"

	"fizz/server/target/trace"
)

// Many harnesses set themselves up on their first call. A search would cut that run short, and
// begin it again in every new process. So an input that does the set-up becomes a primer, which
// runs once as part of the target's start.
const (
	maxPrimers = 8
	probeSize  = 64
	// A set-up of fewer steps fits into a search's lowest limits.
	costlySetUp = 10_000
	// A judge pays for a quicker set-up with every input, so as to be a fresh process.
	slowSetUp = 100 * time.Millisecond
	// A first call gets this long at most, so that a harness which hangs on it holds nothing up.
	// If every first call meets its limit, one gets this many times as long.
	probeTime      = time.Second
	setUpAllowance = 15
)

// Prime looks for the set-up that a harness does on its first call. The executor is a Judge.
func (e *Executor) Prime(limits trace.Limits) error {
	if e.target.Source != trace.Harness {
		return nil
	}
	limits.Steps, limits.Time = 0, min(limits.Time, probeTime)
	if _, err := e.TryPrimer(nil, limits); err != nil {
		return err
	}
	// A harness may return at once from an input that is too short. If two others both meet the time
	// limit, the cause is more likely a set-up than their content.
	probe := func(filler byte) []byte { return bytes.Repeat([]byte{filler}, min(probeSize, limits.Bytes)) }
	for _, filler := range []byte{'a', 0} {
		late, err := e.TryPrimer(probe(filler), limits)
		if err != nil || !late {
			return err
		}
	}
	_, err := e.TryPrimer(probe('a'), e.patient(limits))
	return err
}

// patient leaves at least half of the campaign for the search.
func (e *Executor) patient(limits trace.Limits) trace.Limits {
	limits.Time *= setUpAllowance
	if deadline, ok := e.ctx.Deadline(); ok {
		limits.Time = min(limits.Time, max(time.Until(deadline)/2, time.Millisecond))
	}
	return limits
}

// TryPrimer makes an input a primer if it costs far less the second time. It reports whether the
// first time met the time limit. The executor is a Judge.
func (e *Executor) TryPrimer(input []byte, limits trace.Limits) (late bool, err error) {
	known, _ := e.target.learned.get()
	if len(known.primers) == maxPrimers {
		return false, nil
	}
	before := known.primers[len(known.primersFor(e.kind)):]
	first, err := e.measure(before, input, limits)
	if err != nil || !first.completed {
		return first.late, err
	}
	second, err := e.measure(append(slices.Clone(before), input), input, limits)
	if err != nil || !second.completed {
		return false, err
	}
	// The second time includes the first.
	saved := 2*first.time - second.time
	if saved > slowSetUp { // or else the machine was busy
		again, err := e.measure(before, input, limits)
		if err != nil {
			return false, err
		}
		saved = min(saved, again.time)
	}
	if saved <= slowSetUp || known.startsThreads {
		saved = 0
	}
	if saved > 0 || first.steps > 2*second.steps+costlySetUp {
		e.target.learned.change(func(l *lessons) {
			l.primers = append(slices.Clone(l.primers), slices.Clone(input))
			l.primingTime += saved
		})
	}
	return false, nil
}

type cost struct {
	completed, late bool
	steps           uint64
	time            time.Duration
}

func (e *Executor) measure(earlier [][]byte, input []byte, limits trace.Limits) (c cost, err error) {
	if err := e.ensureProcess(); err != nil {
		return c, err
	}
	b := trace.Exactly(input, limits)
	b.Earlier = earlier
	began := time.Now()
	err = e.Run(b, func(_ int, r *trace.Result) bool {
		c = cost{completed: r.Ending == trace.Normal && !r.Exited, late: r.Ending == trace.Timeout, steps: r.Steps}
		return true
	})
	c.time = time.Since(began)
	return c, err
}
