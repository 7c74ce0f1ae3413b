package fake

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"fizz/server/target/trace"
)

// Machine is the state of one run: what the runtime and the instrumentation are to a C program.
// A limit of 0 is no limit.
type Machine struct {
	batch  *trace.Batch
	input  []byte
	result trace.Result
	stack  []frame
	xor    bool
	random rand.PCG
	// untyped says that the program has its input whole. Reads then take bytes off input.
	untyped bool
}

type frame struct {
	site, context uint32
	recursive     bool
}

// stopped is the panic that leaves a program early.
type stopped struct{}

func (m *Machine) run(p Program, b *trace.Batch, i int) (r *trace.Result) {
	r = &m.result
	*r = trace.Result{Input: r.Input[:0], Values: r.Values[:0], Records: r.Records[:0], Blob: r.Blob[:0]}
	m.batch, m.input, m.stack, m.xor = b, b.Inputs[i], append(m.stack[:0], frame{}), false
	m.random.Seed(b.Seed, uint64(i))
	if m.untyped {
		m.input = m.input[:min(len(m.input), cmp.Or(b.Limits.Bytes, math.MaxInt))]
		r.Input = append(r.Input, m.input...)
	}
	defer func() {
		if cause := recover(); cause != nil && cause != (stopped{}) {
			panic(cause)
		}
	}()
	p(m)
	return r
}

// End ends the run at once, as exit, abort or a signal would.
func (m *Machine) End(e trace.Ending) {
	m.result.Ending = e
	panic(stopped{})
}

// Assume ends the run normally unless the condition holds.
func (m *Machine) Assume(condition bool) {
	if !condition {
		m.End(trace.Normal)
	}
}

// ReachError marks the goal. The run goes on.
func (m *Machine) ReachError() { m.result.ErrorReached = true }

// Call runs body in the context of the call site. Recursion adds no further contexts.
func (m *Machine) Call(site uint32, body func()) {
	top := m.top()
	next := frame{site: site, context: top.context, recursive: true}
	if !top.recursive && !slices.ContainsFunc(m.stack[1:], func(f frame) bool { return f.site == site }) {
		next.context, next.recursive = top.context*0x9e3779b1+site+1, false
	}
	m.stack = append(m.stack, next)
	body()
	m.stack = m.stack[:len(m.stack)-1]
}

// Xor sets the xor flag of the next comparison.
func (m *Machine) Xor() *Machine {
	m.xor = true
	return m
}

// Int compares two signed integers at a site.
func (m *Machine) Int(site uint32, left int64, p trace.Predicate, right int64) bool {
	return m.record(site, holds(left, p, right), p, trace.Signed, uint64(left), uint64(right))
}

// Uint compares two unsigned integers at a site.
func (m *Machine) Uint(site uint32, left uint64, p trace.Predicate, right uint64) bool {
	return m.record(site, holds(left, p, right), p, trace.Unsigned, left, right)
}

// Float compares two doubles at a site.
func (m *Machine) Float(site uint32, left float64, p trace.Predicate, right float64) bool {
	return m.record(site, holds(left, p, right), p, trace.Double, math.Float64bits(left), math.Float64bits(right))
}

// Buffers compares two strings at a site, and reports whether they are equal.
func (m *Machine) Buffers(site uint32, left, right []byte) bool {
	r := &m.result
	size := min(max(len(left), len(right)), trace.MaxBuffer)
	before, offset := len(r.Records), len(r.Blob)
	equal := m.record(site, bytes.Equal(left, right), trace.Equal, trace.Buffers, uint64(offset), uint64(size))
	if len(r.Records) > before {
		r.Blob = append(r.Blob, make([]byte, 2*size)...)
		leftCopy, rightCopy := r.Wide(&r.Records[before])
		copy(leftCopy, left)
		copy(rightCopy, right)
		r.Records[before].F = trace.WideDifference(trace.Buffers, leftCopy, rightCopy)
	}
	return equal
}

// Test records a Boolean that no comparison made: a truncation or the result of a call.
func (m *Machine) Test(site uint32, value bool) bool {
	var left uint64
	if value {
		left = 1
	}
	return m.record(site, value, trace.NotEqual, trace.NoOperands, left, 0)
}

func holds[T int64 | uint64 | float64](left T, p trace.Predicate, right T) bool {
	switch p {
	case trace.Equal:
		return left == right
	case trace.NotEqual:
		return left != right
	case trace.Less:
		return left < right
	case trace.LessOrEqual:
		return left <= right
	case trace.Greater:
		return left > right
	default:
		return left >= right
	}
}

func (m *Machine) record(site uint32, direction bool, p trace.Predicate, kind trace.Operands, left, right uint64) bool {
	r, b, xor := &m.result, m.batch, m.xor
	m.xor = false
	m.step()
	m.limit(trace.DepthLimit, len(m.stack), b.Limits.Depth)
	if len(r.Input) == 0 && !m.untyped || b.Mode == trace.Screen || b.Mode == trace.Focus && site != b.Site {
		return direction
	}
	m.limit(trace.RecordLimit, len(r.Records)+1, b.Limits.Records)
	r.Records = append(r.Records, trace.Record{
		ID:     trace.ID{Site: site, Context: m.top().context},
		NBytes: uint32(len(r.Input)), Direction: direction, Xor: xor, Predicate: p,
		Operands: kind, Left: left, Right: right, F: trace.Difference(kind, left, right),
	})
	return direction
}

func (m *Machine) top() frame { return m.stack[len(m.stack)-1] }

func (m *Machine) step() {
	if m.batch.Limits.Steps != 0 && m.result.Steps >= m.batch.Limits.Steps {
		m.violate(trace.StepLimit)
	}
	m.result.Steps++
}

func (m *Machine) limit(which trace.Limit, value, most int) {
	if most != 0 && value > most {
		m.violate(which)
	}
}

func (m *Machine) violate(which trace.Limit) {
	m.result.Limit = which
	m.End(trace.Violation)
}
