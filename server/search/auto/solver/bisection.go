package solver

import "math"

// All of these are guesses.
const (
	// bracketsPerSide bounds the changes of sign that are bisected. Later ones mostly come from overflow.
	bracketsPerSide = 3
	// Each step of a galloping search is 2^stride times as long as the one before.
	bisectionStride = 3
	descentStride   = 2
	// gallopBatch is how many steps are run together.
	gallopBatch = 8
)

// mark is the condition's reading at a position of an axis.
type mark struct {
	p       uint128
	f       float64
	reached bool
}

// bisectAxes looks along each axis for a change in the sign of the operands' difference, and closes in on it.
// Floats are bisected by rank, so that takes at most 64 runs and ends at the last bit.
func (s *search) bisectAxes() {
	if !s.base.integer() && !s.base.float() {
		return
	}
	for _, ax := range s.axes {
		if s.done() {
			return
		}
		s.bisect(ax)
		s.advance()
	}
}

func (s *search) bisect(ax axis) {
	var room [2][72]mark // keeps the marks of any axis off the heap
	sides := [2][]mark{s.gallop(room[0][:0], ax, true, bisectionStride), s.gallop(room[1][:0], ax, false, bisectionStride)}
	for _, marks := range sides {
		brackets, rising := 0, false
		for i := 1; i < len(marks) && brackets < bracketsPerSide; i++ {
			near, far := marks[i-1], marks[i]
			// The closest point may also lie just short of where an earlier condition breaks, or of
			// where the distance first jumps up again, as it does at an overflow.
			edge := !rising && (!far.reached || i > 1 && farther(far, near))
			if near.reached && (crosses(near, far) || edge) {
				s.closeIn(ax, near, far)
				brackets++
			}
			rising = rising || farther(far, near)
		}
	}
}

func crosses(near, far mark) bool {
	return far.reached && far.f != math.MaxFloat64 && (near.f < 0) != (far.f < 0)
}

func farther(a, b mark) bool { return math.Abs(a.f) > math.Abs(b.f) }

// gallop is a galloping search towards one end of the axis. It appends a mark for the base and for
// each step. It stops early when the last step of a batch no longer reaches the condition.
func (s *search) gallop(marks []mark, ax axis, up bool, stride int) []mark {
	at, end := ax.locate(s.base.input)
	scale := ax.scale()
	switch {
	case scale.Float() && up:
		end = rankOf(scale, math.Inf(1)).sub(one)
	case scale.Float():
		end = rankOf(scale, math.Inf(-1)).add(one)
	case !up:
		end = uint128{}
	}
	marks = append(marks, mark{at, s.base.f, true})
	if end.less(at) == up || end == at {
		return marks
	}
	room := end.sub(at)
	if !up {
		room = at.sub(end)
	}
	for shift := 0; marks[len(marks)-1].p != end && marks[len(marks)-1].reached && !s.done(); {
		first := len(marks)
		for ; len(marks) < first+gallopBatch && marks[len(marks)-1].p != end; shift += stride {
			p := end
			step := bit(shift)
			if shift < room.bitLen() && up {
				p = at.add(step)
			} else if shift < room.bitLen() {
				p = at.sub(step)
			}
			marks = append(marks, mark{p: p})
			s.queueMove(ax, p)
		}
		for i, x := range s.flush() {
			marks[first+i].f, marks[first+i].reached = x.f, x.reached
		}
	}
	return marks
}

// closeIn bisects until near and far are neighbours. The midpoint replaces far if it does not reach
// the condition, or if the sign changes before it. While no change of sign is known, it also replaces
// far if its distance is greater than near's.
func (s *search) closeIn(ax axis, near, far mark) {
	for !s.done() {
		p := midpoint(near.p, far.p)
		if p == near.p || p == far.p {
			return
		}
		x := s.probeAt(ax, p)
		mid := mark{p, x.f, x.reached}
		if !mid.reached || crosses(near, mid) || !crosses(near, far) && farther(mid, near) {
			far = mid
		} else {
			near = mid
		}
	}
}
