package trace

import "math"

// ID is the report's execution ID: an instruction in a calling context.
type ID struct {
	Site    uint32
	Context uint32
}

// Predicate is the relation that a record tested, as Left Predicate Right.
type Predicate uint8

// For floats the direction, not the predicate, tells how a NaN was treated.
const (
	Equal Predicate = iota
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	PredicateCount
)

// Operands says what a record's Left and Right hold.
type Operands uint8

// From WideSigned on, the operands are in Result.Blob; see Result.Wide.
const (
	NoOperands   Operands = iota // a truncation or a call: Left is 0 or 1, tested as NotEqual to 0
	Signed                       // sign-extended to 64 bits; integer equality counts as signed
	Unsigned                     // zero-extended; pointers too
	Single                       // the bits of a float
	Double                       // the bits of a double
	WideSigned                   // 16 bytes each
	WideUnsigned                 // 16 bytes each
	Extended                     // x87 long doubles in 16 bytes each
	Buffers                      // the bytes that memcmp, strcmp or a relative compared; true means equal
	OperandsCount
)

// Record is one evaluation of a Boolean instruction.
type Record struct {
	ID
	// NBytes counts the input bytes read before it.
	NBytes    uint32
	Direction bool
	// Xor says that a xor instruction precedes it in its basic block.
	Xor       bool
	Predicate Predicate
	Operands  Operands
	Left      uint64
	Right     uint64
	// F is the report's branching value: the exact Left - Right, rounded once. A NaN becomes
	// MaxFloat64. For Buffers it is 0 when equal and falls as the common prefix grows.
	F float64
}

// Difference computes Record.F for operands that fit in Left and Right.
func Difference(kind Operands, left, right uint64) float64 {
	var f float64
	switch kind {
	case Single:
		f = float64(math.Float32frombits(uint32(left))) - float64(math.Float32frombits(uint32(right)))
	case Double:
		f = math.Float64frombits(left) - math.Float64frombits(right)
	default:
		if kind == Signed && int64(left) < int64(right) || kind != Signed && left < right {
			return -float64(right - left)
		}
		return float64(left - right)
	}
	if math.IsNaN(f) {
		return math.MaxFloat64
	}
	return f
}

// Fits reports whether an integer operand can come from a number of so many bits: extended with
// zeros or by its sign, or by its sign to an int that is then compared as unsigned.
func Fits(operand uint64, bits int) bool {
	high := operand >> (bits - 1)
	return high <= 1 || high == math.MaxUint64>>(bits-1) || bits < 32 && high == math.MaxUint32>>(bits-1)
}

// Flat reports whether the record looks like the test of a stored Boolean, whose distance says nothing.
func (r *Record) Flat() bool {
	return r.Operands <= Unsigned && r.Predicate.Equality() && r.Right == 0 && r.Left <= 1
}
