package solver

import (
	"math"
	"slices"

	"fizz/server/target/trace"
)

// axis is a line through the base input along which the numeric techniques move: one value, several
// in proportion, a number in text, or the count of a loop's iterations. Its positions run from 0 in
// the order of the numbers that they stand for.
type axis interface {
	// locate returns the position of input, and the last position.
	locate(input []byte) (at, last uint128)
	// move changes a copy of the base input to position p. It may change the length.
	move(input []byte, p uint128) []byte
	// scale is Float32 or Float64 when positions are the ranks of such floats.
	scale() trace.Type
}

// field is a number in the input: a value that was read, or adjacent bytes taken as one.
type field struct {
	offset    int
	typ       trace.Type
	bigEndian bool
}

func fieldOf(v trace.Value) field { return field{offset: int(v.Offset), typ: v.Type} }

func (f field) end() int          { return f.offset + f.typ.Size() }
func (f field) width() int        { return f.typ.Bits() }
func (f field) scale() trace.Type { return f.typ }

// load returns the field's bits, zero-extended.
func (f field) load(input []byte) uint128 {
	var b [16]byte
	if f.end() <= len(input) {
		n := copy(b[:], input[f.offset:f.end()])
		if f.bigEndian {
			slices.Reverse(b[:n])
		}
	}
	return littleEndian(b[:]).and(ones(f.width()))
}

func (f field) store(input []byte, bits uint128) {
	if f.end() > len(input) {
		return
	}
	b := input[f.offset:f.end()]
	bits.and(ones(f.width())).putLittleEndian(b)
	if f.bigEndian {
		slices.Reverse(b)
	}
}

// integer returns the number in an integer field of up to 64 bits.
func (f field) integer(input []byte) int64 {
	if f.typ.Signed() {
		return int64(f.load(input).extend(f.width()).lo)
	}
	return int64(f.load(input).lo)
}

// number returns the field's value, rounded.
func (f field) number(input []byte) float64 {
	if f.typ.Float() {
		at, _ := f.locate(input)
		return floatAt(f.typ, at)
	}
	return float64(f.integer(input))
}

func (f field) locate(input []byte) (at, last uint128) {
	at, last = f.load(input), ones(f.width())
	switch {
	case f.typ.Float():
		at = rank(at, f.width())
	case f.typ.Signed():
		at = at.xor(bit(f.width() - 1))
	}
	return at, last
}

func (f field) move(input []byte, p uint128) []byte {
	switch {
	case f.typ.Float():
		p = unrank(p, f.width())
	case f.typ.Signed():
		p = p.xor(bit(f.width() - 1))
	}
	f.store(input, p)
	return input
}

// rank maps the bits of floats to integers in the same order, with the NaNs at both ends.
func rank(bits uint128, width int) uint128 {
	if bits.less(bit(width - 1)) {
		return bits.xor(bit(width - 1))
	}
	return bits.xor(ones(width))
}

func unrank(p uint128, width int) uint128 {
	if p.less(bit(width - 1)) {
		return p.xor(ones(width))
	}
	return p.xor(bit(width - 1))
}

// floatAt returns the float of type t that has rank p.
func floatAt(t trace.Type, p uint128) float64 {
	if t == trace.Float32 {
		return float64(math.Float32frombits(uint32(unrank(p, 32).lo)))
	}
	return math.Float64frombits(unrank(p, 64).lo)
}

// rankOf returns the rank of x rounded to type t.
func rankOf(t trace.Type, x float64) uint128 {
	if t == trace.Float32 {
		return rank(uint128{lo: uint64(math.Float32bits(float32(x)))}, 32)
	}
	return rank(uint128{lo: math.Float64bits(x)}, 64)
}

// finite excludes MaxFloat64, which stands for a NaN in a record.
func finite(x float64) bool { return math.Abs(x) < math.MaxFloat64 }

// wordTypes are the integers that programs assemble from bytes.
var wordTypes = [...]trace.Type{trace.Uint16, trace.Uint32, trace.Uint64}

// isByte reports whether a value can be a character or a part of a word.
func isByte(t trace.Type) bool { return t.Size() == 1 && t != trace.Bool }

// bytesFrom counts the adjacent byte values from the i-th on, up to most.
func bytesFrom(values trace.Layout, i, most int) int {
	n := 0
	for n < most && i+n < values.Len() && isByte(values.At(i+n).Type) {
		n++
	}
	return n
}

// fields returns the axes that are fields.
func (s *search) fields() []field {
	var fields []field
	for _, ax := range s.axes {
		f, ok := ax.(field)
		if ok {
			fields = append(fields, f)
		}
	}
	return fields
}
