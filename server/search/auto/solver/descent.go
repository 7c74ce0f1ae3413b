package solver

// Both are guesses.
const (
	// maxSweeps bounds the passes over all axes.
	maxSweeps = 32
	// maxSidesteps bounds the steps of one sidestep.
	maxSidesteps = 64
)

// descend is coordinate descent with steps of every size, for distances that have a minimum but no
// change of sign along any one axis. At a standstill it shifts one axis and solves along another.
func (s *search) descend() {
	var room [136]mark // keeps the marks of any axis off the heap
	for range maxSweeps {
		before := s.base.distance()
		for _, ax := range s.axes {
			if s.done() {
				return
			}
			s.gallop(room[:0], ax, true, descentStride)
			s.gallop(room[:0], ax, false, descentStride)
			s.advance()
		}
		if s.base.distance() >= before*progressFactor {
			break
		}
	}
	s.sidestep()
}

// sidestep solves equalities like x * y == c, where x has an exact solution only for some values of y.
// It moves one axis a step at a time, and solves along another after each step.
func (s *search) sidestep() {
	if len(s.axes) < 2 || !s.base.predicate.Equality() {
		return
	}
	shifted, solved := s.rng.IntN(len(s.axes)), s.rng.IntN(len(s.axes)-1)
	if solved >= shifted {
		solved++
	}
	step := signExtend(int64(1 - 2*s.rng.IntN(2)))
	best := append([]byte(nil), s.base.input...)
	bestDistance := s.base.distance()
	var next []byte
	for i := 0; i < maxSidesteps && !s.done(); i++ {
		at, last := s.axes[shifted].locate(s.base.input)
		p := at.add(step)
		if last.less(p) {
			break
		}
		next = s.axes[shifted].move(append(next[:0], s.base.input...), p)
		if !s.rebase(next) {
			break
		}
		s.fitLine(s.axes[solved])
		s.advance()
		if s.base.distance() < bestDistance {
			best, bestDistance = append(best[:0], s.base.input...), s.base.distance()
		}
	}
	s.offer(best, bestDistance)
}

// offer notes an input whose distance is known. If it is the closest so far, advance will move to it.
func (s *search) offer(input []byte, distance float64) {
	if distance < s.bestDistance {
		s.best, s.bestDistance = append(s.best[:0], input...), distance
	}
}
