package explore

import (
	"math/bits"
	"slices"
)

// mostConditions is as many as the detail of a Goal holds.
const mostConditions = detailBits / 2

// decision is an expression of several conditions, such as `a && b || c`.
type decision struct {
	sites []uint32
	// exits has, for each condition and outcome, the block that it leads to. It is nil if the
	// decision is a value, for then the blocks do not tell its result.
	exits [][2]int
}

func (m *Model) addDecision(conditions []int) {
	if len(conditions) < 2 || len(conditions) > mostConditions || m.sites[conditions[0]].owner == nil {
		return
	}
	var d decision
	branches := true
	for position, number := range conditions {
		m.sites[number].decision, m.sites[number].position = len(m.decisions)+1, position
		d.sites = append(d.sites, uint32(number))
		d.exits = append(d.exits, m.program.Sites[number].Targets())
		branches = branches && m.program.Sites[number].Branches
	}
	if !branches {
		d.exits = nil
	}
	m.decisions = append(m.decisions, d)
}

// path is one evaluation of a decision. Each has a bit for each condition.
type path struct{ evaluated, values uint32 }

func (p path) goal(decision int) Goal {
	return newGoal(vector, uint32(decision), uint64(p.evaluated)<<mostConditions|uint64(p.values))
}

func pathOf(g Goal) path {
	return path{uint32(g.detail() >> mostConditions), uint32(g.detail() & (1<<mostConditions - 1))}
}

func (p path) last() int                 { return bits.Len32(p.evaluated) - 1 }
func (p path) value(position int) uint32 { return p.values >> position & 1 }

// differences has the conditions that both paths evaluate, to different values.
func (p path) differences(q path) uint32 { return p.evaluated & q.evaluated & (p.values ^ q.values) }

// disagree reports whether two paths are known to give the decision different results.
func (d *decision) disagree(p, q path) bool {
	if d.exits != nil {
		return d.exits[p.last()][p.value(p.last())] != d.exits[q.last()][q.value(q.last())]
	}
	return p.last() == q.last() && p.value(p.last()) != q.value(q.last())
}

// witnesses lists the sets of paths that show that a condition matters: two that differ in it and in
// the result. For a value it may take three: one path, and two on the other side that disagree.
// If strict, no other condition differs. Otherwise those before it may, which is masking MC/DC,
// since what follows a condition does not depend on how it was reached.
func (d *decision) witnesses(paths []path, position int, strict bool) (found [][]path) {
	isolates := func(p, q path) bool {
		return p.differences(q)>>position == 1 && (!strict || p.differences(q) == 1<<position)
	}
	for _, p := range paths {
		others := slices.DeleteFunc(slices.Clone(paths), func(q path) bool { return !isolates(p, q) })
		for i, q := range others {
			if d.disagree(p, q) {
				found = append(found, []path{p, q})
			}
			for _, r := range others[:i] {
				if d.exits == nil && d.disagree(q, r) {
					found = append(found, []path{p, q, r})
				}
			}
		}
	}
	return found
}

// mostPaths bounds the paths of one decision that are compared with each other.
const mostPaths = 48

// pathsIn groups the paths among some goals by their decisions. The goals are sorted.
func pathsIn(goals []Goal) map[uint32][]path {
	paths := map[uint32][]path{}
	for _, g := range goals {
		if g.kind() == vector && len(paths[g.index()]) < mostPaths {
			paths[g.index()] = append(paths[g.index()], pathOf(g))
		}
	}
	return paths
}

// shown counts the conditions that some paths show to matter.
func (d *decision) shown(paths []path) (count int) {
	for position := range d.sites {
		if len(d.witnesses(paths, position, false)) > 0 {
			count++
		}
	}
	return count
}

// choose adds to some paths few of the available ones, so that they show all that those can.
func (d *decision) choose(chosen, available []path) []path {
	missing := func(witness []path) []path {
		return slices.DeleteFunc(slices.Clone(witness), func(p path) bool { return slices.Contains(chosen, p) })
	}
	for position := range d.sites {
		witnesses := d.witnesses(available, position, true)
		if len(witnesses) == 0 {
			witnesses = d.witnesses(available, position, false)
		}
		if len(witnesses) > 0 {
			chosen = append(chosen, missing(slices.MinFunc(witnesses, func(a, b []path) int { return len(missing(a)) - len(missing(b)) }))...)
		}
	}
	return chosen
}
