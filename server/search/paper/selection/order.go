package selection

import (
	"cmp"
	"math/bits"
	"slices"

	"fizz/server/search/paper/tree"
)

const (
	// The size classes are the powers of two up to 1024, as in Algorithms 7 and 8.
	classCount = 11
	// maxCentre caps the preferred size. The report prefers half of the longest input, but one
	// endless loop puts that at 900 bytes, and sensitivity costs in proportion. The cap is a guess.
	maxCentre = 64
)

func sizeClass(nbytes uint32) int { return min(bits.Len32(max(nbytes, 1)-1), classCount-1) }

func (s *Selector) offCentre(n *tree.Node) uint32 {
	size := uint32(1) << sizeClass(n.NBytes)
	return max(size, s.centre) - min(size, s.centre)
}

// recentre follows the longest input, on which both orders depend.
func (s *Selector) recentre() {
	centre := min(uint32(1)<<sizeClass(s.tree.MaxBytes()/2), maxCentre)
	if centre != s.centre {
		s.centre = centre
		s.refreshAll()
	}
}

func (s *Selector) sensitiveBytes(ref tree.Ref) (count uint32) {
	for _, span := range s.tree.Sensitive(ref) {
		count += span.End - span.Start
	}
	return count
}

// targetOrder is Algorithm 7, but for its first two lines: S and U are kept apart.
func (s *Selector) targetOrder(a, b tree.Ref) int {
	byBytes := cmp.Compare(s.sensitiveBytes(a), s.sensitiveBytes(b))
	if byBytes != 0 {
		return byBytes
	}
	p, q := s.tree.Node(a), s.tree.Node(b)
	bySize := s.sizeOrder(p, q)
	if bySize != 0 {
		return bySize
	}
	return cmp.Compare(q.Height, p.Height)
}

// pivotOrder is Algorithm 8.
func (s *Selector) pivotOrder(a, b tree.Ref) int {
	p, q := s.tree.Node(a), s.tree.Node(b)
	byDistance := cmp.Compare(p.Distance, q.Distance)
	if byDistance != 0 {
		return byDistance
	}
	return s.sizeOrder(p, q)
}

func (s *Selector) sizeOrder(p, q *tree.Node) int {
	if p.NBytes == q.NBytes {
		return cmp.Compare(p.Depth, q.Depth)
	}
	return cmp.Or(cmp.Compare(s.offCentre(p), s.offCentre(q)), cmp.Compare(p.NBytes, q.NBytes))
}

// shortlist holds the first few nodes in some order. A loop makes thousands of copies of an ID,
// and those left out can still be reached by a walk.
type shortlist []tree.Ref

// offer inserts ref unless it is there already or is not among the first most.
func (l *shortlist) offer(ref tree.Ref, most int, order func(a, b tree.Ref) int) (inserted bool) {
	list := *l
	at := len(list)
	for at > 0 && order(ref, list[at-1]) < 0 {
		at--
	}
	if at == most || slices.Contains(list, ref) {
		return false
	}
	*l = slices.Insert(list[:min(len(list), most-1)], at, ref)
	return true
}

func (l *shortlist) keep(wanted func(tree.Ref) bool) {
	*l = slices.DeleteFunc(*l, func(ref tree.Ref) bool { return !wanted(ref) })
}
