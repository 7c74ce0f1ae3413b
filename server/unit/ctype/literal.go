package ctype

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// A number is held in a uint64: an integer extended by its sign, or the bits of a float or a double.

// Fit cuts a number to t, or to a bit-field of that width if it is not 0.
func (t *Type) Fit(number uint64, width int) uint64 {
	if t.Kind == Bool {
		return number & 1
	}
	if width == 0 {
		width = 8 * t.Size
	}
	spare := 64 - width
	if t.Signed && t.Kind != Float {
		return uint64(int64(number<<spare) >> spare)
	}
	return number << spare >> spare
}

// Real returns a number of type t as a float64.
func (t *Type) Real(number uint64) float64 {
	switch {
	case t.Kind == Float && t.Size == 4:
		return float64(math.Float32frombits(uint32(number)))
	case t.Kind == Float:
		return math.Float64frombits(number)
	case t.Signed:
		return float64(int64(number))
	default:
		return float64(number)
	}
}

// FromReal is the inverse of Real for a floating type.
func (t *Type) FromReal(x float64) uint64 {
	if math.IsNaN(x) {
		x = math.Float64frombits(0x7ff8 << 48) // a test can spell no other
	}
	if t.Size == 4 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// FromInt returns the number of type t that stands for n.
func (t *Type) FromInt(n int64) uint64 {
	if t.Kind == Float {
		return t.FromReal(float64(n))
	}
	return t.Fit(uint64(n), 0)
}

// Enumerator returns the name that an enum has for a number, or "".
func (t *Type) Enumerator(number uint64) string {
	for _, each := range t.Enumerators {
		if t.Fit(uint64(each.Value), 0) == number {
			return each.Name
		}
	}
	return ""
}

// limits are the numbers that limits.h names.
var limits = map[int64]string{
	math.MaxInt32: "INT_MAX", math.MinInt32: "INT_MIN", math.MaxUint32: "UINT_MAX",
	math.MaxInt64: "LLONG_MAX", math.MinInt64: "LLONG_MIN",
}

// From this number on, an unsigned one reads better in hexadecimal.
const leastHexadecimal = 1 << 20

// Literal spells a number of type t.
func (t *Type) Literal(number uint64) string {
	name, isLimit := limits[int64(number)]
	fewBits := bits.OnesCount64(number) <= 2 || bits.OnesCount64(number+1) == 1
	switch {
	case t.Kind == Float:
		return t.realLiteral(t.Real(number))
	case t.Enumerator(number) != "":
		return t.Enumerator(number)
	case t.Plain && (Printable(byte(number)) || number == 0):
		return "'" + strings.NewReplacer(`\"`, `"`, `'`, `\'`).Replace(escape(byte(number))) + "'"
	case !t.Signed && number == math.MaxUint64:
		return "ULLONG_MAX"
	case isLimit && (t.Signed || int64(number) > 0):
		return name
	case !t.Signed && number >= leastHexadecimal, int64(number) >= leastHexadecimal && fewBits:
		return fmt.Sprintf("%#x", number)
	default:
		return strconv.FormatInt(int64(number), 10)
	}
}

func (t *Type) realLiteral(x float64) string {
	switch {
	case math.IsNaN(x):
		return "NAN"
	case math.IsInf(x, 1):
		return "INFINITY"
	case math.IsInf(x, -1):
		return "-INFINITY"
	}
	text := strconv.FormatFloat(x, 'g', -1, 8*t.Size)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	if t.Size == 4 {
		text += "f"
	}
	return text
}

// Printable reports whether a byte is a character that a person would type in a string.
func Printable(b byte) bool { return b >= ' ' && b <= '~' || b == '\n' || b == '\t' || b == '\r' }

// Quote spells bytes as a string literal.
func Quote(text []byte) string {
	var b strings.Builder
	b.WriteByte('"')
	for i, c := range text {
		switch {
		case c == '?' && i > 0 && text[i-1] == '?': // no trigraph
			b.WriteString(`\?`)
		case c == 0 && i+1 < len(text) && text[i+1] >= '0' && text[i+1] <= '9':
			b.WriteString(`\000`)
		default:
			b.WriteString(escape(c))
		}
	}
	return b.String() + `"`
}

var escapes = map[byte]string{0: `\0`, '\n': `\n`, '\t': `\t`, '\r': `\r`, '"': `\"`, '\\': `\\`}

// escape uses octal, because a hexadecimal escape would swallow the digits after it.
func escape(c byte) string {
	switch {
	case escapes[c] != "":
		return escapes[c]
	case Printable(c):
		return string(rune(c))
	default:
		return fmt.Sprintf(`\%03o`, c)
	}
}

// Comment makes any text fit in one line of a // comment.
func Comment(text string) string {
	text = strings.Map(func(r rune) rune {
		if !strconv.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
	text = strings.Join(strings.Fields(text), " ")
	// A backslash at the end, also as a trigraph, would continue the comment on the next line.
	text = strings.ReplaceAll(strings.ReplaceAll(text, "??", "? ?"), "??", "? ?")
	if strings.HasSuffix(text, `\`) {
		text += "."
	}
	return text
}
