package solver

import (
	"math"

	"fizz/server/target/trace"
)

// blindSubstitutions bounds the guesses made without dependencies: in an input of zeros, every
// value looks like the operand. A guess.
const blindSubstitutions = 16

// substituteAnywhere looks for an operand among the values, last read first, and writes the other
// operand in its place.
func (s *search) substituteAnywhere() {
	values := s.base.values
	for i := values.Len() - 1; i >= 0 && s.variants() < blindSubstitutions; i-- {
		f := fieldOf(values.At(i))
		s.substitute(f)
		if !s.base.integer() {
			continue
		}
		if f.typ.Size() > 1 && !f.typ.Float() {
			s.substituteWord(field{f.offset, f.typ, true})
		}
		n := bytesFrom(values, i, 8)
		for _, t := range wordTypes {
			if t.Size() <= n {
				s.substituteWord(field{f.offset, t, false})
				s.substituteWord(field{f.offset, t, true})
			}
		}
	}
	s.flush()
}

// substituteAxes substitutes into the dependencies, and gives floats the values that no arithmetic
// leads to.
func (s *search) substituteAxes() {
	for _, f := range s.fields() {
		s.substitute(f)
		if f.typ.Float() {
			for _, x := range specialFloats(f.typ) {
				s.queueMove(f, rankOf(f.typ, x))
				s.queueMove(f, rankOf(f.typ, -x))
			}
		}
	}
	s.flush()
}

func specialFloats(t trace.Type) [6]float64 {
	if t == trace.Float32 {
		return [...]float64{math.NaN(), math.Inf(1), 0, 1, math.SmallestNonzeroFloat32, math.MaxFloat32}
	}
	return [...]float64{math.NaN(), math.Inf(1), 0, 1, math.SmallestNonzeroFloat64, math.MaxFloat64}
}

// substituteWord skips a word that is twice as wide as the operands need, or too narrow for them.
func (s *search) substituteWord(f field) {
	need := max(significantBits(s.base.left), significantBits(s.base.right))
	if need > f.width()/2 && need <= f.width() {
		s.substitute(f)
	}
}

func significantBits(x uint128) int { return min(x.bitLen(), x.xor(ones(128)).bitLen()+1) }

func (s *search) substitute(f field) {
	if s.base.kind == trace.Buffers || !s.free(f) {
		return
	}
	wanted := s.base.predicate.Relation(s.cond.want)
	s.substituteOperand(f, s.base.left, s.base.right, wanted)
	s.substituteOperand(f, s.base.right, s.base.left, wanted.Mirror())
}

// substituteOperand queues, if f holds own, the nearest values that stand to other as wanted.
func (s *search) substituteOperand(f field, own, other uint128, wanted trace.Relation) {
	bits := f.load(s.base.input)
	switch {
	case s.base.float():
		x, y := math.Float64frombits(own.lo), math.Float64frombits(other.lo)
		n := f.number(s.base.input)
		if n == x || float64(float32(n)) == x || math.IsNaN(n) && math.IsNaN(x) {
			s.queueAround(f, y)
		}
	case f.typ.Float() && math.Trunc(f.number(s.base.input)) == float64(int64(own.lo)):
		for _, d := range wanted.Steps() {
			s.queueMove(f, rankOf(f.typ, float64(int64(other.lo)+d)))
		}
	case holdsInteger(bits, f.width(), own):
		for _, d := range wanted.Steps() {
			f.store(s.variant(), other.add(signExtend(d)))
		}
	}
}

// holdsInteger reports whether an operand can be the bits extended, or cut to an int.
func holdsInteger(bits uint128, width int, operand uint128) bool {
	if width > 32 && significantBits(operand) <= 32 {
		width = 32
	}
	return bits.xor(operand).and(ones(width)).zero() &&
		(width > 64 || significantBits(operand) <= 64 && trace.Fits(operand.lo, width))
}

// queueAround queues x and its neighbours, since rounding may put x on either side.
func (s *search) queueAround(f field, x float64) {
	for _, d := range [...]int64{0, 1, -1} {
		if f.typ.Float() {
			s.queueMove(f, rankOf(f.typ, x).add(signExtend(d)))
		} else if math.Abs(x) < math.MaxInt64 {
			f.store(s.variant(), signExtend(int64(x)+d))
		}
	}
}
