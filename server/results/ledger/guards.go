package ledger

import (
	"slices"

	"fizz/server/results/output"
	"fizz/server/target/program"
)

// findGuards gives each unreached site the nearest missed outcome of a reached branch. It searches
// from all of them at once, through the blocks that no run is known to have entered.
func findGuards(p *program.Program, sites []output.LedgerSite) {
	const entered = -1
	predecessors, successors := p.Predecessors(), p.Successors()
	blocks := blocksOf(p, predecessors)
	guards := make([]int, len(predecessors))
	for i := range sites {
		for side, o := range sites[i].Outcomes {
			if o.Covered {
				guards[blocks[i]], guards[p.Sites[i].Targets()[side]] = entered, entered
			}
		}
	}
	var queue []int
	visit := func(node, guard int) {
		if guards[node] == 0 {
			guards[node] = guard
			queue = append(queue, node)
		}
	}
	for i := range sites {
		for side, o := range sites[i].Outcomes {
			if !o.Covered && sites[i].Branches && sites[i].Reached() {
				visit(p.Sites[i].Targets()[side], 1+2*i+side)
			}
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, next := range successors[queue[i]] {
			visit(int(next), guards[queue[i]])
		}
	}
	for i := range sites {
		if !sites[i].Reached() {
			sites[i].Guard = max(guards[blocks[i]], 0)
		}
	}
}

// blocksOf returns the block of each site. That of a branch is the first to lead to both of its
// targets and to follow the branch before it, as sites and blocks are numbered in one order.
func blocksOf(p *program.Program, predecessors [][]int32) []int {
	blocks := make([]int, len(p.Sites))
	next := int32(0)
	for i := range p.Sites {
		targets := p.Sites[i].Targets()
		if blocks[i] = targets[0]; !p.Sites[i].Branches {
			continue
		}
		few, many := predecessors[targets[0]], predecessors[targets[1]] // both ascend
		if len(few) > len(many) {
			few, many = many, few
		}
		first, _ := slices.BinarySearch(few, next)
		for _, from := range few[first:] {
			if _, both := slices.BinarySearch(many, from); both {
				blocks[i], next = int(from), from+1
				break
			}
		}
	}
	return blocks
}
