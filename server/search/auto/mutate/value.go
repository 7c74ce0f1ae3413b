package mutate

import (
	"math"

	"fizz/server/target/trace"
)

var specialFloats = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, math.Inf(1), math.Inf(-1), math.NaN(),
	math.MaxFloat64, math.SmallestNonzeroFloat64, math.MaxFloat32, math.SmallestNonzeroFloat32,
	0x1p-1022, 0x1p-126, 0x1p31, 0x1p63,
}

// newValue returns bits to store in v in place of old.
func (m *Mutator) newValue(v trace.Value, old uint64) uint64 {
	if v.Type == trace.Bool {
		return ^old & 1
	}
	if m.random.OneIn(5) {
		if pool := m.pools[v.Origin]; len(pool) > 0 {
			return Pick(m.random, pool)
		}
	}
	width := 8 * min(v.Type.Size(), 8)
	switch {
	case !v.Type.Float() || m.random.OneIn(4): // a float's bits are ordered like an integer
		return m.newInteger(old, width)
	case v.Type == trace.Float32:
		return uint64(math.Float32bits(float32(m.newFloat(float64(math.Float32frombits(uint32(old)))))))
	default:
		return math.Float64bits(m.newFloat(math.Float64frombits(old)))
	}
}

func (m *Mutator) newInteger(old uint64, width int) uint64 {
	r := m.random
	sign := uint64(r.Below(2))*2 - 1
	switch r.Below(16) {
	case 0, 1:
		return 0
	case 2, 3, 4:
		return 1 + uint64(r.Skewed(32))
	case 5:
		return -uint64(1 + r.Skewed(128))
	case 6, 7:
		return old + sign*uint64(1+r.Skewed(16))
	case 8:
		return old + sign<<r.Below(width)
	case 9:
		return sign * (r.Uint64() >> (63 - r.Below(width)))
	case 10:
		return r.Uint64()
	case 11: // beside a power of two: the edges of every type
		return 1<<min(8<<r.Below(4)-r.Below(2), width-1) - uint64(r.Below(2))
	case 12:
		return old ^ 1<<r.Below(width)
	}
	if len(m.integers) == 0 {
		return -old
	}
	constant := uint64(Pick(r, m.integers))
	if r.OneIn(3) {
		return constant + sign
	}
	return constant
}

func (m *Mutator) newFloat(old float64) float64 {
	r := m.random
	unit := float64(int64(r.Uint64())) / (1 << 63) // from -1 to 1
	switch r.Below(8) {
	case 0:
		return Pick(r, specialFloats)
	case 1:
		return float64(r.Below(33) - 16)
	case 2:
		return math.Ldexp(unit, r.Below(48)-16)
	case 3:
		return old * (1 + math.Ldexp(unit, 1-r.Below(40)))
	case 4:
		return old + math.Ldexp(unit, r.Below(24)-12)
	case 5:
		return -old
	}
	if len(m.floats) == 0 {
		return unit
	}
	if r.OneIn(3) {
		return Pick(r, m.floats) * unit
	}
	return Pick(r, m.floats)
}
