package triage

import "fizz/server/target/program"

const (
	// An allocator tests for failure and may fill in a few fields. A parser's rule, which also
	// returns a pointer, has far more blocks.
	maxAllocatorBlocks = 12
	// Enough for new_node calling xstrdup calling xmalloc.
	maxNestedAllocators = 3
)

// callersOfAllocators tells apart the leaks of blocks that come from one small function, such as
// xmalloc. That function hands the block on, so the leak is its caller's. The stack begins at the
// program's call of malloc.
func callersOfAllocators(p *program.Program, calls stack) (callers []identity) {
	for i := 0; i < maxNestedAllocators && i+1 < len(calls); i++ {
		f := definitionOf(p, calls[i])
		isAllocator := f != nil && f.ReturnsPointer() && f.BlockCount <= maxAllocatorBlocks
		if !isAllocator || isForeign(calls[i+1]) {
			break
		}
		callers = append(callers, identify(p, "", calls[i+1], nil))
	}
	return callers
}
