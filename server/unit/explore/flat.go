package explore

import (
	"math"
	"math/bits"
	"slices"

	"fizz/server/target/trace"
	"fizz/server/unit/ctype"
	"fizz/server/unit/driver"
	"fizz/server/unit/plan"
)

// flatTest shows a test to the solver as a program that reads a row of numbers: the test's own, the
// sizes of its buffers and the repeats of its calls. It is a trace.Runner.
type flatTest struct {
	search *Search
	task
	input  []byte
	values []trace.Value
	// nodes has, for each value, the index of its node.
	nodes   []int
	records []trace.Record
}

// mostValues bounds the row, since the solver first tries each number by itself.
const mostValues = 96

func newFlatTest(s *Search, t task) *flatTest {
	f := &flatTest{search: s, task: t}
	add := func(node int, t trace.Type, number uint64) {
		value := trace.Value{Offset: uint32(len(f.input)), Origin: uint32(node), Type: t}
		f.values, f.nodes, f.input = append(f.values, value), append(f.nodes, node), append(f.input, make([]byte, t.Size())...)
		value.Store(f.input, number)
	}
	nodes := t.from.Nodes()
	elements := map[*plan.Value]bool{}
	for i, v := range nodes {
		switch {
		case elements[v] && len(f.values) >= mostValues:
		case v.Kind == plan.Number || v.Kind == plan.Length && v.Loose:
			add(i, traceType(v.Type), v.Bits)
		case v.Kind == plan.Buffer && (v.Sized || v.Text):
			add(i, trace.Uint16, uint64(v.Extent()))
		case v.Kind == plan.Call && v != t.from.Tested():
			add(i, trace.Uint16, v.Bits)
		}
		for _, part := range v.Parts {
			elements[part] = v.Elem != nil
		}
	}
	return f
}

func traceType(t *ctype.Type) trace.Type {
	switch {
	case t.Kind == ctype.Bool:
		return trace.Bool
	case t.IsFloat() && t.Size == 4:
		return trace.Float32
	case t.IsFloat():
		return trace.Float64
	default: // the integer types come in pairs, by their sizes
		return trace.Uint8 + trace.Type(2*bits.TrailingZeros(uint(t.Size))) + trace.Type(bit(t.Signed))
	}
}

// test returns the test that a row of numbers stands for.
func (f *flatTest) test(input []byte) *plan.Value {
	test := f.from.Clone()
	nodes := test.Nodes()
	for i, value := range slices.Backward(f.values) { // elements before the size that may copy them
		v, number := nodes[f.nodes[i]], value.Load(input)
		switch {
		case number == value.Load(f.input):
		case v.Kind == plan.Buffer:
			v.Resize(int(number) - v.Extent() + len(v.Parts) + v.Room)
		default:
			v.Bits = number
			v.Loose = v.Loose || len(v.Parts) == 0 && v.Kind == plan.Number && f.goal.kind() == outcome
		}
	}
	test.Settle()
	return test
}

// Run implements trace.Runner. The search hears of every run, so it needs no answer from the solver.
func (f *flatTest) Run(b *trace.Batch, visit trace.Visit) error {
	inputs, tests := make([][]byte, len(b.Inputs)), make([]*plan.Value, len(b.Inputs))
	for i, input := range b.Inputs {
		inputs[i] = make([]byte, len(f.input))
		copy(inputs[i], input)
		tests[i] = f.test(inputs[i])
	}
	return f.search.Runner.Run(tests, func(i int, o *driver.Outcome) bool {
		f.search.observe(tests[i], o)
		f.records = f.records[:0]
		for _, r := range o.Records {
			if b.Mode == trace.Focus && r.Site != b.Site || len(f.records) == b.Limits.Records && b.Limits.Records > 0 {
				continue
			}
			r.NBytes = uint32(len(f.input))
			if r.Site == f.goal.index() && f.goal.kind() == boundary {
				f.asEquality(&r)
			}
			f.records = append(f.records, r)
		}
		return visit(i, &trace.Result{Input: inputs[i], Values: f.values, Records: f.records, Blob: o.Result.Blob, Steps: o.Result.Steps})
	})
}

// asEquality turns a comparison into the test of whether its operands are at the boundary.
func (f *flatTest) asEquality(r *trace.Record) {
	if step := besideOf(r.Predicate); f.goal.detail() == beside {
		switch r.Operands {
		case trace.Single:
			r.Right = uint64(math.Float32bits(math.Float32frombits(uint32(r.Right)) + float32(step)/2))
		case trace.Double:
			r.Right = math.Float64bits(math.Float64frombits(r.Right) + step/2)
		default:
			r.Right += uint64(int64(step))
		}
	}
	r.Predicate, r.F = trace.Equal, trace.Difference(r.Operands, r.Left, r.Right)
	r.Direction = r.F == 0
}
