package solver

import (
	"slices"
	"strconv"

	"fizz/server/target/trace"
)

// numeralGuesses bounds the places at which a number is written where the input has none. A guess.
const numeralGuesses = 2

// replaceNumeral finds an operand printed in the input, and prints the other in its place.
func (s *search) replaceNumeral(own, other uint128, wanted trace.Relation) {
	if !hasBytes(s.base.values) {
		return
	}
	for _, base := range [...]int{10, 16} {
		text := printNumber(own, base)
		places := s.occurrences(text)
		for _, at := range places {
			for _, d := range wanted.Steps() {
				s.queueText(at, len(text), printNumber(other.add(signExtend(d)), base))
			}
		}
		// Text that is no number at all parses as 0.
		if own.zero() && len(places) == 0 && significantBits(other) > 1 {
			for _, at := range s.longTextStarts() {
				for _, d := range wanted.Steps() {
					s.queueText(at, 0, printNumber(other.add(signExtend(d)), base))
				}
			}
		}
	}
}

func hasBytes(values trace.Layout) bool {
	for v := range values.All() {
		if isByte(v.Type) {
			return true
		}
	}
	return false
}

// longTextStarts is textStarts without the calls that read a single byte, which is seldom text.
func (s *search) longTextStarts() []int {
	var starts []int
	values := s.base.values
	for _, at := range s.textStarts() {
		i := values.Before(at)
		if i == values.Len()-1 || values.At(i+1).Origin == values.At(i).Origin {
			starts = append(starts, at)
		}
	}
	return starts[:min(len(starts), numeralGuesses)]
}

func printNumber(x uint128, base int) []byte {
	if int64(x.hi) < 0 {
		return strconv.AppendInt(nil, int64(x.lo), base)
	}
	return strconv.AppendUint(nil, x.lo, base)
}

// numeral is an axis: the decimal number whose first digit is at this offset of the input.
type numeral int

// largestNumeral is the largest number whose digits all fit in an int64.
const largestNumeral = 999_999_999_999_999_999

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func (n numeral) parse(input []byte) (value uint64, end int) {
	for end = int(n); end < len(input) && isDigit(input[end]); end++ {
		value = min(10*value+uint64(input[end]-'0'), largestNumeral)
	}
	return value, end
}

func (n numeral) scale() trace.Type { return trace.Uint64 }

func (n numeral) locate(input []byte) (at, last uint128) {
	value, _ := n.parse(input)
	return uint128{lo: value}, uint128{lo: largestNumeral}
}

func (n numeral) move(input []byte, p uint128) []byte {
	if int(n) > len(input) {
		return input
	}
	var digits [20]byte
	_, end := n.parse(input)
	return slices.Replace(input, int(n), end, strconv.AppendUint(digits[:0], p.lo, 10)...)
}

// numerals returns the numbers that the fields, in order of offset, are digits of.
func (s *search) numerals(fields []field) []axis {
	var axes []axis
	input := s.base.input
	for _, f := range fields {
		at := f.offset
		if !isByte(f.typ) || !isDigit(input[at]) || s.options.Without[nameStrings] {
			continue
		}
		for at > 0 && isDigit(input[at-1]) {
			at--
		}
		if len(axes) == 0 || axes[len(axes)-1] != numeral(at) {
			axes = append(axes, numeral(at))
		}
	}
	return axes
}
