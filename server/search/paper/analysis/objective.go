package analysis

import (
	"math"
	"slices"

	"fizz/server/target/trace"
)

const (
	// At no effort, a descent gets leastBudget evaluations, and more for a larger point, up to
	// baseBudget. Guesses.
	leastBudget = 32
	baseBudget  = 1024
	// seedsAtOnce seeds share a batch, since most leave the path. The best one is descended from. A guess.
	seedsAtOnce = 8
	// maxPoint bounds a point to the sensitive bytes read last. One step of a descent makes up to eight
	// points for each of them, which comes to 32 MiB. With less memory the bound is lower.
	maxPoint = 2048
)

// objective is the report's ExecuteTarget, for many points at once. A point is the target's
// sensitive values, packed together in input order.
type objective struct {
	input     []byte
	measure   Measure
	spans     []trace.Span  // where a point goes in the input
	variables []trace.Value // offsets are within a point
	start     []byte        // the point of the target's own input

	budget, spent int // evaluations, cache hits included
	solution      []byte
	err           error

	points buffers
	f      []float64
	cache  cache

	inputs     buffers
	batchBytes int
	keys       []uint64
	pending    []int // the index in points of each of inputs
	measured   []float64
}

func (s *Scratch) newObjective(t Target, measure Measure, budget int) *objective {
	o := &s.objective
	o.input, o.measure, o.budget, o.spent, o.solution, o.err = t.Input, measure, budget, 0, nil, nil
	o.spans, o.variables, o.start = o.spans[:0], o.variables[:0], o.start[:0]
	o.points.reset()
	o.cache.clear()
	o.batchBytes = s.BatchBytes()
	o.inputs.release(o.batchBytes)
	values, next := trace.LayoutOf(t.Input, t.Values), 0
	// A step makes a copy of an n-byte point for each of its bits, which takes 8 * n * n bytes.
	pointBytes := min(math.Sqrt(float64(s.share()/8)), maxPoint)
	for _, span := range lastBytes(t.Sensitive, uint32(pointBytes)) {
		// The value before the first that starts in the span may reach into it.
		next = max(next, values.Before(int(span.Start))-1)
		for ; next < values.Len() && values.At(next).Offset < span.End; next++ {
			v := values.At(next)
			if int(span.Start) < v.End() {
				o.addVariable(v)
			}
		}
	}
	return o
}

// lastBytes cuts spans to their last n bytes.
func lastBytes(spans []trace.Span, n uint32) []trace.Span {
	for i, span := range slices.Backward(spans) {
		if span.End-span.Start > n {
			return append([]trace.Span{{Start: span.End - n, End: span.End}}, spans[i+1:]...)
		}
		n -= span.End - span.Start
	}
	return spans
}

func (o *objective) addVariable(v trace.Value) {
	last := len(o.spans) - 1
	if last >= 0 && o.spans[last].End == v.Offset {
		o.spans[last].End = uint32(v.End())
	} else {
		o.spans = append(o.spans, trace.Span{Start: v.Offset, End: uint32(v.End())})
	}
	offset := uint32(len(o.start))
	o.start = append(o.start, o.input[v.Offset:v.End()]...)
	if v.Type == trace.Int128 || v.Type == trace.Uint128 {
		o.variables = append(o.variables,
			trace.Value{Offset: offset, Type: trace.Uint64}, trace.Value{Offset: offset + 8, Type: trace.Int64})
	} else {
		o.variables = append(o.variables, trace.Value{Offset: offset, Type: v.Type})
	}
}

// done reports whether the analysis has to stop: it has won, failed or spent its budget.
func (o *objective) done() bool {
	return o.solution != nil || o.err != nil || o.spent >= o.budget || len(o.variables) == 0
}

// add queues a copy of a point for the next evaluate, and returns the copy for the caller to change.
func (o *objective) add(point []byte) []byte { return o.points.add(point) }

// evaluate returns the queued points and their branching values, both valid until the next add.
// A value is +Inf if the point left the path, or if the analysis was done before its turn.
func (o *objective) evaluate() (points [][]byte, f []float64) {
	points = o.points
	o.points.reset()
	o.f, o.keys = resized(o.f, len(points)), resized(o.keys, len(points))
	for i, point := range points {
		o.f[i], o.keys[i] = math.Inf(1), o.cache.key(point)
		if o.done() {
			continue
		}
		o.spent++
		known, found := o.cache.get(o.keys[i])
		if found {
			o.f[i] = known
		} else if i == 0 || o.keys[i] != o.keys[i-1] {
			o.queue(i, point)
		}
		if len(o.inputs) >= maxBatch || o.inputs.reach(o.batchBytes) {
			o.flush(points)
		}
	}
	o.flush(points)
	// Steps of similar length often round to the same point, which was run only once.
	for i := 1; i < len(points); i++ {
		if o.keys[i] == o.keys[i-1] {
			o.f[i] = o.f[i-1]
		}
	}
	return points, o.f
}

func (o *objective) queue(i int, point []byte) {
	input := o.inputs.add(o.input)
	for _, span := range o.spans {
		point = point[copy(input[span.Start:span.End], point):]
	}
	o.pending = append(o.pending, i)
}

func (o *objective) flush(points [][]byte) {
	if len(o.pending) == 0 {
		return
	}
	o.measured = resized(o.measured, len(o.pending))
	inverted, err := o.measure(o.inputs, o.measured)
	switch {
	case err != nil:
		o.err = err
	case inverted >= 0:
		o.solution = append([]byte{}, points[o.pending[inverted]]...)
	default:
		for k, i := range o.pending {
			o.f[i] = o.measured[k]
			o.cache.put(o.keys[i], o.f[i])
		}
	}
	o.inputs.reset()
	o.pending = o.pending[:0]
}

// at evaluates a single point.
func (o *objective) at(point []byte) float64 {
	o.add(point)
	_, f := o.evaluate()
	return f[0]
}

// position is a point and its branching value.
type position struct {
	point []byte
	f     float64
}

// moveToBest moves to the point with the least |f| if that is a strict improvement.
func (p *position) moveToBest(points [][]byte, f []float64) (moved bool) {
	best := -1
	for i := range f {
		if math.Abs(f[i]) < math.Abs(p.f) {
			best, p.f = i, f[i]
		}
	}
	if best >= 0 {
		copy(p.point, points[best])
	}
	return best >= 0
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
