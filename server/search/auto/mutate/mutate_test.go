package mutate_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/auto/mutate"
	"fizz/server/target/trace"
)

// seed is an input of values that a loop reads, one of each type in every iteration.
func seed(iterations int, fill byte, types ...trace.Type) *mutate.Seed {
	s := &mutate.Seed{}
	for range iterations {
		for origin, kind := range types {
			s.Values = append(s.Values, trace.Value{Offset: uint32(len(s.Input)), Origin: uint32(origin), Type: kind})
			s.Input = append(s.Input, bytes.Repeat([]byte{fill}, kind.Size())...)
		}
	}
	return s
}

func mutator(seed uint64, integers []int64, floats []float64) *mutate.Mutator {
	random := mutate.Random(seed)
	return mutate.New(&random, integers, floats)
}

// finds reports whether one of a few thousand mutants is as wanted.
func finds(m *mutate.Mutator, s, donor *mutate.Seed, wanted func(mutant []byte) bool) bool {
	for range 5000 {
		if wanted(m.Append(nil, s, donor)) {
			return true
		}
	}
	return false
}

func TestAppendLeavesItsArgumentsAlone(t *testing.T) {
	random := mutate.Random(1)
	m := mutate.New(&random, []int64{7}, []float64{0.25})
	randomSeed := func() *mutate.Seed {
		types := make([]trace.Type, random.Below(5))
		for i := range types {
			types[i] = trace.Type(random.Below(int(trace.TypeCount)))
		}
		return seed(random.Below(20), byte(random.Uint64()), types...)
	}
	for range 20_000 {
		s, donor := randomSeed(), randomSeed()
		input, donated := bytes.Clone(s.Input), bytes.Clone(donor.Input)
		m.Learn(donor)
		got := m.Append([]byte("earlier"), s, donor)
		require.Equal(t, "earlier", string(got[:7]))
		require.LessOrEqual(t, len(got), 7+3*len(input)+128, "growth is bounded")
		require.Equal(t, input, s.Input)
		require.Equal(t, donated, donor.Input)
	}
}

func TestUsesTheProgramsConstants(t *testing.T) {
	integer, double := seed(1, 0, trace.Int32), seed(1, 0, trace.Float64)
	holds := func(s *mutate.Seed, bits uint64) func([]byte) bool {
		return func(mutant []byte) bool { return len(mutant) == len(s.Input) && s.Values[0].Load(mutant) == bits }
	}
	m := mutator(1, []int64{123456789}, []float64{2.718281828})
	require.True(t, finds(m, integer, integer, holds(integer, 123456789)))
	require.True(t, finds(m, integer, integer, holds(integer, 123456790)))
	require.True(t, finds(m, double, double, holds(double, math.Float64bits(2.718281828))))
	require.False(t, finds(mutator(1, nil, nil), integer, integer, holds(integer, 123456789)))
}

func TestReusesValuesThatAnOriginAccepted(t *testing.T) {
	s, m := seed(1, 0, trace.Int64), mutator(1, nil, nil)
	accepted := func(mutant []byte) bool { return bytes.Equal(mutant, bytes.Repeat([]byte{0x37}, 8)) }
	require.False(t, finds(m, s, s, accepted))
	m.Learn(seed(2, 0x37, trace.Int64))
	require.True(t, finds(m, s, s, accepted))
}

func TestInsertsRemovesAndSplicesWholeIterations(t *testing.T) {
	s, donor := seed(4, 0x11, trace.Int8, trace.Int32), seed(4, 0x77, trace.Int8, trace.Int32)
	m := mutator(1, nil, nil)
	for _, iterations := range []int{3, 5, 8} {
		want := seed(iterations, 0x11, trace.Int8, trace.Int32).Input
		require.True(t, finds(m, s, donor, func(mutant []byte) bool { return bytes.Equal(mutant, want) }), iterations)
	}
	spliced := append(bytes.Clone(s.Input[:10]), donor.Input[:10]...)
	require.True(t, finds(m, s, donor, func(mutant []byte) bool { return bytes.Equal(mutant, spliced) }))

	m.Structural = false
	require.False(t, finds(m, s, donor, func(mutant []byte) bool { return len(mutant) != len(s.Input) }))
}

func TestSkewedStaysInRangeAndFavoursSmallNumbers(t *testing.T) {
	random, small, largest := mutate.Random(1), 0, 0
	for range 10_000 {
		n := random.Skewed(1000)
		largest = max(largest, n)
		if n < 32 {
			small++
		}
	}
	require.InDelta(t, 990, largest, 9)
	require.Greater(t, small, 5000)
}

func BenchmarkAppend(b *testing.B) {
	s, m := seed(10, 1, trace.Int8, trace.Int32, trace.Float64), mutator(1, []int64{7}, []float64{0.25})
	var buffer []byte
	b.ReportAllocs()
	for b.Loop() {
		buffer = m.Append(buffer[:0], s, s)
	}
}
