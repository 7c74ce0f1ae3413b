// Package suite reads and writes the files of a Test-Comp test suite, format 1.1.
package suite

import (
	"html"
	"math"
	"math/big"
	"slices"
	"strconv"

	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

// TestCov skips a file unless line 1 is the declaration and line 2 the DOCTYPE.
const (
	declaration = `<?xml version="1.0" encoding="UTF-8" standalone="no"?>` + "\n"
	testHead    = declaration + `<!DOCTYPE testcase PUBLIC "+//IDN sosy-lab.org//DTD test-format ` +
		`testcase 1.1//EN" "https://sosy-lab.org/test-format/testcase-1.1.dtd">` + "\n"
)

var spellings = [trace.TypeCount]string{
	trace.Untyped: "unsigned char",
	trace.Bool:    "bool",
	trace.Uint8:   "unsigned char",
	trace.Int8:    "char",
	trace.Uint16:  "unsigned short",
	trace.Int16:   "short",
	trace.Uint32:  "unsigned int",
	trace.Int32:   "int",
	trace.Uint64:  "unsigned long long",
	trace.Int64:   "long long",
	trace.Uint128: "unsigned __int128",
	trace.Int128:  "__int128",
	trace.Float32: "float",
	trace.Float64: "double",
	trace.Letter:  "char *",
}

// Test returns the XML of the test that answers the n-th nondet call with values[n].
func Test(input []byte, values []trace.Value, coversError bool) []byte {
	const typicalLine = 48
	out := make([]byte, 0, len(testHead)+(len(values)+1)*typicalLine)
	out = append(out, testHead...)
	if coversError {
		out = append(out, "<testcase coversError=\"true\">\n"...)
	} else {
		out = append(out, "<testcase>\n"...)
	}
	var letters []byte
	for v := range trace.LayoutOf(input, values).All() {
		if v.Type == trace.Letter {
			letters = append(letters, input[v.Offset])
		}
		if v.Type == trace.Letter && len(letters) < abi.StringLetters {
			continue
		}
		out = append(out, `  <input type="`...)
		out = append(out, spellings[v.Type]...)
		out = append(out, `">`...)
		if v.Type == trace.Letter {
			out, letters = append(out, html.EscapeString(stringOf(letters))...), letters[:0]
		} else {
			out = appendValue(out, input, v)
		}
		out = append(out, "</input>\n"...)
	}
	return append(out, "</testcase>\n"...)
}

// TypeName is what a test calls a type.
func TypeName(t trace.Type) string { return spellings[t] }

// Spell writes a value as a test does.
func Spell(input []byte, v trace.Value) string { return string(appendValue(nil, input, v)) }

// appendValue writes decimal, the one spelling that all validators read alike.
func appendValue(out, input []byte, v trace.Value) []byte {
	bits := v.Load(input)
	switch {
	case v.Type == trace.Bool:
		return strconv.AppendUint(out, bits&1, 10)
	case v.Type == trace.Float32:
		return appendFloat(out, float64(math.Float32frombits(uint32(bits))), 9)
	case v.Type == trace.Float64:
		return appendFloat(out, math.Float64frombits(bits), 17)
	case v.Type.Size() == 16:
		return appendWide(out, input[v.Offset:v.End()], v.Type.Signed())
	case v.Type.Signed():
		spare := 64 - 8*v.Type.Size()
		return strconv.AppendInt(out, int64(bits<<spare)>>spare, 10)
	default:
		return strconv.AppendUint(out, bits, 10)
	}
}

func appendFloat(out []byte, f float64, digits int) []byte {
	switch {
	case math.IsNaN(f):
		return append(out, "nan"...)
	case math.IsInf(f, 1):
		return append(out, "inf"...)
	case math.IsInf(f, -1):
		return append(out, "-inf"...)
	case f == 0 && math.Signbit(f):
		return append(out, "-0.0"...) // "-0" would be an integer, without a sign
	default:
		return strconv.AppendFloat(out, f, 'g', digits, 64)
	}
}

func appendWide(out, littleEndian []byte, signed bool) []byte {
	digits := slices.Clone(littleEndian)
	slices.Reverse(digits)
	n := new(big.Int).SetBytes(digits)
	if signed && n.Bit(127) == 1 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), 128))
	}
	return n.Append(out, 10)
}
