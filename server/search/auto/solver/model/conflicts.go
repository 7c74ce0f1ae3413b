package model

import (
	"math/bits"
	"slices"
)

const (
	// maxConflicts ends the search for a table's scope, which would never end for a nondeterministic
	// operand. It is what two machine words hold.
	maxConflicts = 128
	// conflictsPerScope is how many one scope may add, so that there is room left to refute the later
	// scopes. A guess.
	conflictsPerScope = 8
)

// conflicts are pairs of assignments that gave an operand different values.
type conflicts struct {
	count int
	all   conflictSet
	// differing holds, for each variable, the pairs that differ in it.
	differing []conflictSet
}

type conflictSet [maxConflicts / 64]uint64

func (s *conflictSet) add(i int) { s[i/64] |= 1 << (i % 64) }

func (s conflictSet) without(t conflictSet) conflictSet {
	return conflictSet{s[0] &^ t[0], s[1] &^ t[1]}
}

func (s conflictSet) size() int { return bits.OnesCount64(s[0]) + bits.OnesCount64(s[1]) }

func (c *conflicts) add(a, b []int64) {
	if c.differing == nil {
		c.differing = make([]conflictSet, len(a))
	}
	for v := range a {
		if a[v] != b[v] {
			c.differing[v].add(c.count)
		}
	}
	c.all.add(c.count)
	c.count++
}

// explain adds to likely a few variables, so that each conflict differs in one of them.
func (m *Model) explain(c *conflicts, likely []int) []int {
	scope, open := slices.Clone(likely), c.all
	for _, v := range scope {
		open = open.without(c.differing[v])
	}
	for {
		best, left := -1, open.size()
		for _, v := range m.varying {
			n := open.without(c.differing[v]).size()
			if n < left {
				best, left = v, n
			}
		}
		if best < 0 {
			return scope
		}
		// The greedy choice favours variables with many values, so look for an exact pair first.
		if left > 0 {
			pair := m.explainByPair(c, open)
			if pair != nil {
				return append(scope, pair...)
			}
		}
		scope, open = append(scope, best), open.without(c.differing[best])
	}
}

func (m *Model) explainByPair(c *conflicts, open conflictSet) []int {
	for i, v := range m.varying {
		m.steps += i/comparesPerStep + 1
		rest := open.without(c.differing[v])
		for _, w := range m.varying[:i] {
			if rest.without(c.differing[w]) == (conflictSet{}) {
				return []int{v, w}
			}
		}
	}
	return nil
}
