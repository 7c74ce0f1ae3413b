package solver

import (
	"bytes"
	"slices"

	"fizz/server/target/trace"
)

// textGuesses bounds the places at which one text is replaced. A guess.
const textGuesses = 8

// replaceText finds one operand in the input as text, and writes the other in its place.
func (s *search) replaceText() {
	switch {
	case s.base.kind == trace.Buffers:
		s.replaceBuffer(s.base.buffers[0], s.base.buffers[1])
		s.replaceBuffer(s.base.buffers[1], s.base.buffers[0])
	case s.base.integer():
		wanted := s.base.predicate.Relation(s.cond.want)
		s.replaceNumeral(s.base.left, s.base.right, wanted)
		s.replaceNumeral(s.base.right, s.base.left, wanted.Mirror())
	}
	s.flush()
}

func (s *search) replaceBuffer(own, other []byte) {
	text := bytes.TrimRight(own, "\x00")
	if len(text) == 0 {
		// An empty string is found everywhere; try where a call begins to read bytes.
		for _, at := range s.textStarts() {
			s.queueText(at, 0, other)
		}
	}
	for _, at := range s.occurrences(text) {
		if s.cond.want {
			s.queueText(at, len(text), other)
		} else {
			s.variant()[at] ^= 1
		}
	}
}

// queueText queues the ways to put text in the place of the n bytes at an offset. For a buffer of fixed
// size, the text overwrites the input, with and without its terminator. For text of any length, it
// replaces exactly those n bytes.
func (s *search) queueText(at, n int, text []byte) {
	over := func(b []byte) { s.queueSplice(at, min(at+len(b), len(s.base.input)), b) }
	trimmed := bytes.TrimRight(text, "\x00")
	over(text)
	over(append(slices.Clip(trimmed), 0))
	if len(trimmed) != n {
		s.queueSplice(at, at+n, trimmed)
	}
}

// occurrences returns the last few offsets at which free bytes spell text, in either case.
func (s *search) occurrences(text []byte) []int {
	var found []int
	values := s.base.values
	for i := values.Len() - 1; i >= 0 && len(found) < textGuesses && len(text) > 0; i-- {
		v := values.At(i)
		if isByte(v.Type) && hasFolded(s.base.input[v.Offset:], text) && s.free(fieldOf(v)) {
			found = append(found, int(v.Offset))
		}
	}
	return found
}

func hasFolded(input, prefix []byte) bool {
	if len(input) < len(prefix) {
		return false
	}
	for i, c := range prefix {
		lower := c | 0x20
		if input[i] != c && (input[i]|0x20 != lower || lower < 'a' || lower > 'z') {
			return false
		}
	}
	return true
}

// textStarts returns the last few offsets at which one call begins to read a series of bytes.
func (s *search) textStarts() []int {
	var found []int
	values := s.base.values
	for i := values.Len() - 1; i >= 0 && len(found) < textGuesses; i-- {
		v := values.At(i)
		if isByte(v.Type) && (i == 0 || values.At(i-1).Origin != v.Origin) && s.free(fieldOf(v)) {
			found = append(found, int(v.Offset))
		}
	}
	return found
}

// matchBytes makes two buffers equal when one does not show in the input, because it is all zeros or
// because the program encodes it byte by byte, by an offset or a xor.
func (s *search) matchBytes() {
	if s.base.kind != trace.Buffers {
		return
	}
	var offsets []int
	for _, f := range s.fields() {
		offsets = append(offsets, f.offset)
	}
	slices.Sort(offsets)
	if len(offsets) > 0 && offsets[0] < len(s.base.input) {
		s.queueText(offsets[0], 0, s.base.buffers[0])
		s.queueText(offsets[0], 0, s.base.buffers[1])
		s.flush()
	}
	// A string that grows comes to depend on the byte after its end.
	for next := -1; !s.done(); next++ {
		if next < 0 || !s.matchByte(next) {
			i := slices.IndexFunc(offsets, s.matchByte)
			if i < 0 {
				return
			}
			next = offsets[i]
		}
	}
}

// matchByte reports whether changing the byte at an offset lengthened the common prefix.
func (s *search) matchByte(at int) bool {
	if !s.free(field{offset: at}) {
		return false
	}
	left, right := byte(s.base.left.lo), byte(s.base.right.lo)
	s.variant()[at] += right - left
	s.variant()[at] -= right - left
	s.variant()[at] ^= left ^ right
	s.flush()
	return s.advance()
}
