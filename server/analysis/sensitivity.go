package analysis

import (
	"math"
	"math/rand/v2"

	"fizz/server/trace"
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
	s.spans = resized(s.spans, len(p.Records))
	for k := range s.spans {
		s.spans[k] = s.spans[k][:0]
	}
	var mutated []trace.Value // for each input of the batch
	first := 0                // the first record that can depend on the value at hand
	visit := func(i int, r *trace.Result) bool {
		for p.Records[first].NBytes <= mutated[i].Offset {
			first++
		}
		compare(p.Records, r.Records, first, mutated[i], s.spans)
		return true
	}

	values := readBefore(p.Values, p.Records[len(p.Records)-1].NBytes)
	s.batch.reset()
	for i, v := range values {
		if v.End() > p.Thorough {
			flipEachBit(&s.batch, p.Input, v)
			setExtremes(&s.batch, p.Input, v)
		} else {
			flipTwoBits(&s.batch, p.Input, v, random)
		}
		for len(mutated) < len(s.batch) {
			mutated = append(mutated, v)
		}
		if s.batch.full() || i == len(values)-1 {
			if err := probe(s.batch, visit); err != nil {
				return nil, err
			}
			s.batch.reset()
			mutated = mutated[:0]
		}
	}
	return s.spans, nil
}

func readBefore(values []trace.Value, nbytes uint32) []trace.Value {
	for len(values) > 0 && values[len(values)-1].Offset >= nbytes {
		values = values[:len(values)-1]
	}
	return values
}

// compare marks v as sensitive at the records that it changed, up to where the paths part.
func compare(base, got []trace.Record, first int, v trace.Value, spans [][]trace.Span) {
	for k := first; k < min(len(base), len(got)) && base[k].ID == got[k].ID; k++ {
		turned := base[k].Direction != got[k].Direction
		if turned || base[k].F != got[k].F {
			if last := len(spans[k]) - 1; last >= 0 && spans[k][last].End >= v.Offset {
				spans[k][last].End = uint32(v.End())
			} else {
				spans[k] = append(spans[k], trace.Span{Start: v.Offset, End: uint32(v.End())})
			}
		}
		if turned {
			return
		}
	}
}

// flip inverts a bit, counting from the least significant bit of the first byte.
func flip(data []byte, bit int) { data[bit/8] ^= 1 << (bit % 8) }

func flipEachBit(batch *buffers, input []byte, v trace.Value) {
	for bit := range v.Type.Bits() {
		flip(batch.add(input)[v.Offset:], bit)
	}
}

// flipTwoBits makes one small change, which is likely to stay on the path, and one other.
func flipTwoBits(batch *buffers, input []byte, v trace.Value, random *rand.Rand) {
	bits := v.Type.Bits()
	if v.Type.Float() {
		// A low bit of a float is lost in rounding. The top of the exponent turns 0 into 2.
		flip(batch.add(input)[v.Offset:], bits/2)
		flip(batch.add(input)[v.Offset:], bits-2)
		return
	}
	flip(batch.add(input)[v.Offset:], 0)
	if bits > 1 {
		// Drawing twice favours the low bits, where programs keep their small numbers.
		flip(batch.add(input)[v.Offset:], 1+random.IntN(1+random.IntN(bits-1)))
	}
}

func setExtremes(batch *buffers, input []byte, v trace.Value) {
	fill := func(low, top byte) {
		data := batch.add(input)[v.Offset:v.End()]
		for i := range data {
			data[i] = low
		}
		data[len(data)-1] = top
	}
	switch {
	case v.Type.Float():
		for _, x := range specialFloats(v.Type) {
			storeFloat(batch.add(input), v, x)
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
