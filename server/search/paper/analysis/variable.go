package analysis

import (
	"math"
	"math/rand/v2"

	"fizz/server/target/trace"
)

const (
	// The first probe of a float is half of its magnitude, which counts as at least leastMagnitude. It is
	// then halved for as long as it stays above probePart of |f|. Both are as in the report's implementation.
	leastMagnitude = 1e-4
	probePart      = 0.1
	// The next probe of a float is probeShrink times shorter if the last left the path, and probeGrowth
	// times longer if it changed nothing. Guesses.
	probeShrink = 16
	probeGrowth = 1024
	// firstSeedBits is the width of the interval from which the first seeds are drawn, as in the report's
	// implementation.
	firstSeedBits = 8
	// Floats of everyday size have a binary exponent from everydayExponent on, in a range of
	// everydayExponents. Large floats have one from largeExponent on, in a range of largeExponents. Guesses.
	everydayExponent  = -6
	everydayExponents = 16
	largeExponent     = 8
	largeExponents    = 24
)

func loadFloat(point []byte, v trace.Value) float64 {
	if v.Type == trace.Float32 {
		return float64(math.Float32frombits(uint32(v.Load(point))))
	}
	return math.Float64frombits(v.Load(point))
}

func storeFloat(point []byte, v trace.Value, x float64) {
	if v.Type == trace.Float32 {
		v.Store(point, uint64(math.Float32bits(float32(x))))
	} else {
		v.Store(point, math.Float64bits(x))
	}
}

// rounded is x as a variable of a float type would hold it.
func rounded(t trace.Type, x float64) float64 {
	if t == trace.Float32 {
		return float64(float32(x))
	}
	return x
}

// move adds about delta to a variable and returns what it added. Integers round and wrap.
func move(point []byte, v trace.Value, delta float64) float64 {
	switch {
	case math.IsNaN(delta) || delta == 0:
		return 0
	case v.Type == trace.Bool:
		old, bit := v.Load(point)&1, uint64(0)
		if delta > 0 {
			bit = 1
		}
		v.Store(point, bit)
		return float64(bit) - float64(old)
	case v.Type.Float():
		old := loadFloat(point, v)
		x := rounded(v.Type, old+delta)
		if !finite(x) {
			return 0
		}
		storeFloat(point, v, x)
		return x - old
	default:
		// Adding as integers keeps the low bits of a value above 2^53.
		const most = 1<<64 - 1<<11
		size := math.Min(math.Round(math.Abs(delta)), most)
		if delta < 0 {
			v.Store(point, v.Load(point)-uint64(size))
		} else {
			v.Store(point, v.Load(point)+uint64(size))
		}
		return math.Copysign(size, delta)
	}
}

// firstDelta is the step with which a partial derivative is first probed.
func firstDelta(point []byte, v trace.Value, f float64) float64 {
	if v.Type == trace.Bool && v.Load(point)&1 != 0 {
		return -1
	}
	if !v.Type.Float() {
		return 1
	}
	x := loadFloat(point, v)
	if !finite(x) {
		return 0
	}
	delta := math.Max(math.Abs(x), leastMagnitude) / 2
	for delta/2 >= probePart*math.Abs(f) && rounded(v.Type, x+delta/2) != x {
		delta /= 2
	}
	return delta
}

// nextDelta is the step to try after one that left the path or changed nothing, or 0 for none.
func nextDelta(v trace.Value, delta float64, leftPath bool) float64 {
	switch {
	case v.Type == trace.Bool:
		return 0
	case leftPath && delta > 0:
		return -delta
	case leftPath && v.Type.Float():
		return -delta / probeShrink
	case leftPath:
		return 0
	case v.Type.Float():
		return delta * probeGrowth
	}
	// Shifts, divisions and the rounding of f all hide a step of one.
	bits := v.Type.Bits()
	delta = math.Ldexp(delta, max(bits/8, 2))
	if math.Abs(delta) >= math.Ldexp(1, bits) {
		return 0
	}
	return delta
}

// seed gives a variable a random value. As progress goes from 0 to 1, the interval
// that it is drawn from widens from firstSeedBits to the whole type.
func seed(point []byte, v trace.Value, progress float64, random *rand.Rand) {
	widened := func(most int) float64 { return firstSeedBits + float64(most-firstSeedBits)*progress }
	bits := v.Type.Bits()
	switch {
	case v.Type.Float():
		storeFloat(point, v, seedFloat(v.Type, widened, random))
	case bits <= firstSeedBits:
		v.Store(point, random.Uint64()>>(64-bits))
	default:
		x := random.Uint64() >> (64 - int(math.Round(widened(bits))))
		// Half of the seeds are shorter still: a path often confines a variable to a few values.
		if random.IntN(2) == 0 {
			x >>= random.IntN(int(widened(bits)))
		}
		if v.Type.Signed() && random.IntN(2) == 0 {
			x = -x
		}
		v.Store(point, x)
	}
}

func seedFloat(t trace.Type, widened func(most int) float64, random *rand.Rand) float64 {
	exponent := widened(1023)
	if t == trace.Float32 {
		exponent = widened(127)
	}
	// The odds of the kinds of float are guesses.
	switch random.IntN(8) {
	case 0:
		special := specialFloats(t)
		return special[random.IntN(len(special))]
	case 1, 2, 3:
		// The widening interval soon holds next to no numbers of everyday size.
		exponent = everydayExponent + everydayExponents*random.Float64()
	case 4:
		exponent = largeExponent + largeExponents*random.Float64()
	case 5:
		exponent = -exponent
	}
	return (2*random.Float64() - 1) * math.Exp2(exponent)
}
