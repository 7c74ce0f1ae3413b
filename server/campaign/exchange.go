package campaign

import (
	"slices"
	"sync"
)

// exchange passes the inputs that one job keeps to all the others.
type exchange struct {
	mu      sync.Mutex
	inboxes [][][]byte
	left    []bool // jobs that have ended, whose inboxes would only grow
}

func newExchange(jobs int) *exchange {
	return &exchange{inboxes: make([][][]byte, jobs), left: make([]bool, jobs)}
}

func (x *exchange) leave(job int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.inboxes[job], x.left[job] = nil, true
}

func (x *exchange) publish(from int, input []byte) {
	if len(x.inboxes) < 2 {
		return
	}
	input = slices.Clone(input)
	x.mu.Lock()
	defer x.mu.Unlock()
	for job := range x.inboxes {
		if job != from && !x.left[job] {
			x.inboxes[job] = append(x.inboxes[job], input)
		}
	}
}

// inject gives an input from outside the campaign to every job.
func (x *exchange) inject(input []byte) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for job := range x.inboxes {
		if !x.left[job] {
			x.inboxes[job] = append(x.inboxes[job], input)
		}
	}
}

func (x *exchange) collect(job int) [][]byte {
	x.mu.Lock()
	defer x.mu.Unlock()
	inputs := x.inboxes[job]
	x.inboxes[job] = nil
	return inputs
}
