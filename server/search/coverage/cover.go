package coverage

import "container/heap"

// Candidate is a test for MinimalCover.
type Candidate struct {
	Goals []uint32
	// Rank counts before the number of goals, least first. A candidate is chosen only for goals that
	// no candidate of a lower rank has.
	Rank int
	// Cost breaks ties.
	Cost uint64
}

// offer is a candidate in the queue. fresh is how many of its goals were uncovered at the last count.
type offer struct{ index, rank, fresh int }

type offers struct {
	list       []offer
	candidates []Candidate
}

func (b *offers) Len() int      { return len(b.list) }
func (b *offers) Swap(i, j int) { b.list[i], b.list[j] = b.list[j], b.list[i] }
func (b *offers) Push(any)      { panic("offers only shrink") }

func (b *offers) Pop() any {
	b.list = b.list[:len(b.list)-1]
	return nil
}

func (b *offers) Less(i, j int) bool {
	x, y := b.list[i], b.list[j]
	if x.rank != y.rank {
		return x.rank < y.rank
	}
	if x.fresh != y.fresh {
		return x.fresh > y.fresh
	}
	return b.candidates[x.index].Cost < b.candidates[y.index].Cost
}

// MinimalCover returns the indices of a few candidates that together have the goals of all, best
// first. Goals must be below limit. This is the lazy greedy set cover: it counts a candidate's
// uncovered goals again only when the candidate is at the top of the queue.
func MinimalCover(candidates []Candidate, limit int) []int {
	queue := &offers{candidates: candidates}
	for i, c := range candidates {
		queue.list = append(queue.list, offer{i, c.Rank, len(c.Goals)})
	}
	heap.Init(queue)
	covered := make([]bool, limit)
	var chosen []int
	for queue.Len() > 0 {
		top := &queue.list[0]
		fresh := 0
		for _, goal := range candidates[top.index].Goals {
			if !covered[goal] {
				fresh++
			}
		}
		if fresh > 0 && fresh < top.fresh {
			top.fresh = fresh
			heap.Fix(queue, 0)
			continue
		}
		if fresh > 0 {
			chosen = append(chosen, top.index)
			for _, goal := range candidates[top.index].Goals {
				covered[goal] = true
			}
		}
		heap.Pop(queue)
	}
	return chosen
}
