package mutate

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
)

// ByteMutator makes mutants of untyped inputs, whose fields it can only guess at. It is for one
// goroutine.
type ByteMutator struct {
	random  *Random
	numbers *Mutator
	// given are the user's words, and learned those that the program was seen to look for.
	// Literals are the program's strings, most of which it never looks for.
	given, literals [][]byte
	learned         words
	formats         []format
	text            []byte
	longest         int
	// Structural allows the mutations that change an input's length.
	Structural bool
}

// NewBytes returns a mutator whose mutants have at most longest bytes.
func NewBytes(random *Random, integers []int64, dictionary [][]byte, longest int) *ByteMutator {
	return &ByteMutator{
		random: random, numbers: New(random, integers, nil), given: dictionary, longest: longest, Structural: true,
	}
}

// LearnWord notes bytes that the program looks for in its input.
func (m *ByteMutator) LearnWord(word []byte) { m.learned.add(m.random, word) }

// LearnLiteral notes a string that is in the program.
func (m *ByteMutator) LearnLiteral(text string) { m.literals = append(m.literals, []byte(text)) }

// Append appends a mutant of seed to buffer. It may take bytes from donor.
func (m *ByteMutator) Append(buffer []byte, seed, donor *Seed) []byte {
	start, r := len(buffer), m.random
	// The mutant is changed in the buffer's spare room, unless it outgrows that.
	input := append(buffer, seed.Input...)[start:]
	for n := 1 + r.Skewed(min(len(input)/2+2, 16)); n > 0; n-- {
		if len(input) == 0 || m.Structural && r.Below(5) < 2 {
			input = m.resize(input, donor.Input)
		} else {
			m.change(input, donor.Input)
		}
	}
	return append(buffer, input[:min(len(input), m.longest)]...)
}

// place picks one of n places, often a late one: a parser tends to stop at what it read last.
func (m *ByteMutator) place(n int) int {
	if m.random.OneIn(4) {
		return n - 1 - m.random.Skewed(n)
	}
	return m.random.Below(n)
}

// piece returns a stretch of a non-empty input, mostly a short one.
func (m *ByteMutator) piece(input []byte) []byte {
	n := 1 + m.random.Skewed(len(input))
	at := m.place(len(input) - n + 1)
	return input[at : at+n]
}

func (m *ByteMutator) word() []byte {
	r := m.random
	if len(m.given) > 0 && r.OneIn(2) {
		return Pick(r, m.given)
	}
	if len(m.literals) > 0 && r.OneIn(6) {
		return Pick(r, m.literals)
	}
	return m.learned.pick(r)
}

// change alters a non-empty input in place.
func (m *ByteMutator) change(input, donor []byte) {
	r := m.random
	at := m.place(len(input))
	rest := input[at:]
	switch r.Below(18) {
	case 0, 1:
		rest[0] ^= 1 << r.Below(8)
	case 2, 3:
		rest[0] = byte(r.Uint64())
	case 4, 5, 6, 7:
		m.changeNumber(rest, 1)
	case 8, 9:
		m.changeNumber(rest, 2)
	case 10:
		m.changeNumber(rest, 4<<(r.Below(4)/3))
	case 11, 12:
		copy(rest, m.word())
	case 13:
		copy(rest, m.piece(input))
	case 14, 15:
		size := 2 << r.Below(2)
		if r.OneIn(2) {
			rest = input[at-at%size:]
		}
		m.writeOffset(rest[:min(size, len(rest))], len(input))
	case 16:
		if at < len(donor) && r.OneIn(2) { // the same field of a relative
			copy(rest[:1+r.Skewed(len(rest))], donor[at:])
		} else if len(donor) > 0 {
			copy(rest, m.piece(donor))
		}
	default:
		m.fill(rest[:1+r.Skewed(min(len(rest), 64))], input)
	}
}

// changeNumber takes the first bytes as an integer of either byte order.
func (m *ByteMutator) changeNumber(rest []byte, size int) {
	field := rest[:min(size, len(rest))]
	bigEndian := size > 1 && m.random.OneIn(2)
	if bigEndian {
		slices.Reverse(field)
	}
	var word [8]byte
	copy(word[:], field)
	binary.LittleEndian.PutUint64(word[:], m.numbers.newInteger(binary.LittleEndian.Uint64(word[:]), 8*len(field)))
	if copy(field, word[:]); bigEndian {
		slices.Reverse(field)
	}
}

// writeOffset makes a field point into the input, or just past it, where more may be added.
func (m *ByteMutator) writeOffset(field []byte, length int) {
	var word [4]byte
	binary.LittleEndian.PutUint32(word[:], uint32(m.place(length+1)))
	if copy(field, word[:]); m.random.OneIn(2) {
		slices.Reverse(field)
	}
}

// fill makes up a stretch: of random bytes, of small ones, or of one byte over and over.
func (m *ByteMutator) fill(stretch, input []byte) {
	r := m.random
	var b, mask byte
	switch r.Below(8) {
	case 0, 1:
		mask = 0xff
	case 2:
		mask = 1<<(1+r.Below(4)) - 1
	case 3:
		b = byte(r.Uint64())
	case 4:
		b = 0xff
	case 5:
		b = Pick(r, input)
	}
	var bits uint64
	for i := range stretch {
		if i%8 == 0 {
			bits = r.Uint64()
		}
		stretch[i], bits = b|byte(bits)&mask, bits>>8
	}
}

// resize adds or removes bytes. An input about doubles at most, since longer ones are slower for good.
func (m *ByteMutator) resize(input, donor []byte) []byte {
	r := m.random
	at, room := m.place(len(input)+1), len(input)+64
	if r.OneIn(64) {
		room = m.longest
	}
	switch choice := r.Below(18); {
	case choice < 4 && len(input) > 0:
		at = min(at, len(input)-1)
		return slices.Delete(input, at, at+1+r.Skewed(len(input)-at))
	case choice < 6 && len(input) > 0:
		return slices.Insert(input, at, m.piece(input)...)
	case choice < 7 && at > 0:
		return m.repeat(input, at, room)
	case choice < 8:
		return m.changeNumeral(input, at)
	case choice < 10 && len(donor) > 0:
		piece := m.piece(donor)
		return slices.Insert(input, at, piece[:min(len(piece), room)]...)
	case choice < 11 && len(donor) > 0:
		rest := donor[r.Below(len(donor)):]
		if at < len(donor) && r.OneIn(2) {
			rest = donor[at:]
		}
		return append(input[:at], rest[:min(len(rest), 4*room)]...)
	case choice < 14:
		return slices.Insert(input, at, m.word()...)
	case choice < 15:
		return m.repeatRecord(input, at)
	case choice < 16:
		if r.OneIn(2) { // at the start of a line
			at = bytes.LastIndexByte(input[:at], '\n') + 1
		}
		return slices.Insert(input, at, m.line()...)
	default:
		if r.OneIn(2) {
			at = len(input)
		}
		n := 1 + r.Skewed(max(room, 1))
		input = open(input, at, n)
		m.fill(input[at:at+n], input[:max(at, 1)])
		return input
	}
}

// open makes room for n zeros at an offset.
func open(input []byte, at, n int) []byte {
	input = append(input, make([]byte, n)...)
	copy(input[at+n:], input[at:])
	clear(input[at : at+n])
	return input
}

// repeat adds copies of the bytes just before an offset, for counters and for deep nesting.
func (m *ByteMutator) repeat(input []byte, at, room int) []byte {
	size := 1 + m.random.Skewed(at)
	n := size * (1 + m.random.Skewed(1+room/size))
	input = open(input, at, n)
	for i := at; i < at+n; i++ {
		input[i] = input[i-size]
	}
	return input
}

// changeNumeral rewrites the decimal number at an offset, or writes one there.
func (m *ByteMutator) changeNumeral(input []byte, at int) []byte {
	const mostDigits = 19
	digit := func(i int) bool { return i >= 0 && i < len(input) && input[i]-'0' < 10 }
	for digit(at - 1) {
		at--
	}
	var old uint64
	end := at
	for ; digit(end) && end-at < mostDigits; end++ {
		old = 10*old + uint64(input[end]-'0')
	}
	var text [mostDigits + 1]byte
	return slices.Replace(input, at, end, strconv.AppendInt(text[:0], int64(m.numbers.newInteger(old, 64)), 10)...)
}
