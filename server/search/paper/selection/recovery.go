package selection

import (
	"slices"

	"fizz/server/search/paper/tree"
)

// Both are guesses.
const (
	// maxRetries lets a search end. Budgets double with each retry, so the last takes seconds.
	maxRetries = 10
	// maxFailed is how many failed nodes of one ID, the closest, are kept for retries.
	maxFailed = 4
)

func (s *Selector) retriable(ref tree.Ref) bool {
	n := s.tree.Node(ref)
	return n.HasInput() && n.Retries < maxRetries && !s.tree.Covered(n.Location)
}

func (s *Selector) recordFailure(g *goal, ref tree.Ref) {
	if s.retriable(ref) && g.failed.offer(ref, maxFailed, s.pivotOrder) && !g.isFailed {
		g.isFailed, s.failed = true, append(s.failed, g)
	}
}

// recoverNode (section 6.3) reopens a failed node of the next uncovered ID in turn: one whose
// input has improved since it failed, or else the one with the fewest retries.
func (s *Selector) recoverNode() tree.Ref {
	for len(s.failed) > 0 {
		g := s.failed[0]
		s.failed = s.failed[1:]
		g.failed.keep(s.retriable)
		if len(g.failed) == 0 {
			g.isFailed = false
			continue
		}
		s.failed = append(s.failed, g)
		ref := slices.MinFunc(g.failed, func(a, b tree.Ref) int { return s.retryRank(a) - s.retryRank(b) })
		s.tree.Reopen(ref)
		return ref
	}
	return tree.None
}

func (s *Selector) retryRank(ref tree.Ref) int {
	n := s.tree.Node(ref)
	if n.Has(tree.Improved) {
		return int(n.Retries) - maxRetries
	}
	return int(n.Retries)
}
