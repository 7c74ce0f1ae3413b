package solver

import "math"

// Both are guesses.
const (
	// restartTries is how many random points are run.
	restartTries = 16
	// One random integer in negativeOdds is negated.
	negativeOdds = 4
)

// exponentBounds are the choices for how far from 0 the binary exponent of a random float may be: for
// numbers near 1, for those of everyday size, and for the whole range of a float.
var exponentBounds = [...]int{4, 16, 128}

// restart moves the base to random values of its dependencies, if any of a few reach the condition.
func (s *search) restart() {
	s.use(nameRestart, wholeShare, func(s *search) {
		fields := append(s.fields(), s.guards...)
		if len(fields) == 0 {
			return
		}
		for try := range restartTries {
			input := s.variant()
			// Each try changes fewer values, to get past the earlier conditions.
			for range max(2*len(fields)>>(try/2), 1) {
				s.randomize(fields[s.rng.IntN(len(fields))], input)
			}
			if (s.full() || try == restartTries-1) && s.leaveBase() {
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
		exponents := exponentBounds[s.rng.IntN(len(exponentBounds))]
		f.move(input, rankOf(f.typ, math.Ldexp(s.rng.NormFloat64(), s.rng.IntN(2*exponents)-exponents)))
		return
	}
	x := uint128{s.rng.Uint64(), s.rng.Uint64()}.and(ones(1 + s.rng.IntN(f.width())))
	if s.rng.IntN(negativeOdds) == 0 {
		x = uint128{}.sub(x)
	}
	if s.rng.IntN(2) == 0 {
		x = x.add(f.load(input))
	}
	f.store(input, x)
}
