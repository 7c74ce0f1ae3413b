package auto

import (
	"fizz/server/search/coverage"
	"fizz/server/target/program"
)

const (
	// A way to the error that runs speak against counts as this many times as long. That is a
	// handicap of three failures of the solver.
	detour = 64
	// Narrowing waits for this many steps of search for each block. It walks the graph a few times,
	// at about 10 steps a block, so it takes a few percent of the time at most.
	narrowingRest = 1000
)

// errorDistances says how far each outcome is from a call of reach_error. In a program with function
// pointers, it narrows their targets as runs show more.
type errorDistances struct {
	program  *program.Program
	coverage *coverage.Map
	// widest is measured with all possible targets, and current with the narrowed ones. Both are by outcome.
	widest, current []int
	// outdated says that runs have covered more since the last narrowing.
	outdated      bool
	nextNarrowing uint64
}

func newErrorDistances(p *program.Program, m *coverage.Map) *errorDistances {
	widest := p.ErrorDistances(p.Graph())
	return &errorDistances{program: p, coverage: m, widest: widest, current: widest}
}

// update narrows the distances if that is due, and reports whether it did.
func (d *errorDistances) update(now uint64) bool {
	p := d.program
	if !d.outdated || now < d.nextNarrowing || !p.UsesFunctionPointers() {
		return false
	}
	d.current = p.ErrorDistances(p.NarrowedGraph(p.Visited(d.coverage.Covered)))
	for outcome, distance := range d.current {
		if distance == program.Unreachable && d.widest[outcome] != program.Unreachable {
			d.current[outcome] = (d.widest[outcome] + 1) * detour
		}
	}
	d.outdated = false
	d.nextNarrowing = now + narrowingRest*uint64(len(p.Blocks))
	return true
}
