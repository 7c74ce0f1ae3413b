package plan

import (
	"math"
	"slices"
	"strconv"
	"unicode"

	"fizz/server/unit/ctype"
)

// These numbers are easy to follow. They are not 0 or 1, which would hide what a sum or a product
// does, and are used in turn, so that neighbours differ.
var (
	plainIntegers = []int64{3, 5, 7, 2, 11, 4, 13, 6}
	plainReals    = []float64{1.5, 2.5, 4, 0.25, 7, 3.5}
)

// Roundings lists the edits that make a test's numbers plainer.
func Roundings(test *Value) []Edit {
	s := newSimplifier(test)
	turn := 0
	for _, parent := range s.nodes {
		for i, v := range parent.Parts {
			if v == nil || parent.Null || v.Kind != Number && (v.Kind != Length || !v.Loose) {
				continue
			}
			var choices []uint64
			if v.Type.Plain || parent.Text || parent.Kind == Buffer && v.Type.IsByte() && !parent.Writable() {
				choices = characters(i, v.Bits)
			} else {
				choices = numbers(v, turn)
				turn++
			}
			s.round(v, choices)
		}
	}
	slices.SortStableFunc(s.edits, func(a, b Edit) int { return a.Node - b.Node })
	return s.edits
}

// round offers the choices that come before the number's own.
func (s *simplifier) round(v *Value, choices []uint64) {
	for i := range choices {
		choices[i] = v.Type.Fit(choices[i], v.Width)
	}
	if at := slices.Index(choices, v.Bits); at >= 0 {
		choices = choices[:at]
	}
	for i, choice := range choices {
		if slices.Index(choices, choice) == i {
			s.add(v, func(v *Value) { v.Bits = choice })
		}
	}
	if len(choices) > 0 && v.Type.Kind == ctype.Integer && v.Type.Size > 1 {
		s.moveTogether(v, choices[0])
	}
}

// moveTogether moves a number and those next to it by the same amount, as a boundary between two needs.
func (s *simplifier) moveTogether(v *Value, to uint64) {
	var near []int
	for i, other := range s.nodes {
		if other.Kind == Number && other.Type.Kind == ctype.Integer && other.Bits-v.Bits+1 <= 2 {
			near = append(near, i)
		}
	}
	if len(near) < 2 || near[0] != s.index[v] {
		return
	}
	s.edits = append(s.edits, Edit{near[0], func(nodes []*Value) {
		for _, i := range near {
			nodes[i].Bits = s.nodes[i].Bits - v.Bits + to
		}
	}})
}

func characters(position int, now uint64) []uint64 {
	choices := []uint64{uint64('a' + position%26), uint64('1' + position%9), uint64('A' + position%26)}
	if c := rune(byte(now)); c <= unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c)) {
		return choices
	}
	return append(choices, 'x', ' ', '-', '!', '~', 0, 1, 0xff)
}

// numbers lists choices for v, the best first.
func numbers(v *Value, turn int) []uint64 {
	t := v.Type
	switch {
	case t.Kind == ctype.Bool || v.Global != nil && v.Global.Variable == nil:
		return []uint64{0, 1, 2}
	case len(t.Enumerators) > 0:
		return []uint64{t.FromInt(t.Enumerators[0].Value)}
	}
	integer := plainIntegers[turn%len(plainIntegers)]
	choices := []uint64{t.FromInt(integer)}
	if t.IsFloat() {
		choices[0] = t.FromReal(plainReals[turn%len(plainReals)])
	}
	if t.Signed {
		choices = append(choices, t.FromInt(-integer))
	}
	for _, n := range []int64{1, 0, 2} {
		choices = append(choices, t.FromInt(n))
	}
	if t.Signed {
		choices = append(choices, t.FromInt(-1))
	}
	return append(choices, rounder(t, v.Bits)...)
}

// rounder lists powers of ten below a number, and then the number with ever more of its digits.
func rounder(t *ctype.Type, number uint64) (choices []uint64) {
	x := t.Real(number)
	if math.IsNaN(x) || math.IsInf(x, 0) || x == 0 {
		return nil
	}
	add := func(y float64) {
		if t.IsFloat() {
			choices = append(choices, t.FromReal(y))
		} else if math.Abs(y) < 1<<63 {
			choices = append(choices, t.FromInt(int64(y)))
		}
	}
	magnitude := int(math.Floor(math.Log10(math.Abs(x))))
	for _, exponent := range slices.Compact([]int{min(1, magnitude), min(2, magnitude), magnitude / 2, magnitude - 1, magnitude}) {
		if exponent > 0 || exponent == magnitude {
			add(math.Copysign(math.Pow10(exponent), x))
		}
	}
	if !t.IsFloat() && magnitude > 2 {
		largest := t.Fit(math.MaxUint64, 0)
		if t.Signed {
			largest = 1<<(8*t.Size-1) - 1
		}
		choices = append(choices, largest, t.Fit(^largest, 0))
	}
	for digits := range 4 {
		if unit := math.Pow10(magnitude - digits); unit > 1 || t.IsFloat() && unit > 0 {
			add(significant(math.Trunc(x/unit) * unit))
		}
	}
	return choices
}

// significant drops the digits that a product of floats has gained by rounding.
func significant(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 6, 64), 64)
	return x
}
