package trace

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
)

// WideBytes is the size of a wide integer or a long double in Result.Blob.
const WideBytes = 16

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
		a, b := wideInteger(left, kind == WideSigned), wideInteger(right, kind == WideSigned)
		f, _ := a.Sub(a, b).Float64()
		return f
	}
}

// Each byte of common prefix outweighs any difference in the next one. The scale is fixed, at the
// longest buffer that a record holds, because strings change their length.
func bufferDistance(left, right []byte) float64 {
	const longest = 64
	for i := range left {
		if d := int(left[i]) - int(right[i]); d != 0 {
			return float64((longest-i)<<8 + max(d, -d))
		}
	}
	return 0
}

func wideInteger(bytes []byte, signed bool) *big.Int {
	bigEndian := slices.Clone(bytes)
	slices.Reverse(bigEndian)
	n := new(big.Int).SetBytes(bigEndian)
	if signed && bigEndian[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), 8*WideBytes))
	}
	return n
}

// extended decodes an x87 long double, and returns nil for a NaN.
func extended(bytes []byte) *big.Float {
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
