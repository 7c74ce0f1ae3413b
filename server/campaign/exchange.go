package campaign

import (
	"slices"
	"sync"
)

// exchange passes the inputs that one job keeps to all the others.
type exchange struct {
	mu      sync.Mutex
	inboxes [][][]byte
}

func (x *exchange) publish(from int, input []byte) {
	if len(x.inboxes) < 2 {
		return
	}
	input = slices.Clone(input)
	x.mu.Lock()
	defer x.mu.Unlock()
	for job := range x.inboxes {
		if job != from {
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
