package analysis

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

// bench aims an analysis at the last record of one run, with every byte taken as sensitive.
type bench struct {
	runner fake.Runner
	base   *trace.Result
	target Target
	random *rand.Rand
}

func newBench(p fake.Program, input ...byte) *bench {
	base := fake.Execute(p, input)
	return &bench{
		runner: fake.Runner{Program: p}, base: base, random: rand.New(rand.NewPCG(1, 0)),
		target: Target{Input: base.Input, Values: base.Values, Sensitive: []trace.Span{{Start: 0, End: uint32(len(base.Input))}}},
	}
}

func (b *bench) probe(inputs [][]byte, visit trace.Visit) error {
	return b.runner.Run(&trace.Batch{Inputs: inputs}, visit)
}

func (b *bench) measure(inputs [][]byte, f []float64) (inverted int, err error) {
	inverted = -1
	last := len(b.base.Records) - 1
	err = b.probe(inputs, func(i int, r *trace.Result) bool {
		f[i] = math.Inf(1)
		if len(r.Records) > last && r.Records[last].ID == b.base.Records[last].ID {
			f[i] = r.Records[last].F
			if r.Records[last].Direction != b.base.Records[last].Direction {
				inverted = i
			}
		}
		return inverted < 0
	})
	return inverted, err
}

func (b *bench) sensitivity(s *Scratch, thorough int) ([][]trace.Span, error) {
	return Sensitivity(s, Path{b.base.Input, b.base.Values, b.base.Records, thorough}, b.probe, b.random)
}

func TestSensitivityFindsTheValuesOfEachRecord(t *testing.T) {
	b := newBench(func(m *fake.Machine) {
		x, _, y := m.Int32(), m.Int32(), m.Int8()
		m.Int(1, y, trace.Equal, 1000)
		m.Int(2, 1, trace.Equal, 2)
		m.Int(3, x+y+m.Int8(), trace.Equal, 1<<40)
		m.Test(4, m.Bool())
		m.Float(5, m.Float64(), trace.Equal, 3)
		m.Int64()
	})
	for thorough, runs := range map[int]int{0: 2*35 + 2*11 + 1 + 75, 100: 4*2 + 1 + 2} {
		b.runner.Executions = 0
		spans, err := b.sensitivity(new(Scratch), thorough)
		require.NoError(t, err)
		assert.Equal(t, [][]trace.Span{
			{{Start: 8, End: 9}}, nil, {{Start: 0, End: 4}, {Start: 8, End: 10}}, {{Start: 10, End: 11}}, {{Start: 11, End: 19}},
		}, spans)
		assert.EqualValues(t, runs, b.runner.Executions)
	}
}

func TestSensitivityStopsComparingWhereThePathTurns(t *testing.T) {
	b := newBench(func(m *fake.Machine) {
		x := m.Int8()
		m.Int(1, x, trace.Equal, 0)
		m.Int(2, x, trace.Equal, 1000)
	})
	spans, err := b.sensitivity(new(Scratch), 0)
	require.NoError(t, err)
	assert.Equal(t, [][]trace.Span{{{Start: 0, End: 1}}, nil}, spans)
}

func TestSensitivityTriesExtremes(t *testing.T) {
	b := newBench(func(m *fake.Machine) {
		x := m.Uint32()
		m.Uint(1, x&(x-1), trace.Equal, 6) // 0 for every single flip of 0
	})
	spans, err := b.sensitivity(new(Scratch), 0)
	require.NoError(t, err)
	assert.Equal(t, [][]trace.Span{{{Start: 0, End: 4}}}, spans)
}

func TestBitshareWritesSamplesOverTheSensitiveBytes(t *testing.T) {
	b := newBench(func(m *fake.Machine) {
		low := m.Uint8()
		m.Assume(m.Uint(1, m.Uint8(), trace.Equal, 9))
		m.Uint(2, low|m.Uint8()<<8, trace.Equal, 0xbeef)
	}, 0, 9, 0)
	b.target.Sensitive = []trace.Span{{Start: 0, End: 1}, {Start: 2, End: 3}}
	err := Bitshare(new(Scratch), b.target, b.measure, [][]byte{{1}, {0xef, 0xbe, 0x77}, {2, 2}})
	require.NoError(t, err)
	assert.EqualValues(t, 2, b.runner.Executions, "the second sample inverts the target")
}

func TestSamplesKeepTheLatestDistinctSolutions(t *testing.T) {
	samples, goal := Samples{}, Goal{Site: 1}
	for i := range byte(24) {
		samples.Learn(goal, []byte{i / 2})
	}
	require.Len(t, samples[goal], maxSamples)
	assert.Equal(t, []byte{2}, samples[goal][0])
	assert.Empty(t, samples[Goal{Site: 1, Direction: true}])
}

type descent func(*Scratch, Target, Measure, *rand.Rand, int) ([]byte, error)

func assertSolves(t *testing.T, descend descent, p fake.Program, within int) {
	t.Helper()
	b := newBench(p)
	solution, err := descend(new(Scratch), b.target, b.measure, b.random, 4)
	require.NoError(t, err)
	require.NotNil(t, solution)
	assert.LessOrEqual(t, int(b.runner.Executions), within)
	inverted, err := b.measure([][]byte{solution}, []float64{0})
	require.NoError(t, err)
	assert.Zero(t, inverted)
}

func TestTypedDescent(t *testing.T) {
	for name, c := range map[string]struct {
		within  int
		program fake.Program
	}{
		"linear":          {5, func(m *fake.Machine) { m.Int(1, 3*m.Int32()+7, trace.Equal, -299999993) }},
		"on the boundary": {5, func(m *fake.Machine) { m.Int(1, m.Int32(), trace.Less, 0) }},
		"above 2^53":      {60, func(m *fake.Machine) { m.Uint(1, m.Uint64(), trace.Equal, 0xfedcba9876543211) }},
		"shifted":         {40, func(m *fake.Machine) { m.Uint(1, m.Uint32()>>12, trace.Equal, 54321) }},
		"128 bits":        {20, func(m *fake.Machine) { m.Uint(1, m.Read(trace.Int128), trace.Equal, 987654321) }},
		"double":          {40, func(m *fake.Machine) { m.Float(1, 2*m.Float64(), trace.Equal, 1234.5678) }},
		"single":          {40, func(m *fake.Machine) { m.Float(1, m.Float32(), trace.Equal, -0x1.234p40) }},
		"square": {100, func(m *fake.Machine) {
			x := m.Int32()
			m.Int(1, x*x, trace.Equal, 12345*12345)
		}},
		"shares round to nothing": {60, func(m *fake.Machine) {
			m.Int(1, m.Int32()+m.Int32()+m.Int32(), trace.Equal, 1000003)
		}},
		"slopes far apart": {100, func(m *fake.Machine) {
			m.Int(1, 100000*m.Int32()+m.Int32(), trace.Equal, 1234567)
		}},
		"one variable held by the path": {100, func(m *fake.Machine) {
			x, y := m.Int32(), m.Int32()
			m.Assume(m.Int(1, x, trace.LessOrEqual, 0))
			m.Int(2, x+y, trace.Equal, 77777)
		}},
		"flat at the start": {400, func(m *fake.Machine) { m.Int(1, m.Int32()*m.Int32(), trace.Greater, 100000) }},
		"Booleans": {40, func(m *fake.Machine) {
			var sum uint64
			for range 12 {
				sum += m.Read(trace.Bool) & 1
			}
			m.Uint(1, sum, trace.Equal, 12)
		}},
	} {
		t.Run(name, func(t *testing.T) { assertSolves(t, TypedDescent, c.program, c.within) })
	}
}

func TestBitDescent(t *testing.T) {
	for name, c := range map[string]struct {
		within  int
		program fake.Program
	}{
		"xor": {1200, func(m *fake.Machine) { m.Uint(1, m.Uint32()^0x5a3c96e1, trace.Equal, 0x12345678) }},
		"untyped bytes": {600, func(m *fake.Machine) {
			m.Uint(1, m.Byte()<<16|m.Byte()<<8|m.Byte(), trace.Equal, 0xc0ffee)
		}},
	} {
		t.Run(name, func(t *testing.T) { assertSolves(t, BitDescent, c.program, c.within) })
	}
}

func TestBitDescentCarriesOutOfALocalMinimum(t *testing.T) {
	// The report's example: no single flip of 3 comes closer to 4, in either order of the bits.
	for start, shuffle := range map[byte]func(uint64) uint64{
		3:  func(x uint64) uint64 { return x },
		10: func(x uint64) uint64 { return x&1<<3 | x&6 | x&8>>3 },
	} {
		b := newBench(func(m *fake.Machine) { m.Uint(1, shuffle(m.Uint8()&15), trace.Equal, 4) }, start)
		solution, err := BitDescent(new(Scratch), b.target, b.measure, b.random, 0)
		require.NoError(t, err)
		assert.Equal(t, []byte{4}, solution)
		assert.LessOrEqual(t, int(b.runner.Executions), 1+8+3)
	}
}

func TestDescentsKeepToTheirBudgetAndPassErrorsOn(t *testing.T) {
	for _, descend := range []descent{TypedDescent, BitDescent} {
		b := newBench(func(m *fake.Machine) { m.Int(1, 2*m.Int32(), trace.Equal, 1) })
		s := new(Scratch)
		solution, err := descend(s, b.target, b.measure, b.random, 1)
		require.NoError(t, err)
		assert.Nil(t, solution)
		assert.LessOrEqual(t, int(b.runner.Executions), s.objective.budget)

		b.runner.Budget = b.runner.Executions + 5
		_, err = descend(s, b.target, b.measure, b.random, 1)
		assert.Equal(t, fake.ErrBudget, err)
	}
}

func TestCacheSparesRepeatedRunsWithinOneAnalysis(t *testing.T) {
	b := newBench(func(m *fake.Machine) { m.Int(1, m.Int8(), trace.Equal, 1000) })
	s := new(Scratch)
	for _, want := range []uint64{2, 4} {
		o := s.newObjective(b.target, b.measure, 100)
		for range 3 {
			o.add([]byte{1})
			o.add([]byte{1})
			o.add([]byte{2})
			_, f := o.evaluate()
			assert.Equal(t, []float64{-999, -999, -998}, f)
		}
		assert.Equal(t, want, b.runner.Executions)
		assert.Equal(t, 9, o.spent)
	}
}

func infeasibleSum(m *fake.Machine) {
	m.Int(1, 2*(m.Int32()+m.Int32()+m.Int32()+m.Int32()), trace.Equal, 1)
}

func benchmarkRuns(b *testing.B, analyse func(*bench, *Scratch) error) {
	on, s := newBench(infeasibleSum), new(Scratch)
	b.ReportAllocs()
	for b.Loop() {
		require.NoError(b, analyse(on, s))
	}
	b.ReportMetric(float64(b.Elapsed())/float64(on.runner.Executions), "ns/run")
}

func BenchmarkSensitivity(b *testing.B) {
	benchmarkRuns(b, func(on *bench, s *Scratch) error {
		_, err := on.sensitivity(s, 0)
		return err
	})
}

func BenchmarkDescent(b *testing.B) {
	for name, descend := range map[string]descent{"typed": TypedDescent, "bit": BitDescent} {
		b.Run(name, func(b *testing.B) {
			benchmarkRuns(b, func(on *bench, s *Scratch) error {
				_, err := descend(s, on.target, on.measure, on.random, 2)
				return err
			})
		})
	}
}

func TestLongInputsTakeBoundedMemory(t *testing.T) {
	const size = 1 << 17
	target := Target{Input: make([]byte, size), Sensitive: []trace.Span{{Start: 0, End: size - 200}, {Start: size - 100, End: size}}}
	for i := range uint32(size) {
		target.Values = append(target.Values, trace.Value{Offset: i})
	}
	solution, err := BitDescent(new(Scratch), target, func(inputs [][]byte, f []float64) (int, error) {
		require.LessOrEqual(t, len(inputs)*size, maxBatchBytes)
		clear(f)
		return slices.IndexFunc(inputs, func(input []byte) bool { return input[size-maxPoint-70] != 0 }), nil
	}, rand.New(rand.NewPCG(1, 0)), 0)
	require.NoError(t, err)
	assert.Len(t, solution, maxPoint)
}
