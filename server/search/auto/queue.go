package auto

import (
	"container/heap"
	"slices"
)

// maxWaiting bounds a queue; its dearer half gives way.
const maxWaiting = 1 << 14

// waiting holds the entries that wait for a stage. The cheapest go first, since a run that parses
// a whole image costs as much as a hundred that stop in a header. Each rank counts as dearer.
type waiting []*entry

func (e *entry) price() uint64 { return (e.cost() + 500) << (3 * e.rank) }

func (w waiting) Len() int           { return len(w) }
func (w waiting) Less(i, j int) bool { return w[i].price() < w[j].price() }
func (w waiting) Swap(i, j int)      { w[i], w[j] = w[j], w[i] }
func (w *waiting) Push(e any)        { *w = append(*w, e.(*entry)) }

func (w *waiting) Pop() any {
	last := (*w)[len(*w)-1]
	*w = slices.Delete(*w, len(*w)-1, len(*w))
	return last
}

func (w *waiting) add(e *entry) {
	if len(*w) == maxWaiting {
		*w = slices.Delete(*w, maxWaiting/2, maxWaiting)
	}
	heap.Push(w, e)
}

// take returns an entry that the corpus still holds, or nil.
func (w *waiting) take() *entry {
	for len(*w) > 0 {
		if e := heap.Pop(w).(*entry); e.holders > 0 {
			return e
		}
	}
	return nil
}
