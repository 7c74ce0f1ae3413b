package solver

import (
	"cmp"
	"math"
)

const (
	// copiesPerSearch is how many copies of its input a search needs at the least: the base, the closest
	// input, the marks of pinned bytes, and a batch of two.
	copiesPerSearch = 5
	// The batch at each depth may take one part in batchShare of the memory, so all take a quarter.
	// Their buffers may grow to twice that.
	batchShare = 4 * (maxDepth + 1)
	// Extrapolation needs 16 bytes for each value that it looks at, and gets a quarter of the memory.
	iterationShare = 4 * 16
)

func (s *Solver) memory() int { return cmp.Or(s.options.MaxMemory, math.MaxInt) }

// LongestInput is the most bytes that a goal's input should have, for so much memory.
func LongestInput(memory int) int { return memory / copiesPerSearch }

// longest is the length up to which a move may grow an input.
func (s *Solver) longest() int {
	return min(cmp.Or(s.options.Limits.Bytes, math.MaxInt), LongestInput(s.memory()))
}

// roomForDepth reports whether the searches down to a depth fit, with inputs of that length.
func (s *Solver) roomForDepth(depth, length int) bool {
	return (depth+1)*length <= LongestInput(s.memory())
}

func (s *Solver) batchBytes() int { return s.memory() / batchShare }

// releaseBuffers lets go of what a long input has left behind. Short buffers stay for the next goal.
func (s *Solver) releaseBuffers() {
	for i := range s.searches {
		each := &s.searches[i]
		if copiesPerSearch*cap(each.base.input)+each.capacity > s.batchBytes() {
			*each = search{}
		}
	}
}
