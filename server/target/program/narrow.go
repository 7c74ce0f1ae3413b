package program

// Visited returns, for each block, whether runs have entered it. Covered says which outcomes they
// had, as OutcomeOf numbers them.
//
// Runs only report sites. A block without one counts as visited if a visited block leads to it, by
// a certain edge and without a branch.
func (p *Program) Visited(covered func(outcome uint32) bool) []bool {
	visited := make([]bool, len(p.Blocks))
	var pending []int32
	visit := func(block int32) {
		if !visited[block] {
			visited[block] = true
			pending = append(pending, block)
		}
	}

	unreached := make([]bool, len(p.Blocks)) // has a site that no run came to
	branches := make([]bool, len(p.Blocks))
	for i := range p.Sites {
		site := &p.Sites[i]
		reached := false
		for side, target := range site.targets {
			if covered(uint32(2*i + side)) {
				reached = true
				visit(p.Blocks[site.Block].Function.entry)
				visit(int32(site.Block))
				visit(int32(target))
			}
		}
		unreached[site.Block] = unreached[site.Block] || !reached
		branches[site.Block] = branches[site.Block] || site.Branches
	}
	for _, f := range p.links.starts {
		visit(f.entry)
	}

	outgoing := p.directGraph().Outgoing()
	for i := 0; i < len(pending); i++ {
		block := pending[i]
		runsOn := !branches[block] && !unreached[block]
		for _, e := range outgoing[block] {
			taken := e.Kind == Call && !e.Uncertain || e.Kind == Flow && runsOn
			if taken && !unreached[e.To] {
				visit(e.To)
			}
		}
	}
	return visited
}

// NarrowedGraph is Graph without the uncertain edges that runs speak against, given the blocks that
// they have visited:
//
//   - A block that has run leads only to functions that have run too, or that have no site to show it.
//   - An indirect call that has not run leads only to functions whose address has been taken by now.
//
// A later run may still take an edge that is left out.
func (p *Program) NarrowedGraph(visited []bool) *Graph {
	addressTaken := make([]bool, len(p.Blocks)) // by the function's entry
	g := p.directGraph()
	for _, e := range p.links.references {
		if visited[e.From] {
			addressTaken[e.To] = true
		}
		if !visited[e.From] || visited[e.To] || !p.Blocks[e.To].Function.hasSites {
			g.Edges = append(g.Edges, e)
		}
	}

	for _, s := range p.links.signatures {
		var madeCalls, unmadeCalls []int32
		for _, block := range s.calls {
			if visited[block] {
				madeCalls = append(madeCalls, block)
			} else {
				unmadeCalls = append(unmadeCalls, block)
			}
		}
		var entered, available []*Function
		for _, f := range s.targets {
			if !f.inInitialiser && !addressTaken[f.entry] && !visited[f.entry] {
				continue
			}
			available = append(available, f)
			if visited[f.entry] || !f.hasSites {
				entered = append(entered, f)
			}
		}
		g.addCalls(unmadeCalls, available)
		g.addCalls(madeCalls, entered)
		g.addReturns(madeCalls, entered)
	}
	return g
}
