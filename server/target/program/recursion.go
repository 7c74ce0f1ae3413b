package program

import (
	"cmp"
	"slices"
)

// Recursion returns the functions that call each other, given those of one of their cycles, and the
// hub that stands for them all. Cycles that share a function have one hub, as a parser's do through
// its lists and through its maps.
func (p *Program) Recursion(cycle []*Function) (hub *Function, members []*Function) {
	callees, callers := map[uint32][]uint32{}, map[uint32][]uint32{}
	for _, f := range p.Functions {
		if callees[f.symbol] != nil {
			continue // another module's copy
		}
		callees[f.symbol] = f.callees
		for _, callee := range f.callees {
			callers[callee] = append(callers[callee], f.symbol)
		}
	}
	byName := func(a, b *Function) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path)) }

	// Calls through pointers are not known. What such cycles share is the function that each calls by name.
	start := slices.MinFunc(cycle, func(a, b *Function) int {
		return cmp.Or(cmp.Compare(len(callers[b.symbol]), len(callers[a.symbol])), byName(a, b))
	})
	below, above := reachable(start.symbol, callees), reachable(start.symbol, callers)
	hub, mostCallers := start, 0
	for _, f := range p.Functions {
		if !below[f.symbol] || !above[f.symbol] {
			continue
		}
		members = append(members, f)
		// Callers from outside do not count, so that a new one changes nothing.
		inner := 0
		for _, caller := range callers[f.symbol] {
			if below[caller] {
				inner++
			}
		}
		if inner > mostCallers || inner == mostCallers && byName(f, hub) < 0 {
			hub, mostCallers = f, inner
		}
	}
	return hub, members
}

func reachable(start uint32, edges map[uint32][]uint32) map[uint32]bool {
	reached := map[uint32]bool{start: true}
	for pending := []uint32{start}; len(pending) > 0; pending = pending[1:] {
		for _, next := range edges[pending[0]] {
			if !reached[next] {
				reached[next] = true
				pending = append(pending, next)
			}
		}
	}
	return reached
}
