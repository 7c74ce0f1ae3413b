package hints

import (
	"math"

	"fizz/server/target/trace"
)

// farNumbers are written in the place of a number in text. They lie around the ends of C's types.
var farNumbers = []int64{-1, math.MaxUint16, 1 << 24, math.MaxInt32, math.MinInt32, math.MaxUint32}

// Extremes is Edits for records whose left operand is a size or an offset. It also proposes the most
// extreme values for that operand, since one that is barely out of bounds seldom shows.
func (f *Finder) Extremes(r *trace.Result) []Edit {
	f.Edits(r)
	for i := range f.records {
		f.record = &f.records[i]
		if f.record.Operands == trace.Signed || f.record.Operands == trace.Unsigned {
			f.replaceByExtremes(f.record.Left)
			f.replaceInteger(f.record.Left, 2*f.record.Right)
		}
	}
	return f.edits
}

func (f *Finder) replaceByExtremes(own uint64) {
	for _, size := range []int{1, 2, 4, 8} {
		if !trace.Fits(own, 8*size) {
			continue
		}
		sign := uint64(1) << (8*size - 1)
		for _, extreme := range []uint64{sign - 1, sign, math.MaxUint64} {
			f.replaceField(own, extreme, size)
		}
	}
	for _, number := range farNumbers {
		f.replaceInteger(own, uint64(number))
	}
}
