// Package trace is the vocabulary of fizz: what a run is asked to do and what it reports.
package trace

import "encoding/binary"

// Type says how the target read a range of input bytes. Values are little-endian.
type Type uint8

// The types of the input functions. A Bool is the low bit of one byte.
const (
	Untyped Type = iota // one byte of unknown meaning
	Bool
	Uint8
	Int8
	Uint16
	Int16
	Uint32
	Int32
	Uint64
	Int64
	Uint128
	Int128
	Float32
	Float64
	Letter // one byte of a string
	TypeCount
)

var typeSizes = [TypeCount]int{1, 1, 1, 1, 2, 2, 4, 4, 8, 8, 16, 16, 4, 8, 1}

// Size is the number of input bytes that a value of the type takes.
func (t Type) Size() int { return typeSizes[t] }

// Bits is the number of those bytes' bits that matter.
func (t Type) Bits() int {
	if t == Bool {
		return 1
	}
	return 8 * t.Size()
}

// Float reports whether t is Float32 or Float64.
func (t Type) Float() bool { return t == Float32 || t == Float64 }

// Signed reports whether t is a signed integer type.
func (t Type) Signed() bool { return t >= Int8 && t <= Int128 && (t-Int8)%2 == 0 }

// Value is one read of the input.
type Value struct {
	Offset uint32
	// Origin is the same for all reads made by one call in one calling context.
	Origin uint32
	Type   Type
}

// End is the offset of the first byte after the value.
func (v Value) End() int { return int(v.Offset) + v.Type.Size() }

// Load returns the value's bits, zero-extended. Of a 128-bit value it returns the low half.
func (v Value) Load(input []byte) uint64 {
	b := input[v.Offset:]
	switch v.Type.Size() {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	default:
		return binary.LittleEndian.Uint64(b)
	}
}

// Store writes as many low bits as the value holds. Of a 128-bit value it writes the low half.
func (v Value) Store(input []byte, bits uint64) {
	b := input[v.Offset:]
	switch v.Type.Size() {
	case 1:
		b[0] = byte(bits)
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(bits))
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(bits))
	default:
		binary.LittleEndian.PutUint64(b, bits)
	}
}

// Span is the input bytes from Start up to End.
type Span struct{ Start, End uint32 }
