package selection

import (
	"cmp"
	"container/heap"
	"slices"

	"fizz/server/search/paper/tree"
)

const (
	// maxTargets bounds the sensitive and the untouched nodes that are kept for one ID. A guess.
	maxTargets = 16
	// The chance of choosing a later pivot would be below 1 in 65,000.
	maxPivots = 8
)

// goal is an uncovered ID, with its part of each set of nodes.
type goal struct {
	location  uint32
	failures  int
	sensitive shortlist // the report's S
	untouched shortlist // U
	twin      shortlist // T
	pivots    shortlist
	failed    shortlist

	place     int  // in Selector.queue, or -1
	isPivoted bool // is in Selector.pivoted
	isFailed  bool // is in Selector.failed
}

// best returns the goal's first primary target, and the rank of its set.
func (g *goal) best() (ref tree.Ref, rank int) {
	for rank, set := range [...]shortlist{g.sensitive, g.untouched, g.twin} {
		if len(set) > 0 {
			return set[0], rank
		}
	}
	return tree.None, 0
}

func (s *Selector) goal(location uint32) *goal {
	for int(location) >= len(s.goals) {
		s.goals = append(s.goals, nil)
	}
	if s.goals[location] == nil {
		s.goals[location] = &goal{location: location, place: -1}
	}
	return s.goals[location]
}

// primaryTarget is Algorithm 4. The node stays in its set until an analysis changes it.
func (s *Selector) primaryTarget(stubborn bool) tree.Ref {
	for len(s.queue.goals) > 0 {
		g := s.queue.goals[0]
		s.refresh(g)
		if g.place != 0 {
			continue
		}
		if g.failures >= patience && !stubborn {
			break
		}
		ref, _ := g.best()
		if !s.tree.Node(ref).Has(tree.LoopsDetected) {
			s.tree.Mark(ref, tree.LoopsDetected)
			s.detectLoopHeads(ref)
		}
		return cmp.Or(s.loopHead(), ref)
	}
	return tree.None
}

// classify offers a node that is new or has changed to the set where it now belongs.
func (s *Selector) classify(ref tree.Ref) {
	n := s.tree.Node(ref)
	if s.tree.Covered(n.Location) || !n.HasInput() {
		return
	}
	g, changed := s.goal(n.Location), false
	switch {
	case n.Indirect():
		changed = s.addPivot(g, ref)
	case !n.Open():
	case n.Has(tree.SensitivityDone):
		changed = g.sensitive.offer(ref, maxTargets, s.targetOrder)
	case len(g.pivots) == 0:
		changed = g.untouched.offer(ref, maxTargets, s.targetOrder)
	case s.beatsPivots(g, n):
		changed = g.twin.offer(ref, 1, s.pivotOrder)
	}
	if changed {
		s.requeue(g)
	}
}

func (s *Selector) addPivot(g *goal, ref tree.Ref) bool {
	if !g.pivots.offer(ref, maxPivots, s.pivotOrder) {
		return false
	}
	if !g.isPivoted {
		g.isPivoted, s.pivoted = true, append(s.pivoted, g)
	}
	// Single flips miss some dependencies, as in x*y at zero, so a pivot is worth a retry too.
	s.recordFailure(g, ref)
	for _, other := range g.untouched {
		n := s.tree.Node(other)
		if !n.Has(tree.SensitivityDone) && s.beatsPivots(g, n) {
			g.twin.offer(other, 1, s.pivotOrder)
		}
	}
	g.untouched = g.untouched[:0]
	s.prune(g)
	return true
}

func (s *Selector) beatsPivots(g *goal, n *tree.Node) bool {
	return len(g.pivots) == 0 || n.Distance < s.tree.Node(g.pivots[0]).Distance
}

// prune takes out of a goal's sets the nodes that no longer belong there.
func (s *Selector) prune(g *goal) {
	if s.tree.Covered(g.location) {
		g.sensitive, g.untouched, g.twin, g.pivots, g.failed = nil, nil, nil, nil, nil
		return
	}
	untouched := func(ref tree.Ref) bool { return !s.tree.Node(ref).Has(tree.SensitivityDone) }
	g.sensitive.keep(func(ref tree.Ref) bool { return s.tree.Node(ref).Open() && !untouched(ref) })
	g.untouched.keep(untouched)
	g.twin.keep(func(ref tree.Ref) bool { return untouched(ref) && s.beatsPivots(g, s.tree.Node(ref)) })
}

func (s *Selector) refresh(g *goal) {
	s.prune(g)
	s.requeue(g)
}

// refreshAll rebuilds the queue after the orders changed or nodes were dropped.
func (s *Selector) refreshAll() {
	s.queue.goals = s.queue.goals[:0]
	for _, g := range s.goals {
		if g != nil {
			g.place = -1
			slices.SortStableFunc(g.sensitive, s.targetOrder)
			slices.SortStableFunc(g.untouched, s.targetOrder)
			slices.SortStableFunc(g.pivots, s.pivotOrder)
			s.refresh(g)
		}
	}
}

func (s *Selector) requeue(g *goal) {
	ref, _ := g.best()
	switch {
	case ref != tree.None && g.place < 0:
		heap.Push(&s.queue, g)
	case ref != tree.None:
		heap.Fix(&s.queue, g.place)
	case g.place >= 0:
		heap.Remove(&s.queue, g.place)
	}
}

// goalBefore takes the IDs in turn as they fail, and otherwise follows the report: S, U, T.
func (s *Selector) goalBefore(a, b *goal) bool {
	if a.failures != b.failures {
		return a.failures < b.failures
	}
	p, pRank := a.best()
	q, qRank := b.best()
	if pRank != qRank {
		return pRank < qRank
	}
	return s.targetOrder(p, q) < 0
}
