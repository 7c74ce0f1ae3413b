package campaign

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"fizz/server/network/remote"
)

const (
	// A job that has lost its worker shares another's for this long, since the worker may come back.
	surplusTime = 10 * time.Second
	// Each job holds a search's state in this process, so workers cannot ask for any number.
	maxRemoteJobs = 1024
)

// crew keeps the list of jobs: Options.Jobs on this machine, and one for each slot that the workers
// have. One search could not keep several workers busy, as most of its batches depend on the one
// before. Only the loop calls a crew's methods.
type crew struct {
	roster *roster
	ended  chan ending
	// started counts all jobs so far, and hired holds the remote ones that are meant to go on.
	started int
	hired   []*remote.Executor
	// balanced is when there were last no more remote jobs than slots.
	balanced time.Time
}

type ending struct {
	number int
	cause  error
}

func newCrew(localJobs int) *crew {
	return &crew{roster: &roster{local: localJobs}, ended: make(chan ending), balanced: time.Now()}
}

func (w *crew) isWorking() bool { return w.roster.size() > 0 }

// start runs a job, which must have the number w.started, on a goroutine of its own.
func (w *crew) start(ctx context.Context, j *job, on process) {
	w.started++
	w.roster.add(j.number)
	go func() { w.ended <- ending{j.number, j.run(ctx, on)} }()
}

func (w *crew) hire(ctx context.Context, j *job, on *remote.Executor) {
	w.hired = append(w.hired, on)
	w.start(ctx, j, on)
}

// dismiss returns the cause of a job's end, or nil if the job was only retired.
func (w *crew) dismiss(e ending) error {
	w.roster.remove(e.number)
	if errors.Is(e.cause, remote.ErrRetired) {
		return nil
	}
	return e.cause
}

func (w *crew) hasVacancy(slots int) bool {
	w.hired = slices.DeleteFunc(w.hired, (*remote.Executor).Retired)
	return len(w.hired) < min(slots, maxRemoteJobs)
}

// retireSurplus ends the newest remote job if there have long been more than slots. Without any
// worker, the jobs wait with all that they know.
func (w *crew) retireSurplus(slots int) {
	w.hired = slices.DeleteFunc(w.hired, (*remote.Executor).Retired)
	if slots == 0 || len(w.hired) <= slots {
		w.balanced = time.Now()
	} else if time.Since(w.balanced) > surplusTime {
		w.hired[len(w.hired)-1].Retire()
	}
}

// roster has the numbers of the jobs that run. The jobs read it to divide the work among them.
type roster struct {
	local   int // how many local jobs there are; they have the first numbers
	mu      sync.Mutex
	running []int // in order
}

func (r *roster) add(number int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running = append(r.running, number)
}

func (r *roster) remove(number int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running = slices.DeleteFunc(r.running, func(n int) bool { return n == number })
}

func (r *roster) size() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.running)
}

// rank is a job's place among those that run. Local jobs keep theirs, so that a seed repeats a run.
func (r *roster) rank(number int) (rank, jobs int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	firstRemote, _ := slices.BinarySearch(r.running, r.local)
	remotes := r.running[firstRemote:]
	rank = number
	if number >= r.local {
		rank = r.local + slices.Index(remotes, number)
	}
	return rank, r.local + len(remotes)
}
