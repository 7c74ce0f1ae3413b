package trace

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
)

const (
	// WideBytes is the size of a wide integer or a long double in Result.Blob.
	WideBytes = 16
	// MaxBuffer is the most bytes of a compared buffer that a record holds.
	MaxBuffer = 64
)

// WideDifference computes Record.F for the operands that Result.Wide returns.
func WideDifference(kind Operands, left, right []byte) float64 {
	switch kind {
	case Buffers:
		return bufferDistance(left, right)
	case Extended:
		a, b := extended(left), extended(right)
		if a == nil || b == nil || a.IsInf() && b.IsInf() && a.Sign() == b.Sign() {
			return math.MaxFloat64
		}
		f, _ := new(big.Float).SetPrec(53).Sub(a, b).Float64()
		return f
	default:
		return integerDifference(left, right, kind == WideSigned)
	}
}

// Each byte of common prefix outweighs any difference in the next one. The scale is fixed, because
// strings change their length.
func bufferDistance(left, right []byte) float64 {
	for i := range left {
		d := int(left[i]) - int(right[i])
		if d != 0 {
			return float64((MaxBuffer-i)<<8 + max(d, -d))
		}
	}
	return 0
}

func integerDifference(left, right []byte, signed bool) float64 {
	word := binary.LittleEndian.Uint64
	var flip uint64 // turns signed order into unsigned
	if signed {
		flip = 1 << 63
	}
	low, borrow := bits.Sub64(word(left), word(right), 0)
	high, negative := bits.Sub64(word(left[8:])^flip, word(right[8:])^flip, borrow)
	if negative == 1 {
		return -integerDifference(right, left, signed)
	}
	// Keep the top 64 bits, with a 1 for any that are dropped, so that the conversion rounds once.
	shift := bits.Len64(high)
	top := high<<(64-shift) | low>>shift
	if shift > 0 && low<<(64-shift) != 0 {
		top |= 1
	}
	return math.Ldexp(float64(top), shift)
}

// LongDouble rounds an Extended operand to a double.
func LongDouble(operand []byte) float64 {
	x := extended(operand)
	if x == nil {
		return math.NaN()
	}
	f, _ := x.Float64()
	return f
}

// extended decodes an x87 long double, and returns nil for a NaN.
func extended(bytes []byte) *big.Float {
	if len(bytes) < WideBytes {
		return nil
	}
	const maxExponent, bias = 0x7fff, 16383 + 63
	mantissa, top := binary.LittleEndian.Uint64(bytes), binary.LittleEndian.Uint16(bytes[8:])
	exponent, negative := int(top&maxExponent), top > maxExponent
	if exponent == maxExponent {
		if mantissa<<1 != 0 {
			return nil
		}
		return new(big.Float).SetInf(negative)
	}
	f := new(big.Float).SetUint64(mantissa)
	if negative {
		f.Neg(f)
	}
	return f.SetMantExp(f, max(exponent, 1)-bias)
}
