package solver_test

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/auto/solver"
	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

const (
	eq = trace.Equal
	ne = trace.NotEqual
	lt = trace.Less
	le = trace.LessOrEqual
	gt = trace.Greater
	ge = trace.GreaterOrEqual

	// goal is the site that the tests want true.
	goal = 1_000_000
	// assumeSite is the test inside assume.
	assumeSite = goal + 1
)

var limits = trace.Limits{Records: 10_000, Bytes: 1 << 18, Steps: 1 << 20}

// machine adds to a fake machine the comparisons whose operands lie in Result.Blob.
type machine struct {
	*fake.Machine
	blob  []byte
	wides []trace.Record
}

// wideMark is the right operand of a record that stands in for wides[Left] until the run ends.
const wideMark = 0x5eed_5eed_5eed_5eed

func (m *machine) wide(site uint32, kind trace.Operands, left, right []byte, f float64) bool {
	m.wides = append(m.wides, trace.Record{
		Operands: kind, Direction: f == 0, Left: uint64(len(m.blob)), Right: uint64(len(left)), F: f,
	})
	m.blob = append(append(m.blob, left...), right...)
	m.Uint(site, uint64(len(m.wides)-1), eq, wideMark)
	return f == 0
}

func (m *machine) strcmp(site uint32, a, b []byte) bool {
	a, _, _ = bytes.Cut(a, []byte{0})
	left, right := make([]byte, max(len(a), len(b))+1), make([]byte, max(len(a), len(b))+1)
	copy(left, a)
	copy(right, b)
	return m.wide(site, trace.Buffers, left, right, float64(bytes.Compare(left, right)))
}

func (m *machine) equal128(site uint32, a, b *big.Int) bool {
	left, right := a.FillBytes(make([]byte, 16)), b.FillBytes(make([]byte, 16))
	slices.Reverse(left)
	slices.Reverse(right)
	f, _ := new(big.Int).Sub(a, b).Float64()
	return m.wide(site, trace.WideUnsigned, left, right, f)
}

func (m *machine) text(n int) []byte {
	text := make([]byte, n)
	for i := range text {
		text[i] = byte(m.Uint8())
	}
	return text
}

// assume is a call of a function that tests its argument and ends the run.
func (m *machine) assume(call uint32, holds bool) {
	m.Call(call, func() { m.Assume(m.Int(assumeSite, number(holds), ne, 0)) })
}

// require makes a comparison and assumes it.
func (m *machine) require(site uint32, left int64, p trace.Predicate, right int64) {
	m.assume(site, m.Int(site, left, p, right))
}

func (m *machine) between(site uint32, least, most int64) int64 {
	x := m.Int32()
	m.require(site, x, ge, least)
	m.require(site+1, x, le, most)
	return x
}

func number(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func newRunner(program func(*machine)) *fake.Runner {
	m := &machine{}
	return &fake.Runner{
		Program: func(inner *fake.Machine) {
			*m = machine{inner, m.blob[:0], m.wides[:0]}
			program(m)
		},
		Observe: func(_ *trace.Batch, r *trace.Result) error {
			for i, rec := range r.Records {
				if rec.Right == wideMark {
					r.Records[i] = m.wides[rec.Left]
					r.Records[i].ID, r.Records[i].NBytes = rec.ID, rec.NBytes
				}
			}
			r.Blob = m.blob
			return nil
		},
	}
}

func newSolver(runner trace.Runner, seed uint64, without ...string) *solver.Solver {
	o := solver.Options{Limits: limits, Without: map[string]bool{}}
	for _, name := range without {
		o.Without[name] = true
	}
	return solver.New(runner, rand.New(rand.NewPCG(seed, 0)), o)
}

// replay returns the records of a run without limits.
func replay(t *testing.T, program func(*machine), input []byte) (records []trace.Record) {
	t.Helper()
	require.NoError(t, newRunner(program).Run(&trace.Batch{Inputs: [][]byte{input}}, func(_ int, r *trace.Result) bool {
		records = slices.Clone(r.Records)
		return true
	}))
	return records
}

func meetsGoal(rec trace.Record) bool { return rec.Site == goal && rec.Direction }

func ints(numbers ...int32) []byte {
	input, _ := binary.Append(nil, binary.LittleEndian, numbers)
	return input
}
