package suite

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"fizz/server/target/trace"
)

// maxLiteral leaves room for every digit of the smallest double.
const maxLiteral = 4096

// Literal is one value of a test. Its bytes depend on the type that the program reads it as.
type Literal struct {
	// Claimed is the type that the test names, or Untyped. Other tools leave it out or get it wrong.
	Claimed trace.Type

	isFloat   bool
	single    float32 // rounded once, from the text
	double    float64
	low, high uint64 // two's complement
}

// ParseLiteral reads a C constant: an integer in any base, a character or a float, with any suffix.
func ParseLiteral(text string) (Literal, error) {
	if len(text) > maxLiteral {
		return Literal{}, fmt.Errorf("the value %.20q... is longer than %d characters", text, maxLiteral)
	}
	text = strings.TrimSpace(text)
	for _, parse := range []func(string) (Literal, bool){parseInteger, parseCharacter, parseFloat} {
		if l, ok := parse(text); ok {
			return l, nil
		}
	}
	return Literal{}, fmt.Errorf("the value %.40q is not a number or a character", text)
}

func small(n int64) Literal {
	return Literal{single: float32(n), double: float64(n), low: uint64(n), high: uint64(n >> 63)}
}

// wrap returns the low 128 bits of n.
func wrap(n *big.Int) (low, high uint64) {
	var b [16]byte
	new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), 128)).FillBytes(b[:])
	return binary.BigEndian.Uint64(b[8:]), binary.BigEndian.Uint64(b[:8])
}

func parseInteger(text string) (l Literal, ok bool) {
	switch strings.ToLower(text) {
	case "false":
		return small(0), true
	case "true":
		return small(1), true
	}
	text = strings.TrimRight(text, "uUlL")
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return small(n), true
	}
	n, ok := new(big.Int).SetString(text, 0)
	if ok {
		l.low, l.high = wrap(n)
		l.single, _ = new(big.Float).SetInt(n).Float32()
		l.double, _ = new(big.Float).SetInt(n).Float64()
	}
	return l, ok
}

func parseCharacter(text string) (Literal, bool) {
	if len(text) < 3 || text[0] != '\'' || text[len(text)-1] != '\'' {
		return Literal{}, false
	}
	body := text[1 : len(text)-1]
	// Go wants a fixed number of digits in an escape, and C does not.
	for prefix, base := range map[string]int{`\x`: 16, `\`: 8} {
		if digits, ok := strings.CutPrefix(body, prefix); ok {
			if n, err := strconv.ParseUint(digits, base, 8); err == nil {
				return small(int64(int8(n))), true
			}
		}
	}
	if len(body) == 1 || body == `\'` || body == `\"` || body == `\?` {
		return small(int64(body[len(body)-1])), true
	}
	r, _, rest, err := strconv.UnquoteChar(body, '\'')
	return small(int64(r)), err == nil && rest == ""
}

func parseFloat(text string) (Literal, bool) {
	if strings.HasPrefix(strings.ToLower(strings.TrimLeft(text, "+-")), "nan") {
		return Literal{
			isFloat: true, single: math.Float32frombits(0x7fc00000), double: math.Float64frombits(0x7ff8 << 48),
		}, true
	}
	for _, digits := range []string{text, strings.TrimRight(text, "fFlL")} {
		double, err := strconv.ParseFloat(digits, 64)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			continue
		}
		single, _ := strconv.ParseFloat(digits, 32) // out of range is infinite, as in C
		l := Literal{isFloat: true, single: float32(single), double: double}
		whole, _ := big.NewFloat(double).Int(nil)
		if whole != nil {
			l.low, l.high = wrap(whole)
		}
		return l, true
	}
	return Literal{}, false
}

// Append appends the bytes that give this value to a read of the type, converted as C does.
func (l Literal) Append(input []byte, t trace.Type) []byte {
	switch t {
	case trace.Bool:
		if l.double != 0 {
			return append(input, 1)
		}
		return append(input, 0)
	case trace.Float32:
		return binary.LittleEndian.AppendUint32(input, math.Float32bits(l.single))
	case trace.Float64:
		return binary.LittleEndian.AppendUint64(input, math.Float64bits(l.double))
	default:
		var b [16]byte
		binary.LittleEndian.PutUint64(b[:], l.low)
		binary.LittleEndian.PutUint64(b[8:], l.high)
		return append(input, b[:t.Size()]...)
	}
}

// guess is the type to try when nothing is known of the program.
func (l Literal) guess() trace.Type {
	switch {
	case l.Claimed != trace.Untyped:
		return l.Claimed
	case l.isFloat:
		return trace.Float64
	default:
		return trace.Int32
	}
}
