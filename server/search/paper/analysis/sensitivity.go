package analysis

import (
	"math"
	"math/rand/v2"

	"fizz/server/target/trace"
)

// Path is an input and the start of its trace, up to the deepest record of interest.
type Path struct {
	Input   []byte
	Values  []trace.Value
	Records []trace.Record
	// Thorough is the offset from which values get every flip and extreme. Those before get two flips.
	Thorough int
}

// Sensitivity (section 5.1) returns, for each record of the path, the input values that were
// seen to change its branching value or direction.
func Sensitivity(s *Scratch, p Path, probe Probe, random *rand.Rand) ([][]trace.Span, error) {
	s.emptySpans(len(p.Records))
	s.batch.release(s.BatchBytes())
	s.batch.reset()
	a := &sensitivity{Scratch: s, path: p, probe: probe, spareSpans: s.share() / spanSize}
	values := trace.LayoutOf(p.Input, p.Values)
	count := values.Before(int(p.Records[len(p.Records)-1].NBytes))
	for i := 0; i < count && a.err == nil; i++ {
		v := values.At(i)
		if v.End() > p.Thorough {
			a.flipEachBit(v)
			a.setExtremes(v)
		} else {
			a.flipTwoBits(v, random)
		}
		if len(s.batch) >= maxBatch || i == count-1 {
			a.flush()
		}
	}
	return s.spans, a.err
}

// spanSize is what a span takes in a slice that grows, in bytes.
const spanSize = 16

// emptySpans makes an empty list of spans for each record.
func (s *Scratch) emptySpans(records int) {
	held := 0
	for _, spans := range s.spans[:cap(s.spans)] {
		held += cap(spans)
	}
	if held > s.share()/spanSize {
		s.spans = nil
	}
	s.spans = resized(s.spans, records)
	for k := range s.spans {
		s.spans[k] = s.spans[k][:0]
	}
}

// sensitivity is one call of Sensitivity.
type sensitivity struct {
	*Scratch
	path  Path
	probe Probe
	err   error

	mutated []trace.Value // for each input of the batch
	first   int           // the first record that can depend on the value at hand
	// spareSpans counts down. At 0 a record's last span is stretched instead, over values that may not matter.
	spareSpans int
}

// variant queues a copy of the input, in which the caller changes v.
func (a *sensitivity) variant(v trace.Value) []byte {
	if a.batch.reach(a.BatchBytes()) {
		a.flush()
	}
	a.mutated = append(a.mutated, v)
	return a.batch.add(a.path.Input)
}

func (a *sensitivity) flush() {
	if a.err == nil {
		a.err = a.probe(a.batch, a.compare)
	}
	a.batch.reset()
	a.mutated = a.mutated[:0]
}

// compare marks the i-th input's value as sensitive at the records that it changed, up to where the
// paths part.
func (a *sensitivity) compare(i int, r *trace.Result) bool {
	base, got, v := a.path.Records, r.Records, a.mutated[i]
	for base[a.first].NBytes <= v.Offset {
		a.first++
	}
	for k := a.first; k < min(len(base), len(got)) && base[k].ID == got[k].ID; k++ {
		turned := base[k].Direction != got[k].Direction
		if turned || base[k].F != got[k].F {
			a.mark(k, v)
		}
		if turned {
			break
		}
	}
	return true
}

func (a *sensitivity) mark(record int, v trace.Value) {
	spans := a.spans[record]
	last := len(spans) - 1
	if last >= 0 && (spans[last].End >= v.Offset || a.spareSpans <= 0) {
		spans[last].End = uint32(v.End())
		return
	}
	a.spans[record] = append(spans, trace.Span{Start: v.Offset, End: uint32(v.End())})
	a.spareSpans--
}

// flip inverts a bit, counting from the least significant bit of the first byte.
func flip(data []byte, bit int) { data[bit/8] ^= 1 << (bit % 8) }

func (a *sensitivity) flipEachBit(v trace.Value) {
	for bit := range v.Type.Bits() {
		flip(a.variant(v)[v.Offset:], bit)
	}
}

// flipTwoBits makes one small change, which is likely to stay on the path, and one other.
func (a *sensitivity) flipTwoBits(v trace.Value, random *rand.Rand) {
	bits := v.Type.Bits()
	if v.Type.Float() {
		// A low bit of a float is lost in rounding. The top of the exponent turns 0 into 2.
		flip(a.variant(v)[v.Offset:], bits/2)
		flip(a.variant(v)[v.Offset:], bits-2)
		return
	}
	flip(a.variant(v)[v.Offset:], 0)
	if bits > 1 {
		// Drawing twice favours the low bits, where programs keep their small numbers.
		flip(a.variant(v)[v.Offset:], 1+random.IntN(1+random.IntN(bits-1)))
	}
}

func (a *sensitivity) setExtremes(v trace.Value) {
	fill := func(low, top byte) {
		data := a.variant(v)[v.Offset:v.End()]
		for i := range data {
			data[i] = low
		}
		data[len(data)-1] = top
	}
	switch {
	case v.Type.Float():
		for _, x := range specialFloats(v.Type) {
			storeFloat(a.variant(v), v, x)
		}
	case v.Type.Signed():
		fill(0, 0x80)
		fill(0xff, 0x7f)
		fill(0xff, 0xff)
	case v.Type != trace.Bool:
		fill(0xff, 0xff)
	}
}

var (
	specialSingles = specials(math.MaxFloat32, 0x1p-126, 0x1p-23)
	specialDoubles = specials(math.MaxFloat64, 0x1p-1022, 0x1p-52)
)

func specials(largest, smallest, epsilon float64) []float64 {
	return []float64{
		1, -1, math.Inf(1), math.Inf(-1), largest, -largest, smallest, -smallest, epsilon, -epsilon, math.NaN(),
	}
}

func specialFloats(t trace.Type) []float64 {
	if t == trace.Float32 {
		return specialSingles
	}
	return specialDoubles
}
