package model

import (
	"slices"

	"github.com/go-air/gini/z"

	"fizz/server/target/trace"
)

// addPermutations finds groups of variables that must all differ, and that have only as many numbers
// as there are of them. One of the group then has each number, which a SAT solver cannot see by itself.
func (f *Formula) addPermutations(constraints []*Constraint) {
	differ := map[[2]int]bool{}
	for _, c := range constraints {
		if c.relation == trace.Level.Not() && c.left.isVariable() && c.right.isVariable() {
			v, w := c.left.scope[0], c.right.scope[0]
			differ[[2]int{v, w}], differ[[2]int{w, v}] = true, true
		}
	}
	done := map[[2]int]bool{}
	for _, c := range constraints {
		if len(c.scope) != 2 || !differ[[2]int(c.scope)] || done[[2]int(c.scope)] {
			continue
		}
		group := slices.Clone(c.scope)
		for _, v := range f.model.varying {
			if !slices.ContainsFunc(group, func(w int) bool { return !differ[[2]int{v, w}] }) {
				group = append(group, v)
			}
		}
		f.model.steps += len(f.model.varying) + len(group)*len(group)
		for _, v := range group {
			for _, w := range group {
				done[[2]int{v, w}] = true
			}
		}
		f.addPermutation(group)
	}
}

func (f *Formula) addPermutation(group []int) {
	var numbers []int64
	places := map[int64][]z.Lit{}
	for _, v := range group {
		for _, o := range f.variables[v] {
			if places[o.number] == nil {
				numbers = append(numbers, o.number)
			}
			places[o.number] = append(places[o.number], o.lit)
		}
	}
	if len(numbers) != len(group) {
		return
	}
	for _, number := range numbers {
		f.add(places[number]...)
	}
}
