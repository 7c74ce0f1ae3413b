package program

import "slices"

// EdgeKind says how control gets from one node to another.
type EdgeKind uint8

const (
	// Flow stays within a function.
	Flow EdgeKind = iota
	// Call leads to a function's entry.
	Call
	// Return leads from a function's exit to the block of a call.
	Return
	// Reference leads from a block that takes a function's address to that function. It stands for
	// a later call, which may be made outside the program, as by qsort or pthread_create.
	Reference
)

// Edge is an edge of a Graph.
type Edge struct {
	From, To int32
	Kind     EdgeKind
	// Uncertain says that the edge depends on the value of a function pointer, on which of several
	// definitions the loader chose, or on a branch that has no site. No run may be able to take it.
	Uncertain bool
}

// Graph is the control-flow graph of the whole program. Its first nodes are Program.Blocks. The
// others are junctions, each of which joins some indirect calls to their targets. So n calls and m
// targets take n+m edges, not n×m.
type Graph struct {
	Nodes int
	Edges []Edge
}

// Graph returns the graph in which an indirect call leads to every function of its type whose
// address is taken.
func (p *Program) Graph() *Graph {
	g := p.directGraph()
	g.Edges = append(g.Edges, p.links.references...)
	for _, s := range p.links.signatures {
		g.addCalls(s.calls, s.targets)
		g.addReturns(s.calls, s.targets)
	}
	return g
}

// UsesFunctionPointers reports whether runs can narrow the graph.
func (p *Program) UsesFunctionPointers() bool {
	return len(p.links.signatures) > 0 || len(p.links.references) > 0
}

func (p *Program) directGraph() *Graph {
	return &Graph{Nodes: len(p.Blocks), Edges: slices.Clip(p.links.direct)}
}

func (g *Graph) addJunction() int32 {
	g.Nodes++
	return int32(g.Nodes - 1)
}

func (g *Graph) addCalls(calls []int32, targets []*Function) {
	junction := g.addJunction()
	for _, block := range calls {
		g.Edges = append(g.Edges, Edge{block, junction, Call, true})
	}
	for _, f := range targets {
		g.Edges = append(g.Edges, Edge{junction, f.entry, Call, true})
	}
}

func (g *Graph) addReturns(calls []int32, targets []*Function) {
	junction := g.addJunction()
	for _, f := range targets {
		for _, exit := range f.exits {
			g.Edges = append(g.Edges, Edge{exit, junction, Return, true})
		}
	}
	for _, block := range calls {
		g.Edges = append(g.Edges, Edge{junction, block, Return, true})
	}
}

// Outgoing lists the edges that leave each node. Each call builds the lists anew.
func (g *Graph) Outgoing() [][]Edge { return g.groupEdges(func(e Edge) int32 { return e.From }) }

// Incoming lists the edges that enter each node. Each call builds the lists anew.
func (g *Graph) Incoming() [][]Edge { return g.groupEdges(func(e Edge) int32 { return e.To }) }

// groupEdges cuts all the lists from one array, since a large program has many short ones.
func (g *Graph) groupEdges(nodeOf func(Edge) int32) [][]Edge {
	counts := make([]int32, g.Nodes)
	for _, e := range g.Edges {
		counts[nodeOf(e)]++
	}
	lists, room := make([][]Edge, g.Nodes), make([]Edge, len(g.Edges))
	for node, count := range counts {
		lists[node], room = room[:0:count], room[count:]
	}
	for _, e := range g.Edges {
		node := nodeOf(e)
		lists[node] = append(lists[node], e)
	}
	return lists
}

// Successors lists the nodes that follow each node of the program's graph, without returns.
func (p *Program) Successors() [][]int32 {
	g := p.Graph()
	successors := make([][]int32, g.Nodes)
	for _, e := range g.Edges {
		if e.Kind != Return {
			successors[e.From] = append(successors[e.From], e.To)
		}
	}
	return successors
}
