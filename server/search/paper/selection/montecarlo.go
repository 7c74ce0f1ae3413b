package selection

import (
	"math/bits"
	"slices"

	"fizz/server/search/paper/tree"
)

// monteCarlo (section 6.2) walks to an open node from a loop on the path of an IID pivot.
func (s *Selector) monteCarlo() tree.Ref {
	if !s.tree.Searchable(s.tree.Root()) {
		return tree.None
	}
	g := s.randomPivotedGoal()
	if g == nil {
		return tree.None
	}
	pivot := g.pivots[min(s.biasedIndex(), len(g.pivots)-1)]
	s.path = s.tree.Path(s.path, pivot)
	s.loops.detect(s.tree, s.path)
	s.guide.learn(s.tree, g.pivots, s.path, &s.loops)
	return s.walk(s.walkStart(), func(n *tree.Node) bool {
		return s.guide.direction(s.tree.Site(n.Location), s.random)
	})
}

// explore walks from the root by tossing a coin. It finds the nodes of covered IDs, whose other
// edges may still be branches that no test has taken.
func (s *Selector) explore() tree.Ref {
	if !s.tree.Searchable(s.tree.Root()) {
		return tree.None
	}
	return s.walk(s.tree.Root(), func(*tree.Node) bool { return s.random.Uint64()&1 != 0 })
}

func (s *Selector) randomPivotedGoal() *goal {
	for len(s.pivoted) > 0 {
		i, last := s.random.IntN(len(s.pivoted)), len(s.pivoted)-1
		g := s.pivoted[i]
		if len(g.pivots) > 0 && !s.tree.Covered(g.location) {
			return g
		}
		g.isPivoted = false
		s.pivoted[i], s.pivoted = s.pivoted[last], s.pivoted[:last]
	}
	return nil
}

// biasedIndex returns i with probability 3/4 * (1/4)^i.
func (s *Selector) biasedIndex() int { return bits.TrailingZeros64(s.random.Uint64()) / 2 }

// walkStart picks a loop boundary on s.path that is not closed, most likely the deepest.
func (s *Selector) walkStart() tree.Ref {
	depths := s.depths[:0]
	for _, l := range s.loops.loops {
		depths = append(depths, l.entry, min(l.exit+1, len(s.path)-1))
	}
	slices.Sort(depths)
	s.depths = slices.Compact(depths)
	for i := len(s.depths) - 1 - s.biasedIndex(); i >= 0; i-- {
		ref := s.path[s.depths[i]]
		if s.tree.Searchable(ref) {
			return ref
		}
	}
	return s.tree.Root()
}

// walk follows direction from a node that is not closed, and stops at the first open node where
// it cannot.
func (s *Selector) walk(ref tree.Ref, direction func(*tree.Node) bool) tree.Ref {
	for {
		n := s.tree.Node(ref)
		edge := tree.Edge(direction(n))
		switch {
		case s.tree.Searchable(n.Child[edge]):
			ref = n.Child[edge]
		case n.Open():
			return ref
		default:
			ref = n.Child[1-edge]
		}
	}
}
