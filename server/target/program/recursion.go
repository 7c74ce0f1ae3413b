package program

import (
	"cmp"
	"slices"
)

// Recursion returns the functions that call each other, given those of one of their cycles, and the
// hub that stands for them all. Cycles that share a function have one hub, as a parser's do through
// its lists and through its maps.
func (p *Program) Recursion(cycle []*Function) (hub *Function, members []*Function) {
	callees, callers := p.callsByName()
	byName := func(a, b *Function) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path)) }

	// Calls through pointers are uncertain, and a signature must not depend on them. What such cycles
	// share is the function that each calls by name.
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

// callsByName lists the direct calls that Functions make. It goes by symbol, so that the copies of
// an inline function count as one.
func (p *Program) callsByName() (callees, callers map[int64][]int64) {
	callees, callers = map[int64][]int64{}, map[int64][]int64{}
	listed := map[[2]int64]bool{}
	for _, f := range p.Functions {
		for _, callee := range f.callees {
			call := [2]int64{f.symbol, callee.symbol}
			if listed[call] {
				continue
			}
			listed[call] = true
			callees[f.symbol] = append(callees[f.symbol], callee.symbol)
			callers[callee.symbol] = append(callers[callee.symbol], f.symbol)
		}
	}
	return callees, callers
}

func reachable(start int64, edges map[int64][]int64) map[int64]bool {
	reached := map[int64]bool{start: true}
	for pending := []int64{start}; len(pending) > 0; pending = pending[1:] {
		for _, next := range edges[pending[0]] {
			if !reached[next] {
				reached[next] = true
				pending = append(pending, next)
			}
		}
	}
	return reached
}
