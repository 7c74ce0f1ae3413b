package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"fizz/server/network/remote"
	"fizz/server/search/engine"
	"fizz/server/target/executor"
)

const (
	staffingInterval = 20 * time.Millisecond
	// A job that has lost its worker shares another's for this long, since the worker may come back.
	surplusTime   = 10 * time.Second
	maxRemoteJobs = 1024
)

// crew runs the jobs: Options.Jobs on this machine, and one for each slot that the workers have.
// One search could not keep several workers busy, as most of its batches depend on the one before.
type crew struct {
	*campaign
	ended chan ending
	// started counts all jobs so far, and hired holds the remote ones that are meant to go on.
	started int
	hired   []*remote.Executor
	// ends are why jobs ended. After the first, no more start.
	ends []error

	mu      sync.Mutex
	running []int // the jobs' numbers, in order
}

type ending struct {
	number int
	cause  error
}

// search runs the jobs, reports on them meanwhile, and returns why they stopped.
func (c *campaign) search(ctx context.Context) (reason string, err error) {
	searching := ctx
	if deadline, ok := ctx.Deadline(); ok && c.Network.Enabled() {
		var cancel context.CancelFunc
		searching, cancel = context.WithDeadline(ctx, deadline.Add(-c.mergingTime()))
		defer cancel()
	}
	w := &crew{campaign: c, ended: make(chan ending)}
	if err := c.reporting(searching, w.run); err != nil {
		return "", err
	}
	if lost := c.exchange.lost(); lost > 0 {
		c.Log.Warn(fmt.Sprintf("%d imported inputs were never run, because they did not fit in memory; raise --max-memory", lost))
	}
	if reason, err = reasonFor(w.ends); err != nil || !c.Network.Enabled() {
		return reason, err
	}
	return reason, c.merge(ctx)
}

// run returns when all jobs have ended. Their errors are among the ends.
func (w *crew) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	end := func(cause error) {
		// A job that only ran out of work or executions leaves the others theirs.
		if w.ends = append(w.ends, cause); !errors.Is(cause, errDepleted) && !errors.Is(cause, engine.ErrSpent) {
			cancel()
		}
	}
	for range w.Jobs {
		process, err := executor.New(ctx, w.target, w.kind)
		if err != nil {
			end(err)
			break
		}
		w.start(ctx, process)
	}
	var ticks <-chan time.Time
	if w.Network.Enabled() {
		ticks = time.Tick(staffingInterval)
	}
	for staffed, began := time.Now(), time.Now(); len(w.running) > 0 || len(w.ends) == 0; {
		select {
		case e := <-w.ended:
			if w.remove(e.number); !errors.Is(e.cause, remote.ErrRetired) {
				end(e.cause)
			}
		case <-ticks:
			if err := cmp.Or(ctx.Err(), w.networkFailure(), w.goalReached(), w.staff(ctx, &staffed)); err != nil {
				end(err)
				ticks = nil
			} else if w.started == 0 && time.Since(began) > time.Second {
				w.network.conn.WarnOnce("waiting for a worker; start one with: fizz worker --connect " + w.network.conn.Address() + " TARGET")
			}
		}
	}
	return nil
}

// goalReached notices an error that another member reached.
func (c *campaign) goalReached() error {
	if errorReached, _ := c.keeper.Progress(); errorReached && c.Goal == Error {
		return errErrorReached
	}
	return nil
}

// staff brings the remote jobs in line with the workers. staffed is when there was last no surplus.
func (w *crew) staff(ctx context.Context, staffed *time.Time) error {
	_, slots := w.network.workers.Count()
	w.hired = slices.DeleteFunc(w.hired, (*remote.Executor).Retired)
	for len(w.hired) < min(slots, maxRemoteJobs) && len(w.ends) == 0 {
		process, err := w.network.workers.New(ctx, w.kind)
		if err != nil {
			return err
		}
		process.Impatient = w.Jobs > 0
		w.hired = append(w.hired, process)
		w.start(ctx, process)
	}
	// Without any worker, the jobs wait with all that they know.
	if slots == 0 || len(w.hired) <= slots {
		*staffed = time.Now()
	} else if time.Since(*staffed) > surplusTime {
		w.hired[len(w.hired)-1].Retire()
	}
	return nil
}

func (w *crew) start(ctx context.Context, on process) {
	j := &job{crew: w, number: w.started}
	w.started++
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running = append(w.running, j.number)
	go func() { w.ended <- ending{j.number, j.run(ctx, on)} }()
}

func (w *crew) remove(number int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running = slices.DeleteFunc(w.running, func(n int) bool { return n == number })
}

// rank is a job's place among those that run. Local jobs keep theirs, so that a seed repeats a run.
func (w *crew) rank(number int) (rank, jobs int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	local, _ := slices.BinarySearch(w.running, w.Jobs)
	if rank = number; number >= w.Jobs {
		rank = w.Jobs + slices.Index(w.running[local:], number)
	}
	return rank, w.Jobs + len(w.running) - local
}
