package solver

import "math"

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
			if (s.full() || try == tries-1) && s.leaveBase() {
				return
			}
		}
	})
}

// leaveBase runs the queued inputs, and takes the first that gives the condition other operands.
// It reports whether there was one.
func (s *search) leaveBase() bool {
	for i, x := range s.flush() {
		if x.reached && !s.done() && x.differs(&s.base.reading) {
			s.rebase(s.buffers[i])
			return true
		}
	}
	return false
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
