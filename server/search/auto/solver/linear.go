package solver

import (
	"math"
	"math/big"
)

// All of these are guesses.
const (
	// secantSteps is enough for a smooth function. Bisection takes over from there.
	secantSteps = 8
	// A modulus is looked for with steps of 2^shift + 1. The shift starts at firstModulusShift, grows
	// by modulusStride, and stays below modulusShiftLimit.
	firstModulusShift = 2
	modulusStride     = 3
	modulusShiftLimit = 40
)

// float64Precision is the number of significant bits in a float64.
const float64Precision = 53

// fitLines takes the difference of the operands as linear along each axis in turn, and goes to its root.
func (s *search) fitLines() {
	for _, ax := range s.axes {
		if s.done() {
			return
		}
		s.fitLine(ax)
		s.advance()
	}
}

// fitLine reports whether the axis moves the operands.
func (s *search) fitLine(ax axis) bool {
	switch {
	case !s.base.integer() && !s.base.float():
		return false
	case ax.scale().Float():
		return s.fitFloats(ax)
	default:
		return s.fitIntegers(ax)
	}
}

// sample is the difference d of the operands at an offset t from the base.
type sample struct{ t, d *big.Int }

// integerLine is an integer axis, seen from the base.
type integerLine struct {
	*search
	ax       axis
	at, last *big.Int
	// exponent scales float differences to integers.
	exponent int
}

func (s *search) fitIntegers(ax axis) bool {
	at, last := ax.locate(s.base.input)
	near, x, ok := s.firstChange(ax, at, last)
	if !ok {
		return false
	}
	l := integerLine{search: s, ax: ax, at: at.big(false), last: last.big(false)}
	if s.base.float() {
		_, e := math.Frexp(x.f - s.base.f)
		l.exponent = float64Precision - e
	}
	origin := sample{new(big.Int), l.difference(&s.base.reading)}
	next := sample{new(big.Int).Sub(near.big(false), l.at), l.difference(&x)}
	l.secant(origin, next)
	if s.base.integer() && next.t.CmpAbs(big.NewInt(1)) == 0 && !s.done() {
		slope := new(big.Int).Sub(next.d, origin.d)
		l.solveModular(origin.d, slope.Mul(slope, next.t))
	}
	return true
}

// firstChange takes growing steps until the operands change. A division or a shift hides small steps.
func (s *search) firstChange(ax axis, at, last uint128) (uint128, reading, bool) {
	for shift := 0; shift < last.bitLen() && !s.done(); shift = 2*shift + 2 {
		var x reading
		p := at.add(bit(shift))
		if !last.sub(at).less(bit(shift)) {
			x = s.probeAt(ax, p)
		}
		if !x.reached && !at.less(bit(shift)) {
			p = at.sub(bit(shift))
			x = s.probeAt(ax, p)
		}
		if x.reached && x.differs(&s.base.reading) {
			return p, x, true
		}
		// A repair may need a longer step, as when x and y must keep x == 2 * y.
		if !x.reached && (!s.repairing || shift > 0) {
			break
		}
	}
	return at, reading{}, false
}

func (l *integerLine) difference(x *reading) *big.Int {
	if x.integer() {
		return x.difference()
	}
	f := math.Ldexp(x.f, l.exponent)
	d, _ := big.NewFloat(max(-math.MaxFloat64, min(f, math.MaxFloat64))).Int(nil)
	return d
}

// position returns the position at offset t, or the nearest end, and whether it is t itself.
func (l *integerLine) position(t *big.Int) (uint128, bool) {
	p := new(big.Int).Add(l.at, t)
	switch {
	case p.Sign() < 0:
		return uint128{}, false
	case p.Cmp(l.last) > 0:
		return fromBig(l.last), false
	default:
		return fromBig(p), true
	}
}

// secant follows the line through the last two samples while that brings the operands closer.
func (l *integerLine) secant(a, b sample) {
	for step := 0; step < secantSteps && a.d.Cmp(b.d) != 0 && !l.done(); step++ {
		t := new(big.Int).Sub(b.t, a.t)
		t.Mul(t, b.d).Quo(t, new(big.Int).Sub(b.d, a.d)).Sub(b.t, t)
		p, _ := l.position(t)
		x := l.probeAt(l.ax, p)
		// The root is rounded, and a strict inequality holds only past it.
		for _, d := range [...]int64{1, -1} {
			q, ok := l.position(new(big.Int).Add(t, big.NewInt(d)))
			if ok && (x.reached || step == 0) {
				l.queueMove(l.ax, q)
			}
		}
		l.flush()
		if !x.reached {
			return
		}
		c := sample{new(big.Int).Sub(p.big(false), l.at), l.difference(&x)}
		if step > 0 && c.d.CmpAbs(b.d) >= 0 {
			return
		}
		a, b = b, c
	}
}

// solveModular solves d + slope*t = 0 modulo 2^w, for the widths w of C's integers. Then it looks for
// the m of an x % m. At a distant point the line is wrong by a multiple of m, so m divides the greatest
// common divisor of such errors.
func (l *integerLine) solveModular(d, slope *big.Int) {
	if slope.Sign() == 0 || !l.base.predicate.Equality() {
		return
	}
	need := max(significantBits(l.base.left), significantBits(l.base.right))
	for width := 8; width <= 128; width *= 2 {
		if width >= need {
			l.queueRoot(d, slope, new(big.Int).Lsh(big.NewInt(1), uint(width)))
		}
	}
	l.flush()
	modulus := new(big.Int)
	for shift := firstModulusShift; shift < min(l.last.BitLen(), modulusShiftLimit) && !l.done(); shift += modulusStride {
		t := big.NewInt(1<<shift + 1)
		p, ok := l.position(t)
		if !ok {
			return
		}
		x := l.probeAt(l.ax, p)
		if !x.reached || !x.integer() {
			return
		}
		miss := t.Mul(t, slope).Add(t, d).Sub(t, x.difference())
		if miss.GCD(nil, nil, miss, modulus).Cmp(modulus) == 0 {
			continue
		}
		modulus = miss
		if modulus.BitLen() < 2 {
			return
		}
		l.queueRoot(d, slope, modulus)
		l.flush()
	}
}

// queueRoot queues the roots of d + slope*t modulo m that are nearest to the base on each side.
func (l *integerLine) queueRoot(d, slope, m *big.Int) {
	inverse := new(big.Int)
	g := new(big.Int).GCD(inverse, nil, slope, m)
	t, rest := new(big.Int).QuoRem(d, g, new(big.Int))
	if rest.Sign() != 0 {
		return
	}
	period := new(big.Int).Quo(m, g)
	t.Neg(t).Mul(t, inverse).Mod(t, period)
	for range 2 {
		p, ok := l.position(t)
		if ok {
			l.queueMove(l.ax, p)
		}
		t.Sub(t, period)
	}
}

// fitFloats is the secant method. Its first step is long enough to show in the difference.
func (s *search) fitFloats(ax axis) bool {
	scale := ax.scale()
	at, _ := ax.locate(s.base.input)
	t0, f0 := floatAt(scale, at), s.base.f
	if !finite(t0) || !finite(f0) {
		return false
	}
	t1, f1 := t0, f0
	h := max(math.Abs(t0)*floatNudge, floatNudge)
	for _, step := range [...]float64{h, -h, max(1, math.Abs(f0)*floatNudge)} {
		p := rankOf(scale, t0+step)
		x := s.probeAt(ax, p)
		if x.reached && x.f != f0 {
			t1, f1 = floatAt(scale, p), x.f
			break
		}
	}
	moved := f1 != f0
	for step := 0; step < secantSteps && f1 != f0 && finite(f1) && !s.done(); step++ {
		p := rankOf(scale, t1-f1*((t1-t0)/(f1-f0)))
		x := s.probeAt(ax, p)
		if !x.reached || step > 1 && math.Abs(x.f) >= math.Abs(f1) {
			break
		}
		t0, f0, t1, f1 = t1, f1, floatAt(scale, p), x.f
	}
	return moved
}
