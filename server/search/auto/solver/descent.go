package solver

// descend is coordinate descent with steps of every size, for distances that have a minimum but no
// change of sign along any one axis. At a standstill it shifts one axis and solves along another.
func (s *search) descend() {
	const sweeps = 32
	var room [136]mark
	for range sweeps {
		before := s.base.distance()
		for _, ax := range s.axes {
			if s.done() {
				return
			}
			s.gallop(room[:0], ax, true, 2)
			s.gallop(room[:0], ax, false, 2)
			s.advance()
		}
		if s.base.distance() >= before*0.99 {
			break
		}
	}
	s.sidestep()
}

// sidestep serves equalities like x * y == c, where the root along one axis is a whole number, or a
// float, only for some values of another.
func (s *search) sidestep() {
	if len(s.axes) < 2 || !s.base.predicate.Equality() {
		return
	}
	const tries = 64
	shifted, solved := s.rng.IntN(len(s.axes)), s.rng.IntN(len(s.axes)-1)
	if solved >= shifted {
		solved++
	}
	step := signExtend(int64(1 - 2*s.rng.IntN(2)))
	home := append([]byte(nil), s.base.input...)
	homeDistance := s.base.distance()
	var next []byte
	for i := 0; i < tries && !s.done(); i++ {
		at, last := s.axes[shifted].locate(s.base.input)
		if p := at.add(step); last.less(p) {
			break
		} else if next = s.axes[shifted].move(append(next[:0], s.base.input...), p); !s.rebase(next) {
			break
		}
		s.fitLine(s.axes[solved])
		if s.advance(); s.base.distance() < homeDistance {
			home, homeDistance = append(home[:0], s.base.input...), s.base.distance()
		}
	}
	s.offer(home, homeDistance)
}

// offer makes input, which is at a known distance, the one to advance to if it is the closest.
func (s *search) offer(input []byte, distance float64) {
	if distance < s.bestDistance {
		s.best, s.bestDistance = append(s.best[:0], input...), distance
	}
}
