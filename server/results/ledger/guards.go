package ledger

import (
	"fizz/server/results/output"
	"fizz/server/target/program"
)

// guard is the missed outcome that a node is behind.
type guard struct {
	outcome int // from 1, or 0 for none
	certain bool
}

// findGuards gives each unreached site the nearest missed outcome of a reached branch that leads to
// it. It searches from all of them at once, through the blocks that no run has entered. A way over
// certain edges wins over a shorter one through a function pointer.
func findGuards(p *program.Program, sites []output.LedgerSite) {
	visited := p.Visited(func(outcome uint32) bool { return sites[outcome/2].Outcomes[outcome&1].Covered })
	outgoing := p.NarrowedGraph(visited).Outgoing()
	guards := make([]guard, len(outgoing))
	var queue []int
	reach := func(node int, g guard) {
		isVisited := node < len(visited) && visited[node]
		if !isVisited && guards[node].outcome == 0 {
			guards[node] = g
			queue = append(queue, node)
		}
	}

	for i := range sites {
		for side, o := range sites[i].Outcomes {
			if !o.Covered && sites[i].Branches && sites[i].Reached() {
				reach(p.Sites[i].Targets()[side], guard{1 + 2*i + side, true})
			}
		}
	}
	for _, certain := range []bool{true, false} {
		for i := 0; i < len(queue); i++ {
			for _, e := range outgoing[queue[i]] {
				if e.Kind != program.Return && (!certain || !e.Uncertain) {
					reach(int(e.To), guard{guards[e.From].outcome, certain})
				}
			}
		}
	}

	for i := range sites {
		if !sites[i].Reached() {
			g := guards[p.Sites[i].Block]
			sites[i].Guard, sites[i].GuardCertain = g.outcome, g.certain
		}
	}
}
