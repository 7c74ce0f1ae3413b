package solver

import "fizz/server/target/trace"

// All of these are guesses.
const (
	// flipCost bounds the runs spent on flipping one earlier condition.
	flipCost = 300
	// flipFailures is how often an instruction's flips may come to nothing before it is left alone.
	flipFailures = 3
	// The last firstWindow conditions are flipped first. The window then grows by windowGrowth.
	firstWindow  = 4
	windowGrowth = 4
	// flipPasses is how often each window is gone through.
	flipPasses = 3
)

// flipEarlier solves conditions that depend on the path alone, like a stored Boolean or a count of
// matches. It flips the conditions before them, nearest first, and keeps the flips that come closer.
func (s *search) flipEarlier() {
	if s.focus {
		return
	}
	failures := map[trace.ID]int{}
	for window := firstWindow; !s.done(); window *= windowGrowth {
		for pass := range flipPasses {
			for i := max(len(s.base.path)-1-window, 0); i < len(s.base.path)-1 && !s.done(); i++ {
				rec := s.base.path[i]
				if failures[rec.ID] >= flipFailures || rec.ID == s.cond.id {
					continue
				}
				// A flip that leaves the distance as it is may be a step forwards or back. The first pass
				// keeps such a flip if it makes an equality true, which is rare by chance. The later
				// passes keep it at random.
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

// flipArgument solves the test inside assume or assert, by flipping the comparison just before it.
// That comparison is usually the function's argument.
func (s *search) flipArgument() {
	path := s.base.path
	n := len(path)
	if s.focus || n < 2 || !path[n-1].Flat() || path[n-2].NBytes != path[n-1].NBytes {
		return
	}
	inner := s.nested(conditionAt(path, n-2, !path[n-2].Direction), s.base.input, false)
	if inner != nil {
		inner.guess()
		if inner.met() {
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
	s.within(smallShare, flipCost, inner.solveNested)
	if !inner.met() {
		return false
	}
	x := s.probe(inner.best)
	if !s.advance() && sideways && x.distance() == s.base.distance() && !s.done() {
		s.rebase(inner.best)
	}
	return x.reached
}
