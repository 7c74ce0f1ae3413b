package report

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"fizz/server/results"
	"fizz/server/results/output"
	"fizz/server/target/trace"
)

// lacksMatch reports whether the site tests a call of strcmp or a relative that never matched.
func (s *site) lacksMatch() bool { return s.buffers != nil && !s.buffers.Outcomes[1].Covered }

// closest tells how close a run came to an outcome: briefly, in the terms of the source, and as the
// comparison that the run made. Both are empty if nothing was measured.
func (s *site) closest(side int) (brief, comparison string) {
	if s.lacksMatch() {
		return s.buffers.closest(1)
	}
	o := &s.Outcomes[side]
	// A case that was never passed over saw only the values that no label before it took.
	if len(o.Left) == 0 || s.buffers != nil || s.Case && side == 0 {
		return "", ""
	}
	if s.Operands == trace.Buffers {
		return s.closestBuffers(o.Left, o.Right)
	}
	written := s.writtenConstant()
	left, right := s.spellOperand(o.Left, written), s.spellOperand(o.Right, written)
	comparison = left + " " + operators[s.Predicate] + " " + right
	testsTruth := s.RightConstant && s.Predicate == trace.NotEqual && right == "0" && !s.inMacro
	// A constant that the reader sees in the source need not be repeated.
	switch {
	case s.Case || testsTruth || s.RightConstant && written != "":
		return left, comparison
	case s.LeftConstant && written != "":
		return right, comparison
	default:
		return comparison, comparison
	}
}

// writtenConstant returns the text of the operand that the pass found to be a constant. It is empty
// if there is none, or if a macro hides the comparison.
func (s *site) writtenConstant() string {
	var text string
	switch {
	case s.Case && s.subject != s.Range:
		text = strings.TrimPrefix(s.source.Spell(s.Range), "case")
	case s.RightConstant:
		text = s.source.Spell(s.Right)
	case s.LeftConstant:
		text = s.source.Spell(s.Left)
	}
	return strings.Trim(text, "() ")
}

// nearness is the word before the brief form of closest. A value that never differed from a constant
// was "always" that constant.
func (s *site) nearness(side int, brief, comparison string) string {
	unequal := s.Predicate == trace.Equal && side == 0 || s.Predicate == trace.NotEqual && side == 1
	sawAll := !s.uncounted && !s.copiesCover[side]
	if unequal && sawAll && brief != comparison && s.buffers == nil && s.Operands != trace.Buffers {
		return "always"
	}
	return "closest"
}

// spellOperand uses the notation of the constant that it is compared with.
func (s *site) spellOperand(operand []byte, constant string) string {
	switch s.Operands {
	case trace.Single:
		return results.Spell(trace.Float32, operand)
	case trace.Double:
		return results.Spell(trace.Float64, operand)
	case trace.Extended:
		return extended(operand)
	case trace.WideSigned, trace.WideUnsigned:
		if s.isUnsigned() {
			return results.Spell(trace.Uint128, operand)
		}
		return results.Spell(trace.Int128, operand)
	default:
		return s.integer(binary.LittleEndian.Uint64(operand), constant)
	}
}

func (s *site) isUnsigned() bool {
	return s.Sign == output.SignUnsigned || s.Operands == trace.Unsigned || s.Operands == trace.WideUnsigned
}

func (s *site) integer(recorded uint64, constant string) string {
	// A run extends the sign of an equality's operands, even of unsigned ones.
	signed, bits := int64(recorded), recorded
	if s.Width > 0 && s.Width < 64 {
		bits &= 1<<s.Width - 1
	}
	inHex := strings.HasPrefix(strings.ToLower(constant), "0x")
	if signed < 0 && !s.isUnsigned() {
		// The bits are true whatever the sign. An older ledger lacks the width that they need.
		isEquality := s.Predicate == trace.Equal || s.Predicate == trace.NotEqual
		signIsOpen := s.Sign == "" && !strings.HasPrefix(constant, "-")
		if isEquality && s.Width > 0 && (inHex || signIsOpen) {
			return fmt.Sprintf("%#x", bits)
		}
		return strconv.FormatInt(signed, 10)
	}
	switch {
	case strings.HasPrefix(constant, "'") && bits < 0x7f:
		return strconv.QuoteRune(rune(bits))
	case inHex:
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
	if s.Strings {
		left, _, _ = bytes.Cut(left, []byte{0})
		right, _, _ = bytes.Cut(right, []byte{0})
	}
	a, b := quote(left), quote(right)
	comparison = fmt.Sprintf("%s against %s, alike for %s", a, b, plural(same, "byte"))
	// A constant that the reader sees in the source need not be repeated.
	text := s.source.Spell(s.Range)
	switch {
	case s.RightConstant && strings.Contains(text, b):
		return a, comparison
	case s.LeftConstant && strings.Contains(text, a):
		return b, comparison
	default:
		return a + " against " + b, comparison
	}
}
