package triage

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"time"

	"fizz/server/results/output"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

const (
	// A full run may take the whole time limit, so the backlog rests this many times as long as it
	// has worked. If hangs fail the job, it does not rest.
	restFactor = 15
	// After this many hangs in one loop, only a new outcome earns an input that is cut there a run.
	hangsPerLoop = 3
	// Unless they fail the job, this many more hangs end the work that is left after the search.
	lastHangs = 2
	// The backlog's inputs together.
	maxBacklogBytes = 16 << 20
	// A sample joins only a backlog shorter than this.
	maxWaitingSamples = 64
)

// urgency orders the backlog.
type urgency int

const (
	sampled urgency = iota // its run covered nothing new, and stands for many like it
	ordinary
	newOutcome // its run covered one
	imported   // the user or another fuzzer gave it, so it does not wait for a rest
)

// Imported is the analysis of seeds, and of inputs from other fuzzers.
const Imported = "import"

func urgencyOf(analysis string, fresh bool) urgency {
	switch {
	case analysis == Imported:
		return imported
	case fresh:
		return newOutcome
	default:
		return ordinary
	}
}

type unfinished struct {
	analysis string
	input    []byte
	urgency  urgency
	// cutAt is 1 + the site at which the steps ran out, or 0.
	cutAt uint64
}

// backlog gives the inputs whose runs were cut short a full run, beside the search. Only that tells
// a long run from a hang, and from a crash at its end.
type backlog struct {
	keeper *Keeper
	wake   chan struct{}
	done   chan struct{}
	err    error
	// completed has each cutAt of a run that later ended by itself.
	completed map[uint64]bool
	longRuns  int

	mu        sync.Mutex
	waiting   []unfinished
	added     map[string]bool
	bytes     int
	dropped   int
	hangs     map[uint64]int // by cutAt
	finishing bool
}

func (b *backlog) start(k *Keeper) {
	b.keeper, b.wake, b.done = k, make(chan struct{}, 1), make(chan struct{})
	b.added, b.hangs, b.completed = map[string]bool{}, map[uint64]int{}, map[uint64]bool{}
	go func() {
		defer close(b.done)
		err := b.work()
		if k.background.Err() == nil && !errors.Is(err, executor.ErrNewLibrary) {
			b.err = err
		}
	}()
}

func (b *backlog) add(analysis string, r *trace.Result, u urgency) {
	b.mu.Lock()
	defer b.mu.Unlock()
	name := output.InputName(r.Input)
	if b.added[name] {
		return
	}
	if u == sampled && len(b.waiting) >= maxWaitingSamples {
		return
	}
	if b.bytes > maxBacklogBytes && u != imported {
		b.dropped++
		return
	}
	if u != sampled {
		b.added[name] = true
	}
	item := unfinished{analysis: analysis, input: slices.Clone(r.Input), urgency: u}
	if r.Limit == trace.StepLimit {
		item.cutAt = r.Address
	}
	b.waiting, b.bytes = append(b.waiting, item), b.bytes+len(item.input)
	b.signal()
}

func (b *backlog) signal() {
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

// finish works without rests until nothing is left, or the keeper's context is done.
func (b *backlog) finish() error {
	b.mu.Lock()
	b.finishing = true
	b.mu.Unlock()
	b.signal()
	<-b.done
	return b.err
}

func (b *backlog) unjudged() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	count := b.dropped
	for _, item := range b.waiting {
		if item.urgency != sampled {
			count++
		}
	}
	return count
}

// next returns the most urgent input, unless that must wait for the rest. It stays in the backlog.
func (b *backlog) next(resting bool) (item unfinished, ok, finishing bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = slices.DeleteFunc(b.waiting, func(each unfinished) bool {
		if !b.isKnownHang(each) && !b.isLateSample(each) {
			return false
		}
		b.bytes -= len(each.input)
		return true
	})
	if len(b.waiting) == 0 {
		return item, false, b.finishing
	}
	item = slices.MinFunc(b.waiting, func(x, y unfinished) int {
		return cmp.Or(cmp.Compare(y.urgency/imported, x.urgency/imported),
			cmp.Compare(b.hangs[x.cutAt], b.hangs[y.cutAt]), cmp.Compare(y.urgency, x.urgency))
	})
	return item, !resting || b.finishing || item.urgency == imported, b.finishing
}

func (b *backlog) isLateSample(item unfinished) bool {
	return b.finishing && item.urgency == sampled && !b.keeper.FailOn.Has(output.KindHang)
}

func (b *backlog) isKnownHang(item unfinished) bool {
	most := hangsPerLoop
	if b.finishing {
		most = 1
	}
	mayBeAnother := item.urgency == newOutcome && b.keeper.FailOn.Has(output.KindHang)
	return b.hangs[item.cutAt] >= most && item.urgency != imported && !mayBeAnother
}

func (b *backlog) remove(item unfinished, run *Run) {
	b.mu.Lock()
	defer b.mu.Unlock()
	before := len(b.waiting)
	b.waiting = slices.DeleteFunc(b.waiting, func(each unfinished) bool { return slices.Equal(each.input, item.input) })
	b.bytes -= (before - len(b.waiting)) * len(item.input)
	if run.Ending != trace.Timeout {
		return
	}
	loop := map[uint64]bool{item.cutAt: true}
	for _, site := range run.Loop {
		loop[uint64(site)+1] = true
	}
	for cutAt := range loop {
		b.hangs[cutAt]++
	}
}

func (b *backlog) work() (err error) {
	k := b.keeper
	c, err := k.newConfirmer(k.background)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.close()) }()

	rest, hangsLeft := time.Duration(restFactor), lastHangs
	if k.FailOn.Has(output.KindHang) {
		rest, hangsLeft = 0, -1
	}
	var restEnd time.Time
	for hangsLeft != 0 && !k.hasStopped() {
		item, ok, finishing := b.next(time.Now().Before(restEnd))
		isLate := !k.LastStart.IsZero() && time.Now().After(k.LastStart) && item.urgency < newOutcome
		if finishing && (!ok || isLate) {
			return nil
		}
		if !ok {
			if err := b.wait(restEnd); err != nil {
				return err
			}
			continue
		}
		began := time.Now()
		run, err := b.runInFull(c, item)
		if err != nil {
			return err
		}
		b.remove(item, run)
		restEnd = time.Now().Add(rest * time.Since(began))
		if finishing && run.Ending == trace.Timeout && item.urgency != imported {
			hangsLeft--
		}
	}
	return nil
}

func (b *backlog) wait(restEnd time.Time) error {
	var rested <-chan time.Time
	if time.Now().Before(restEnd) {
		rested = time.After(time.Until(restEnd))
	}
	select {
	case <-b.wake:
	case <-rested:
	case <-b.keeper.background.Done():
	}
	return b.keeper.background.Err()
}

// isFirstAt reports, once for each site, that a run which was cut there has ended by itself.
func (b *backlog) isFirstAt(cutAt uint64) bool {
	first := !b.completed[cutAt]
	b.completed[cutAt] = true
	return first
}
