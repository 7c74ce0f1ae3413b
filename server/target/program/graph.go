package program

import "fizz/server/target/abi"

// graph is the control-flow graph of basic blocks, with calls, stored backwards.
type graph struct {
	// predecessors has the edges and calls into each node; callees has the returns into it.
	predecessors, callees [][]int32
}

// add appends a module's nodes and returns the number of its first.
func (g *graph) add(t *table) int {
	first := len(g.predecessors)
	reversed := func(pairs []uint32) [][]int32 {
		into := make([][]int32, t.Nodes)
		for i := 0; i < len(pairs); i += 2 {
			into[pairs[i+1]] = append(into[pairs[i+1]], int32(first)+int32(pairs[i]))
		}
		return into
	}
	g.predecessors = append(g.predecessors, reversed(t.Edges)...)
	g.callees = append(g.callees, reversed(t.Returns)...)
	return first
}

// Predecessors lists, for each node of the graph, the nodes with an edge or a call into it.
func (p *Program) Predecessors() [][]int32 { return p.graph.predecessors }

// Successors is the inverse of Predecessors. Each call builds it anew.
func (p *Program) Successors() [][]int32 {
	successors := make([][]int32, len(p.graph.predecessors))
	for node, list := range p.graph.predecessors {
		for _, from := range list {
			successors[from] = append(successors[from], int32(node))
		}
	}
	return successors
}

// Targets are the graph's nodes that the outcomes lead to, false first.
func (s *Site) Targets() [2]int { return s.targets }

// Unreachable is the distance of an outcome from which no path leads to an error.
const Unreachable = -1

// ErrorDistances returns, for each outcome as OutcomeOf numbers them, how many basic blocks lie
// between it and the nearest call of reach_error.
func (p *Program) ErrorDistances() []int {
	nodes := make([]int, len(p.graph.predecessors))
	for i := range nodes {
		nodes[i] = Unreachable
	}
	var queue []int32
	reach := func(node int32, distance int) {
		if nodes[node] == Unreachable {
			nodes[node] = distance
			queue = append(queue, node)
		}
	}
	for _, site := range p.Sites {
		if site.Role == abi.Error {
			reach(int32(site.targets[1]), 0)
		}
	}
	for i := 0; i < len(queue); i++ {
		node := queue[i]
		for _, from := range p.graph.predecessors[node] {
			reach(from, nodes[node]+1)
		}
		for _, from := range p.graph.callees[node] {
			reach(from, nodes[node]+1)
		}
	}
	distances := make([]int, 0, 2*len(p.Sites))
	for _, site := range p.Sites {
		distances = append(distances, nodes[site.targets[0]], nodes[site.targets[1]])
	}
	return distances
}
