package solver

import (
	"hash/crc32"
	"math"
	"math/big"

	"fizz/server/target/trace"
)

// condition is an outcome wanted of one evaluation of an instruction.
type condition struct {
	id trace.ID
	// nth counts the evaluations before it in a run, or is closest.
	nth  int
	want bool
}

// closest, as condition.nth, stands for whichever evaluation comes nearest to the outcome.
const closest = -1

// conditionAt names the evaluation records[i].
func conditionAt(records []trace.Record, i int, want bool) condition {
	c := condition{id: records[i].ID, want: want}
	for j := range records[:i] {
		if records[j].ID == c.id {
			c.nth++
		}
	}
	return c
}

// find returns the index of the condition's record, or -1.
func (c condition) find(records []trace.Record) int {
	found, skip := -1, c.nth
	for i := range records {
		rec := &records[i]
		switch {
		case rec.ID != c.id:
		case skip > 0:
			skip--
		case skip == 0 || rec.Direction == c.want:
			return i
		case found < 0 || math.Abs(rec.F) <= math.Abs(records[found].F):
			found = i
		}
	}
	return found
}

// reading is what one run showed of a condition.
type reading struct {
	reached, met bool
	// cut says that the trace was ended for its length before the condition could be reached.
	cut bool

	kind      trace.Operands
	predicate trace.Predicate
	// left and right are integers extended to 128 bits, the bits of doubles, or, of buffers, the
	// first bytes that differ.
	left, right uint128
	// prefix is how many bytes of two buffers agree, and digest changes when any byte does.
	prefix int
	digest uint32
	f      float64

	// The rest is for a run that missed the condition. fork is the index at which it left the base's
	// path, or -1, and forkF is its branching value there. If blamed, blame is the condition to repair.
	fork   int
	forkF  float64
	blame  condition
	blamed bool
}

func read(r *trace.Result, rec *trace.Record, want bool) reading {
	x := reading{
		reached: true, met: rec.Direction == want, kind: rec.Operands, predicate: rec.Predicate, f: rec.F,
		left: uint128{lo: rec.Left}, right: uint128{lo: rec.Right},
	}
	if math.IsNaN(x.f) {
		x.f = math.MaxFloat64
	}
	left, right := wide(r, rec)
	switch rec.Operands {
	case trace.Signed:
		x.left, x.right = signExtend(int64(rec.Left)), signExtend(int64(rec.Right))
	case trace.Single:
		x.left.lo = math.Float64bits(float64(math.Float32frombits(uint32(rec.Left))))
		x.right.lo = math.Float64bits(float64(math.Float32frombits(uint32(rec.Right))))
	case trace.WideSigned, trace.WideUnsigned:
		x.left, x.right = littleEndian(left), littleEndian(right)
	case trace.Extended:
		x.left.lo, x.right.lo = math.Float64bits(trace.LongDouble(left)), math.Float64bits(trace.LongDouble(right))
	case trace.Buffers:
		x.compare(left, right)
	default:
	}
	return x
}

// wide is Result.Wide for a record that may be malformed.
func wide(r *trace.Result, rec *trace.Record) (left, right []byte) {
	size := uint64(len(r.Blob))
	if rec.Operands < trace.WideSigned || rec.Left > size || rec.Right > (size-rec.Left)/2 {
		return nil, nil
	}
	return r.Wide(rec)
}

func (x *reading) compare(left, right []byte) {
	x.left, x.right = uint128{}, uint128{}
	x.digest = crc32.Update(crc32.ChecksumIEEE(left), crc32.IEEETable, right)
	for x.prefix < len(left) && left[x.prefix] == right[x.prefix] {
		x.prefix++
	}
	if x.prefix < len(left) {
		x.left.lo, x.right.lo = uint64(left[x.prefix]), uint64(right[x.prefix])
		x.f = float64(max(trace.MaxBuffer-x.prefix, 1)) // only a longer prefix is progress
	}
}

// distance orders readings: less is closer to the outcome.
func (x *reading) distance() float64 {
	switch {
	case x.met:
		return -1
	case x.reached:
		return min(math.Abs(x.f), math.MaxFloat64)
	default:
		return math.Inf(1)
	}
}

// differs reports whether two runs that reached the condition gave it other operands.
func (x *reading) differs(y *reading) bool {
	return x.left != y.left || x.right != y.right || x.digest != y.digest || x.f != y.f
}

func (x *reading) float() bool {
	return x.kind == trace.Single || x.kind == trace.Double || x.kind == trace.Extended
}

func (x *reading) integer() bool { return !x.float() && x.kind != trace.Buffers }

// difference is the exact left - right of integer operands.
func (x *reading) difference() *big.Int {
	signed := x.kind != trace.WideUnsigned
	d := x.left.big(signed)
	return d.Sub(d, x.right.big(signed))
}
