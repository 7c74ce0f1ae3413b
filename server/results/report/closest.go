package report

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"fizz/server/results"
	"fizz/server/target/trace"
)

var (
	constant     = regexp.MustCompile(`^[(\s]*[-+~]?\s*(\.?\d[\w.+-]*|'.+'|[A-Z][A-Z\d_]+)[)\s]*$`)
	unsignedWord = regexp.MustCompile(`^(0[xX][\da-fA-F]+[uUlL]*|\d+[lL]*[uU][lL]*)$`)
)

// closest tells how close a run came to an outcome: briefly, in the terms of the source, and as the
// comparison that the run made. Both are empty if nothing was measured.
func (s *site) closest(side int) (brief, comparison string) {
	if b := s.buffers; b != nil && !b.Outcomes[1].Covered {
		return b.closest(1)
	}
	o := &s.Outcomes[side]
	if len(o.Left) == 0 || s.buffers != nil {
		return "", ""
	}
	if s.Operands == trace.Buffers {
		return s.closestBuffers(o.Left, o.Right)
	}
	leftText, rightText := s.source.Spell(s.Left), s.source.Spell(s.Right)
	if s.Case && s.subject != s.Range {
		rightText = strings.TrimSpace(strings.TrimPrefix(s.source.Spell(s.Range), "case"))
	}
	like := rightText
	if constant.MatchString(leftText) && !constant.MatchString(rightText) {
		like = leftText
	}
	left, right := number(s.Operands, o.Left, like), number(s.Operands, o.Right, like)
	comparison = left + " " + operators[s.Predicate] + " " + right
	switch truth := s.Left.End == 0 && s.Predicate == trace.NotEqual && right == "0"; {
	case truth || s.Case || constant.MatchString(rightText):
		return left, comparison
	case like == leftText && like != "":
		return right, comparison
	default:
		return comparison, comparison
	}
}

// nearness is the word before a brief closest. What was never unequal to a constant was always that.
func (s *site) nearness(side int, brief, comparison string) string {
	unequal := s.Predicate == trace.Equal && side == 0 || s.Predicate == trace.NotEqual && side == 1
	if unequal && brief != comparison && s.buffers == nil && s.Operands != trace.Buffers {
		return "always"
	}
	return "closest"
}

// number spells an operand in the manner of the constant that it is compared with.
func number(kind trace.Operands, operand []byte, like string) string {
	switch kind {
	case trace.Single:
		return results.Spell(trace.Float32, operand)
	case trace.Double:
		return results.Spell(trace.Float64, operand)
	case trace.WideSigned:
		return results.Spell(trace.Int128, operand)
	case trace.WideUnsigned:
		return results.Spell(trace.Uint128, operand)
	case trace.Extended:
		return extended(operand)
	}
	bits := binary.LittleEndian.Uint64(operand)
	n, signed := int64(bits), kind == trace.Signed
	like = strings.Trim(like, "() ")
	// An equality has no sign in LLVM, and is reported as signed.
	if signed && n < 0 && unsignedWord.MatchString(like) {
		value, _ := strconv.ParseUint(strings.TrimRight(like, "uUlL"), 0, 64)
		if strings.ContainsAny(like, "uU") || value > math.MaxInt32 {
			if signed = false; n >= math.MinInt32 && value <= math.MaxUint32 && !strings.ContainsAny(like, "lL") {
				bits = uint64(uint32(bits))
			}
		}
	}
	switch {
	case strings.HasPrefix(like, "'") && n >= 0 && n < 0x7f:
		return strconv.QuoteRune(rune(n))
	case signed && n < 0:
		return strconv.FormatInt(n, 10)
	case strings.HasPrefix(strings.ToLower(like), "0x"):
		return fmt.Sprintf("%#x", bits)
	default:
		return strconv.FormatUint(bits, 10)
	}
}

// extended spells a long double as the nearest double.
func extended(operand []byte) string {
	f := trace.WideDifference(trace.Extended, operand, make([]byte, trace.WideBytes))
	if f == math.MaxFloat64 {
		f = math.NaN()
	}
	return results.Spell(trace.Float64, binary.LittleEndian.AppendUint64(nil, math.Float64bits(f)))
}

func (s *site) closestBuffers(left, right []byte) (brief, comparison string) {
	same := 0
	for same < len(left) && left[same] == right[same] {
		same++
	}
	text := s.source.Spell(s.Range)
	if strings.HasPrefix(text, "str") {
		left, _, _ = bytes.Cut(left, []byte{0})
		right, _, _ = bytes.Cut(right, []byte{0})
	}
	a, b := quote(left), quote(right)
	comparison = fmt.Sprintf("%s against %s, alike for %s", a, b, plural(same, "byte"))
	switch {
	case strings.Contains(text, b):
		return a, comparison
	case strings.Contains(text, a):
		return b, comparison
	default:
		return a + " against " + b, comparison
	}
}
