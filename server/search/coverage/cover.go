package coverage

import "container/heap"

// Candidate is a test for MinimalCover.
type Candidate struct {
	Goals []uint32
	// Rank orders candidates before their goals do: all that one rank can cover is covered before
	// the next is considered.
	Rank int
	// Cost breaks ties.
	Cost uint64
}

type bid struct{ index, rank, fresh int }

type bids struct {
	list       []bid
	candidates []Candidate
}

func (b *bids) Len() int      { return len(b.list) }
func (b *bids) Swap(i, j int) { b.list[i], b.list[j] = b.list[j], b.list[i] }
func (b *bids) Push(any)      { panic("bids only shrink") }

func (b *bids) Pop() any {
	b.list = b.list[:len(b.list)-1]
	return nil
}

func (b *bids) Less(i, j int) bool {
	x, y := b.list[i], b.list[j]
	if x.rank != y.rank {
		return x.rank < y.rank
	}
	if x.fresh != y.fresh {
		return x.fresh > y.fresh
	}
	return b.candidates[x.index].Cost < b.candidates[y.index].Cost
}

// MinimalCover returns the indices of few candidates that have all their goals, best first. Goals
// are below limit. It is the greedy set cover, recounting a candidate only when it comes on top.
func MinimalCover(candidates []Candidate, limit int) []int {
	queue := &bids{candidates: candidates}
	for i, c := range candidates {
		queue.list = append(queue.list, bid{i, c.Rank, len(c.Goals)})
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
