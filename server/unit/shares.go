package unit

import (
	"math"
	"sync"
	"time"

	"fizz/server/unit/explore"
)

// shares divides the user's limits among the functions. It may be used concurrently.
type shares struct {
	runs, jobs int

	mu sync.Mutex
	// time is what the jobs have left together, if timed, and functions how many are still to start.
	timed     bool
	time      time.Duration
	functions int
}

func newShares(o *Options, functions int) *shares {
	s := &shares{runs: DefaultRuns, jobs: max(min(o.Jobs, functions), 1), timed: o.Time > 0, functions: functions}
	s.time = o.Time * time.Duration(s.jobs)
	if o.MaxExecs > 0 {
		s.runs = int(min(max(o.MaxExecs/uint64(max(functions, 1)), 1), math.MaxInt32))
	} else if s.timed {
		s.runs = timedRuns
	}
	return s
}

// spend gives a search its budget. The time that it leaves goes to the later ones.
func (s *shares) spend(search func(explore.Budget) error) error {
	budget := explore.Budget{Runs: s.runs}
	if !s.timed {
		return search(budget)
	}
	s.mu.Lock()
	share := s.time / time.Duration(max(s.functions, 1))
	s.time, s.functions = s.time-share, s.functions-1
	s.mu.Unlock()
	budget.Deadline = time.Now().Add(share)
	err := search(budget)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.time += time.Until(budget.Deadline)
	return err
}
