package mutate

import (
	"math"

	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// One new value in poolOdds is one that the same origin has accepted before.
	poolOdds = 5
	// One new float in floatBitsOdds is made by changing its bits like an integer.
	floatBitsOdds = 4
	// One constant in nearConstantOdds is changed a little, for a strict inequality or a range.
	nearConstantOdds = 3

	// These bound the magnitudes of small numbers and of small steps.
	maxSmallPositive = 32
	maxSmallNegative = 128
	maxSmallStep     = 16
	maxWholeFloat    = 16

	// A random float has a binary exponent in this range, which holds the numbers of everyday size.
	leastExponent = -16
	exponentLimit = 32
	// A step that is added to a float has a binary exponent of up to stepExponents either way.
	stepExponents = 12
	// Scaling a float changes one of its first scaledBits bits, or so.
	scaledBits = 40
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
	if m.random.OneIn(poolOdds) {
		pool := m.pools[v.Origin]
		if len(pool) > 0 {
			return Pick(m.random, pool)
		}
	}
	width := 8 * min(v.Type.Size(), 8)
	switch {
	case !v.Type.Float() || m.random.OneIn(floatBitsOdds): // a float's bits are ordered like an integer
		return m.newInteger(old, width)
	case v.Type == trace.Float32:
		return uint64(math.Float32bits(float32(m.newFloat(float64(math.Float32frombits(uint32(old)))))))
	default:
		return math.Float64bits(m.newFloat(math.Float64frombits(old)))
	}
}

// integer is what an integer mutator is given.
type integer struct {
	old uint64
	// width is the number of bits that count.
	width int
	// sign is 1 or -1, at random.
	sign uint64
}

func (m *Mutator) newInteger(old uint64, width int) uint64 {
	sign := uint64(m.random.Below(2))*2 - 1
	return integerMutators.draw(m.random)(m, integer{old, width, sign})
}

func zeroInteger(*Mutator, integer) uint64 { return 0 }

func smallPositive(m *Mutator, _ integer) uint64 {
	return 1 + uint64(m.random.Skewed(maxSmallPositive))
}

func smallNegative(m *Mutator, _ integer) uint64 {
	return -uint64(1 + m.random.Skewed(maxSmallNegative))
}

func addSmallStep(m *Mutator, n integer) uint64 {
	return n.old + n.sign*uint64(1+m.random.Skewed(maxSmallStep))
}

func addPowerOfTwo(m *Mutator, n integer) uint64 { return n.old + n.sign<<m.random.Below(n.width) }

// randomMagnitude makes each number of significant bits equally likely.
func randomMagnitude(m *Mutator, n integer) uint64 {
	bits := m.random.Uint64()
	return n.sign * (bits >> (63 - m.random.Below(n.width)))
}

func randomInteger(m *Mutator, _ integer) uint64 { return m.random.Uint64() }

// edgeOfAType returns the largest value of a signed or unsigned type, or one more.
func edgeOfAType(m *Mutator, n integer) uint64 {
	typeWidth := 8 << m.random.Below(4)
	signBits := m.random.Below(2)
	return 1<<min(typeWidth-signBits, n.width-1) - uint64(m.random.Below(2))
}

func flipIntegerBit(m *Mutator, n integer) uint64 { return n.old ^ 1<<m.random.Below(n.width) }

// integerConstant returns a number that the program compares with. Without any, it negates.
func integerConstant(m *Mutator, n integer) uint64 {
	if len(m.integers) == 0 {
		return -n.old
	}
	constant := uint64(Pick(m.random, m.integers))
	if m.random.OneIn(nearConstantOdds) {
		return constant + n.sign
	}
	return constant
}

func (m *Mutator) newFloat(old float64) float64 {
	unit := float64(int64(m.random.Uint64())) / (1 << 63)
	return floatMutators.draw(m.random)(m, old, unit)
}

func specialFloat(m *Mutator, _, _ float64) float64 { return Pick(m.random, specialFloats) }

func smallWholeFloat(m *Mutator, _, _ float64) float64 {
	return float64(m.random.Between(-maxWholeFloat, maxWholeFloat+1))
}

func randomFloat(m *Mutator, _, unit float64) float64 {
	return math.Ldexp(unit, m.random.Between(leastExponent, exponentLimit))
}

func scaleFloat(m *Mutator, old, unit float64) float64 {
	return old * (1 + math.Ldexp(unit, 1-m.random.Below(scaledBits)))
}

func addToFloat(m *Mutator, old, unit float64) float64 {
	return old + math.Ldexp(unit, m.random.Between(-stepExponents, stepExponents))
}

func negateFloat(_ *Mutator, old, _ float64) float64 { return -old }

// floatConstant returns a number that the program compares with, or a part of one.
func floatConstant(m *Mutator, _, unit float64) float64 {
	if len(m.floats) == 0 {
		return unit
	}
	if m.random.OneIn(nearConstantOdds) {
		return Pick(m.random, m.floats) * unit
	}
	return Pick(m.random, m.floats)
}
