package explore

import (
	"math/bits"
	"slices"

	"fizz/server/unit/source"
)

// mostConditions is as many as the detail of a Goal holds.
const mostConditions = detailBits / 2

// decision is an expression of several conditions, such as `a && b || c`.
type decision struct {
	sites []uint32
	// results has a number for each condition and outcome. Evaluations that end there have the same
	// result if their numbers are equal. It is nil if the results are not known.
	results [][2]int
}

func (m *Model) addDecision(conditions []int) {
	owner := m.sites[conditions[0]].owner
	if len(conditions) < 2 || len(conditions) > mostConditions || owner == nil {
		return
	}
	var d decision
	branches := true
	for position, number := range conditions {
		m.sites[number].decision, m.sites[number].position = len(m.decisions)+1, position
		d.sites = append(d.sites, uint32(number))
		d.results = append(d.results, m.program.Sites[number].Targets())
		branches = branches && m.program.Sites[number].Branches
	}
	if !branches {
		d.results = resultsOfValue(owner.Decisions, m.program.Sites[conditions[0]].Line, len(conditions))
	}
	m.decisions = append(m.decisions, d)
}

// resultsOfValue takes the results from the source, for a decision whose blocks do not tell them.
func resultsOfValue(written []source.Decision, line, conditions int) (results [][2]int) {
	written = slices.DeleteFunc(slices.Clone(written), func(d source.Decision) bool {
		return line < d.First || line > d.Last || len(d.Negated) != conditions
	})
	written = slices.CompactFunc(written, func(a, b source.Decision) bool { return slices.Equal(a.Negated, b.Negated) })
	if len(written) != 1 {
		return nil
	}
	for _, negated := range written[0].Negated {
		results = append(results, [2]int{int(bit(negated)), int(bit(!negated))})
	}
	return results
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
	if d.results != nil {
		return d.results[p.last()][p.value(p.last())] != d.results[q.last()][q.value(q.last())]
	}
	return p.last() == q.last() && p.value(p.last()) != q.value(q.last())
}

// witnesses lists the pairs of paths that show that a condition matters: they differ in it and in
// the result. If strict, no other condition differs. Otherwise those before it may, which is masking
// MC/DC, since what follows a condition does not depend on how it was reached.
func (d *decision) witnesses(paths []path, position int, strict bool) (pairs [][]path) {
	for i, p := range paths {
		for _, q := range paths[:i] {
			differences := p.differences(q)
			if differences>>position == 1 && (!strict || differences == 1<<position) && d.disagree(p, q) {
				pairs = append(pairs, []path{p, q})
			}
		}
	}
	return pairs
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
