package selection

import "fizz/server/search/paper/tree"

// Forget makes room in the tree. The path to needed stays, and as far as possible those to the
// nodes in the sets: first the best of each set of each ID, then the second best, and so on.
func (s *Selector) Forget(needed tree.Ref) {
	wanted := append([]tree.Ref{s.held}, s.heads...)
	for rank := range maxTargets {
		s.eachSet(func(g *goal, set *shortlist) {
			if rank < len(*set) && !s.tree.Covered(g.location) {
				wanted = append(wanted, (*set)[rank])
			}
		})
	}
	s.tree.Forget(needed, wanted)
	s.dropDead()
}

// Clear empties the tree and the sets.
func (s *Selector) Clear() {
	s.tree.Clear()
	s.dropDead()
}

func (s *Selector) dropDead() {
	if !s.tree.Alive(s.held) {
		s.held = tree.None
	}
	(*shortlist)(&s.heads).keep(s.tree.Alive)
	s.eachSet(func(_ *goal, set *shortlist) { set.keep(s.tree.Alive) })
	s.refreshAll()
}

func (s *Selector) eachSet(visit func(g *goal, set *shortlist)) {
	for _, g := range s.goals {
		if g != nil {
			for _, set := range [...]*shortlist{&g.sensitive, &g.untouched, &g.twin, &g.pivots, &g.failed} {
				visit(g, set)
			}
		}
	}
}
