// Package shrink makes an input shorter, and then its values simpler, while it shows the same bug.
package shrink

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"fizz/server/target/trace"
)

// Case is an input with the values that a run read from it. Plain bytes have none.
type Case struct {
	Input  []byte
	Values []trace.Value
}

func (c *Case) layout() trace.Layout { return trace.LayoutOf(c.Input, c.Values) }

// Probe runs an input and reports whether it shows the bug. If so, it returns what the run read,
// which is no longer than the input. An error, such as a spent budget, ends the shrinking.
type Probe func(input []byte) (read Case, same bool, err error)

type shrinker struct {
	Case
	probe Probe
	err   error
	gains int
}

// Run returns the best case so far, together with the probe's error if there was one.
func Run(c Case, probe Probe) (Case, error) {
	s := &shrinker{Case: c, probe: probe}
	// A simpler value, such as a lower count, may make others needless.
	for before := -1; s.gains != before && s.err == nil; {
		before = s.gains
		s.shorten()
		s.blank()
		for i := 0; i < len(s.Values) && s.err == nil; i++ {
			s.simplify(i)
		}
	}
	return s.Case, s.err
}

func (s *shrinker) try(input []byte) bool {
	if s.err != nil || bytes.Equal(input, s.Input) {
		return false
	}
	read, same, err := s.probe(input)
	s.err = err
	if !same || err != nil || bytes.Equal(read.Input, s.Input) {
		return false
	}
	s.Case = read
	s.gains++
	return true
}

// span gives the bytes of the values from first up to end.
func (s *shrinker) span(first, end int) (from, to int) {
	return int(s.layout().At(first).Offset), s.layout().At(end - 1).End()
}

// shorten deletes groups of values, first large groups and then smaller ones. It works from the back,
// where most of the needless values are.
func (s *shrinker) shorten() {
	const everyOffset = 4 // a group this short is tried at every offset, not only at multiples of its size
	for size := s.layout().Len(); size > 0; size = min(size-1, max(size/2, everyOffset)) {
		for end := s.layout().Len(); end >= size && s.err == nil; end = min(end, s.layout().Len()) {
			from, to := s.span(end-size, end)
			if s.try(slices.Concat(s.Input[:from], s.Input[to:])) || size > everyOffset {
				end -= size
			} else {
				end--
			}
		}
	}
}

// blank sets groups of values to zero, first large groups and then smaller ones. A plain byte becomes
// the digit '0' instead, so that text stays text.
func (s *shrinker) blank() {
	for size := s.layout().Len(); size > 0; size /= 2 {
		for first := 0; first < s.layout().Len() && s.err == nil; first += size {
			input, values := slices.Clone(s.Input), s.layout()
			for i := first; i < min(first+size, values.Len()); i++ {
				v := values.At(i)
				clear(input[v.Offset:v.End()])
				if v.Type == trace.Untyped {
					input[v.Offset] = '0'
				}
			}
			s.try(input)
		}
	}
}

// set tries other bits for a value, if the input still has it.
func (s *shrinker) set(i int, v trace.Value, bits uint64) bool {
	if i >= len(s.Values) || s.Values[i] != v {
		return false
	}
	input := slices.Clone(s.Input)
	clear(input[v.Offset:v.End()])
	v.Store(input, bits)
	return s.try(input)
}

func (s *shrinker) simplify(i int) {
	v := s.Values[i]
	switch {
	case v.Type == trace.Untyped:
	case v.Type == trace.Bool:
		s.set(i, v, v.Load(s.Input)&1)
	case v.Type.Float():
		s.round(i, v)
	case v.Type.Size() == 16 && !s.set(i, v, v.Load(s.Input)): // it needs its high half
	default:
		s.lower(i, v)
	}
}

// lower bisects towards zero, which finds the bound of a comparison.
func (s *shrinker) lower(i int, v trace.Value) {
	magnitude, sign := v.Load(s.Input), uint64(1)
	spare := 64 - 8*v.Type.Size()
	negative := v.Type.Signed() && spare >= 0 && int64(magnitude<<spare) < 0
	if negative {
		magnitude = uint64(-(int64(magnitude<<spare) >> spare))
		if !s.set(i, v, magnitude) {
			sign = math.MaxUint64
		}
	}
	set := func(m uint64) bool { return s.set(i, v, m*sign) }
	// If neither half the value nor the value minus 1 shows the bug, it is probably a magic number,
	// and bisecting would be a waste.
	if magnitude <= 1 || set(1) || !set(magnitude/2) && !set(magnitude-1) {
		return
	}
	if i < len(s.Values) && s.Values[i] == v {
		magnitude = min(magnitude, v.Load(s.Input)*sign&(math.MaxUint64>>max(64-8*v.Type.Size(), 0)))
	}
	for fails := uint64(1); magnitude-fails > 1 && s.err == nil; {
		middle := fails + (magnitude-fails)/2
		if set(middle) {
			magnitude = middle
		} else {
			fails = middle
		}
	}
}

// round gives a number as few digits as will do.
func (s *shrinker) round(i int, v trace.Value) {
	old := v.Load(s.Input)
	x, bitsOf := math.Float64frombits(old), math.Float64bits
	if v.Type == trace.Float32 {
		x = float64(math.Float32frombits(uint32(old)))
		bitsOf = func(f float64) uint64 { return uint64(math.Float32bits(float32(f))) }
	}
	if old == 0 {
		return
	}
	simple := []float64{1, -1}
	for power := 1; power <= 9 && math.Pow10(power) <= math.Abs(x); power++ {
		simple = append(simple, math.Copysign(math.Pow10(power), x))
	}
	for digits := range 6 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits, 64), 64)
		simple = append(simple, rounded)
	}
	for _, f := range simple {
		if bitsOf(f) == old || s.set(i, v, bitsOf(f)) {
			return
		}
	}
}
