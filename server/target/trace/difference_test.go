package trace

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// word favours runs of equal bits, where rounding and carries go wrong.
func word(random *rand.Rand) uint64 {
	w := random.Uint64() >> random.IntN(65) << random.IntN(65)
	return (w ^ -random.Uint64N(2)) + random.Uint64N(2)
}

func rounded(left, right *big.Rat) float64 {
	f, _ := new(big.Rat).Sub(left, right).Float64()
	return f
}

// integer reads words, the highest first.
func integer(signed bool, words ...uint64) *big.Rat {
	n := new(big.Int)
	if signed && int64(words[0]) < 0 {
		n.SetInt64(-1)
	}
	for _, w := range words {
		n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(w))
	}
	return new(big.Rat).SetInt(n)
}

func wide(high, low uint64) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, low), high)
}

func TestIntegerDifferencesRoundOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 40_000 {
		a, b, c, d := word(random), word(random), word(random), word(random)
		signed, narrow, broad := i%2 == 0, Unsigned, WideUnsigned
		if signed {
			narrow, broad = Signed, WideSigned
		}
		require.Equal(t, rounded(integer(signed, a), integer(signed, b)), Difference(narrow, a, b))
		require.Equal(t, rounded(integer(signed, a, b), integer(signed, c, d)), WideDifference(broad, wide(a, b), wide(c, d)))
	}
}

func TestFloatDifferencesRoundOnce(t *testing.T) {
	random, exact := rand.New(rand.NewPCG(3, 4)), func(f float64) *big.Rat { return new(big.Rat).SetFloat64(f) }
	longDouble := func() ([]byte, *big.Rat) {
		mantissa, exponent, sign := word(random)|1<<63, random.IntN(80)-40, random.Uint64N(2)
		scale := exact(math.Ldexp(1-2*float64(sign), exponent-63))
		return wide(sign<<15|uint64(16383+exponent), mantissa), scale.Mul(scale, integer(false, mantissa))
	}
	for range 5000 {
		a, b := math.Ldexp(random.NormFloat64(), random.IntN(80)), random.NormFloat64()
		require.Equal(t, rounded(exact(a), exact(b)), Difference(Double, math.Float64bits(a), math.Float64bits(b)))
		c, d := float32(a), float32(b)
		require.Equal(t, rounded(exact(float64(c)), exact(float64(d))),
			Difference(Single, uint64(math.Float32bits(c)), uint64(math.Float32bits(d))))
		left, x := longDouble()
		right, y := longDouble()
		require.Equal(t, rounded(x, y), WideDifference(Extended, left, right))
	}
}

func TestNaNIsFarthest(t *testing.T) {
	inf, longInf := math.Float64bits(math.Inf(1)), wide(0x7fff, 1<<63)
	require.Equal(t, math.MaxFloat64, Difference(Double, math.Float64bits(math.NaN()), 0))
	require.Equal(t, math.MaxFloat64, Difference(Double, inf, inf))
	require.Equal(t, math.MaxFloat64, WideDifference(Extended, longInf, longInf))
	require.Equal(t, math.MaxFloat64, WideDifference(Extended, wide(0x7fff, 3<<62), wide(0, 0)))
}

func TestBufferDistanceFallsWithThePrefix(t *testing.T) {
	last := math.Inf(1)
	for _, guess := range []string{"zizz", "gizz", "f\xffzz", "fiz\x00", "fizy", "fizz"} {
		f := WideDifference(Buffers, []byte(guess), []byte("fizz"))
		require.Less(t, f, last, guess)
		last = f
	}
	require.Zero(t, last)
}
