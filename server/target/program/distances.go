package program

import (
	"slices"

	"fizz/server/target/abi"
)

// Unreachable is the distance of an outcome from which no path leads to an error.
const Unreachable = -1

// ErrorDistances returns, for each outcome as OutcomeOf numbers them, how many edges of a graph lie
// between it and the nearest call of reach_error.
//
// A path takes no uncertain return after an uncertain call. It could otherwise enter a function from
// one indirect call and leave it at any other of that type, which would put them all close together.
func (p *Program) ErrorDistances(g *Graph) []int {
	// The search goes backwards. It may come to a node twice: before an uncertain return, and after.
	type step struct {
		node     int32
		distance int32
		returned bool
	}
	nodes := slices.Repeat([]int{Unreachable}, g.Nodes)
	reachedWithoutReturn := make([]bool, g.Nodes)
	var queue []step
	reach := func(s step) {
		isNew := nodes[s.node] == Unreachable
		if reachedWithoutReturn[s.node] || s.returned && !isNew {
			return
		}
		if isNew {
			nodes[s.node] = int(s.distance)
		}
		reachedWithoutReturn[s.node] = !s.returned
		queue = append(queue, s)
	}

	for i := range p.Sites {
		if p.Sites[i].Role == abi.Error {
			reach(step{node: int32(p.Sites[i].Block)})
		}
	}
	incoming := g.Incoming()
	for i := 0; i < len(queue); i++ {
		s := queue[i]
		for _, e := range incoming[s.node] {
			if s.returned && e.Uncertain && (e.Kind == Call || e.Kind == Reference) {
				continue
			}
			reach(step{e.From, s.distance + 1, s.returned || e.Uncertain && e.Kind == Return})
		}
	}

	distances := make([]int, 0, 2*len(p.Sites))
	for i := range p.Sites {
		targets := p.Sites[i].targets
		distances = append(distances, nodes[targets[0]], nodes[targets[1]])
	}
	return distances
}
