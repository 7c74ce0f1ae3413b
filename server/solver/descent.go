package solver

import "math"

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

// restart moves the base to random values of its dependencies, if any of a few reach the condition.
func (s *search) restart() {
	const tries = 16
	s.use(nameRestart, 100, func(s *search) {
		fields := append(s.fields(), s.guards...)
		if len(fields) == 0 {
			return
		}
		for try := range tries {
			input := s.variant()
			// Each try changes fewer values, to get past the earlier conditions.
			for range max(2*len(fields)>>(try/2), 1) {
				s.randomize(fields[s.rng.IntN(len(fields))], input)
			}
		}
		for i, x := range s.flush() {
			if x.reached && !s.done() && x.differs(&s.base.reading) {
				s.rebase(s.buffers[i])
				return
			}
		}
	})
}

// randomize draws the number of significant bits first, so that small values are as likely as large.
func (s *search) randomize(f field, input []byte) {
	if f.typ.Float() {
		exponents := []int{4, 16, 128}[s.rng.IntN(3)]
		f.move(input, rankOf(f.typ, math.Ldexp(s.rng.NormFloat64(), s.rng.IntN(2*exponents)-exponents)))
		return
	}
	x := uint128{s.rng.Uint64(), s.rng.Uint64()}.and(ones(1 + s.rng.IntN(f.width())))
	if s.rng.IntN(4) == 0 {
		x = uint128{}.sub(x)
	}
	if s.rng.IntN(2) == 0 {
		x = x.add(f.load(input))
	}
	f.store(input, x)
}
