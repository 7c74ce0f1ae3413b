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
	// A first call gets this long, so that a harness which hangs on it holds nothing up. If all meet
	// that limit, one gets up to longestSetUp.
	probeTime    = 200 * time.Millisecond
	longestSetUp = 15 * time.Second
	setUpRuns    = 15 // or this many times the limit of a run, if that is less
)

// Priming looks for the set-up that a harness does on its first call.
type Priming struct {
	// Judge is an executor of that kind.
	Judge  *Executor
	Limits trace.Limits
	// Crashed hears of each run that ends in a fault, which may never come again. Its Earlier is set.
	Crashed func(*trace.Result) error
	// Witnesses are inputs that a primer must leave as much work to do as they had.
	Witnesses [][]byte
}

// Probe tries a few plain inputs. It takes at most a third of the time left, unless that is 0.
func (p Priming) Probe(timeLeft time.Duration) error {
	if p.Judge.target.Source != trace.Harness {
		return nil
	}
	longest := min(longestSetUp, setUpRuns*p.Limits.Time)
	if timeLeft > 0 {
		longest = min(longest, timeLeft/3)
	}
	p.Limits.Steps, p.Limits.Time = 0, min(p.Limits.Time, probeTime)
	if _, err := p.Try(nil); err != nil || !p.Judge.target.TakesAnyBytes() {
		return err
	}
	// A harness may return at once from an input that is too short. If two others both meet the time
	// limit, the cause is more likely a set-up than their content.
	probe := func(filler byte) []byte { return bytes.Repeat([]byte{filler}, min(probeSize, p.Limits.Bytes)) }
	for _, filler := range []byte{'a', 0} {
		late, err := p.Try(probe(filler))
		if err != nil || !late {
			return err
		}
	}
	p.Limits.Time = max(p.Limits.Time, longest)
	_, err := p.Try(probe('a'))
	return err
}

// Try makes an input a primer if it costs far less the second time. It reports whether the first
// time met the time limit.
func (p Priming) Try(input []byte) (late bool, err error) {
	learned := p.Judge.target.learned
	known, _ := learned.get()
	if len(known.primers) == maxPrimers {
		return false, nil
	}
	before := known.primers[len(known.primersFor(Judge)):]
	first, err := p.measure(before, input)
	if err != nil || !first.completed {
		return first.late, err
	}
	second, err := p.measure(append(slices.Clone(before), input), input)
	if err != nil || !second.completed {
		return false, err
	}
	// The second time includes the first. A short saving may only mean that the machine was busy.
	saved := 2*first.time - second.time
	if saved > slowSetUp && saved < time.Second {
		again, err := p.measure(before, input)
		if err != nil {
			return false, err
		}
		saved = min(saved, again.time)
	}
	// The time of a long run varies by more than slowSetUp.
	if saved <= slowSetUp || saved < first.time/2 || known.startsThreads {
		saved = 0
	}
	if saved == 0 && first.steps <= 2*second.steps+costlySetUp {
		return false, nil
	}
	if spoils, err := p.spoils(before, input); spoils || err != nil {
		return false, err
	}
	learned.change(func(l *lessons) {
		l.primers = append(slices.Clone(l.primers), slices.Clone(input))
		l.primingTime += saved
	})
	return false, nil
}

// spoils reports whether an input makes a witness give up early, as by setting a limit on memory. Such
// an input also costs less the second time, but as a primer it would hide bugs from every run.
func (p Priming) spoils(before [][]byte, input []byte) (bool, error) {
	for _, witness := range p.Witnesses {
		// The witness goes first too, since it may do a set-up itself.
		earlier := append(slices.Clone(before), witness)
		usual, err := p.measure(earlier, witness)
		if err != nil {
			return false, err
		}
		after, err := p.measure(append(earlier, input), witness)
		if err != nil || usual.completed && 2*after.steps < usual.steps {
			return true, err
		}
	}
	return false, nil
}

type cost struct {
	completed, late bool
	steps           uint64
	time            time.Duration
}

func (p Priming) measure(earlier [][]byte, input []byte) (c cost, err error) {
	if err := p.Judge.Start(); err != nil {
		return c, err
	}
	b := trace.Exactly(input, p.Limits)
	b.Earlier = earlier
	var crash *trace.Result
	began := time.Now()
	err = p.Judge.Run(b, func(_ int, r *trace.Result) bool {
		c = cost{completed: r.Ending == trace.Normal && !r.Exited, late: r.Ending == trace.Timeout, steps: r.Steps}
		if r.Ending != trace.Normal && !c.late {
			crash = &trace.Result{
				Ending: r.Ending, Signal: r.Signal, Overflow: r.Overflow, WroteInput: r.WroteInput, Lost: r.Lost, ErrorReached: r.ErrorReached, ErrorSite: r.ErrorSite,
				Evidence: r.Evidence, Input: input,
			}
			crash.Earlier = earlier
		}
		return true
	})
	c.time = time.Since(began)
	if err == nil && crash != nil {
		err = p.Crashed(crash)
	}
	return c, err
}
