package auto

import (
	"container/heap"
	"slices"

	"fizz/server/search/coverage"
)

// All of these are guesses.
const (
	// A queue of maxQueued inputs drops the second half of its heap, which has mostly costly ones.
	maxQueued = 1 << 14
	// baseQueueCost is added to each input's cost, so that gains decide between very cheap inputs.
	baseQueueCost = 500
	// An input that only passed a known outcome in a new context waits as if it cost newSlotPenalty
	// times as much. One that gained still less waits as if it cost lesserGainPenalty times as much.
	newSlotPenalty    = 8
	lesserGainPenalty = 64
)

// costQueue holds the inputs that wait for a stage, each with the stage's own data on it. The cheapest
// go first, because a run that parses a whole image costs as much as a hundred that stop in its header.
type costQueue[Data any] []queued[Data]

type queued[Data any] struct {
	entry *entry
	data  Data
}

// queueCost orders a queue, least first.
func queueCost(e *entry) uint64 {
	cost := e.cost() + baseQueueCost
	switch e.domain {
	case coverage.Outcomes:
		return cost
	case coverage.Slots:
		return cost * newSlotPenalty
	default:
		return cost * lesserGainPenalty
	}
}

func (q costQueue[Data]) Len() int           { return len(q) }
func (q costQueue[Data]) Less(i, j int) bool { return queueCost(q[i].entry) < queueCost(q[j].entry) }
func (q costQueue[Data]) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *costQueue[Data]) Push(item any)     { *q = append(*q, item.(queued[Data])) }

func (q *costQueue[Data]) Pop() any {
	last := (*q)[len(*q)-1]
	*q = slices.Delete(*q, len(*q)-1, len(*q))
	return last
}

func (q *costQueue[Data]) add(e *entry, data Data) {
	if len(*q) == maxQueued {
		*q = slices.Delete(*q, maxQueued/2, maxQueued)
	}
	heap.Push(q, queued[Data]{e, data})
}

// take removes and returns the first input that the corpus still holds, or nil.
func (q *costQueue[Data]) take() (e *entry, data Data) {
	for len(*q) > 0 {
		first := heap.Pop(q).(queued[Data])
		if first.entry.held() {
			return first.entry, first.data
		}
	}
	return nil, data
}
