package solver

import "fizz/server/target/trace"

const (
	// flipCost bounds the runs spent on flipping one earlier condition.
	flipCost = 300
	// flipFailures is how often an instruction's flips may come to nothing before it is left alone.
	flipFailures = 3
)

// flipEarlier serves conditions that depend on the path alone, like a stored Boolean or a count of
// matches. It flips the conditions before them, nearest first, and keeps the flips that come closer.
func (s *search) flipEarlier() {
	if s.focus {
		return
	}
	failures := map[trace.ID]int{}
	for window := 4; !s.done(); window *= 4 {
		for pass := range 3 {
			for i := max(len(s.base.path)-1-window, 0); i < len(s.base.path)-1 && !s.done(); i++ {
				rec := s.base.path[i]
				if failures[rec.ID] >= flipFailures || rec.ID == s.cond.id {
					continue
				}
				// A flat distance cannot tell a step forwards from a step back. Equalities are rare by
				// chance, so the first pass collects them, and the later ones walk at random.
				sideways := s.rng.IntN(2) == 0
				if pass == 0 {
					sideways = rec.Predicate.Relation(!rec.Direction) == trace.Level
				}
				before := s.base.distance()
				if !s.flip(i, sideways) {
					failures[rec.ID]++
				} else if s.base.distance() < before {
					delete(failures, rec.ID)
				}
			}
		}
		if window >= len(s.base.path) {
			return
		}
	}
}

// flipArgument serves the commonest flat condition: the test inside assume or assert, of the
// comparison just before it.
func (s *search) flipArgument() {
	path := s.base.path
	n := len(path)
	if s.focus || n < 2 || !flat(&path[n-1]) || path[n-2].NBytes != path[n-1].NBytes {
		return
	}
	if inner := s.nested(conditionAt(path, n-2, !path[n-2].Direction), s.base.input, false); inner != nil {
		if inner.guess(); inner.met() {
			s.probe(inner.best)
		}
	}
}

// flip reports whether the ith record of the path could be flipped without losing the condition.
// It moves the base there if that is closer, or, for a step sideways, as close.
func (s *search) flip(i int, sideways bool) bool {
	inner := s.nested(conditionAt(s.base.path, i, !s.base.path[i].Direction), s.base.input, false)
	if inner == nil {
		return false
	}
	s.within(25, flipCost, inner.solveNested)
	if !inner.met() {
		return false
	}
	x := s.probe(inner.best)
	if !s.advance() && sideways && x.distance() == s.base.distance() && !s.done() {
		s.rebase(inner.best)
	}
	return x.reached
}
