package mutate

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
)

// Separators between the fields of a line, the commonest most often.
const separators = "      ,,=:;\t-/."

// recordEnds are the bytes that may end a line or an item of a list, the commonest most often.
const recordEnds = "\n\n\n\n,;& \x00"

// All of these are guesses.
const (
	// One line in freeLineOdds fits none of the program's formats. It has up to maxFields fields.
	freeLineOdds = 4
	maxFields    = 4
	// One line in unendedLineOdds has no newline.
	unendedLineOdds = 4
)

var conversion = regexp.MustCompile(`%\*?\d*m?[hljztL]*(\[\^?\]?[^\]]*\]|.)`)

// format is a scanf format: literal text before each conversion, and after the last.
type format struct{ literals, conversions []string }

// LearnFormat notes a format that the program gives to scanf. No trace shows the tests inside scanf,
// so the format is the only clue to them.
func (m *ByteMutator) LearnFormat(text string) {
	f := format{literals: conversion.Split(text, -1)}
	for _, match := range conversion.FindAllStringSubmatch(text, -1) {
		f.conversions = append(f.conversions, match[1])
	}
	m.formats = append(m.formats, f)
}

// line makes up a line of text, valid until the next call: one that fits a format, or else a few
// words and numbers.
func (m *ByteMutator) line() []byte {
	r, text := m.random, m.text[:0]
	if len(m.formats) > 0 && !r.OneIn(freeLineOdds) {
		f := Pick(r, m.formats)
		for i, kind := range f.conversions {
			if i > 0 && f.literals[i] == "" && kind != "c" {
				text = append(text, ' ')
			}
			text = m.appendField(append(text, f.literals[i]...), kind)
		}
		text = append(text, f.literals[len(f.conversions)]...)
	} else {
		separator := separators[r.Below(len(separators))]
		for n := r.Below(maxFields); n > 0; n-- {
			text = append(m.appendField(text, Pick(r, []string{"s", "d"})), separator)
		}
		text = m.appendField(text, "d")
	}
	if !r.OneIn(unendedLineOdds) {
		text = append(text, '\n')
	}
	m.text = text
	return text
}

// appendField appends what a conversion of scanf accepts.
func (m *ByteMutator) appendField(text []byte, kind string) []byte {
	r := m.random
	letter := byte('a' + r.Below(26))
	switch {
	case kind == "n":
		return text
	case kind == "%":
		return append(text, '%')
	case kind == "c":
		return append(text, letter)
	case kind[0] == '[' && len(kind) > 1 && kind[1] != '^':
		return append(text, kind[1])
	case kind != "s" && kind[0] != '[':
		return strconv.AppendInt(text, int64(int32(m.numbers.newInteger(0, 32))), 10)
	case r.Coin():
		return append(text, m.word()...)
	default:
		return append(text, letter, byte('a'+r.Below(26)))
	}
}

// insertLine inserts a new line of text, often before the line that the offset is in.
func insertLine(m *ByteMutator, input []byte, at int) ([]byte, bool) {
	if m.random.Coin() {
		at = bytes.LastIndexByte(input[:at], '\n') + 1
	}
	return slices.Insert(input, at, m.line()...), true
}

// repeatRecord doubles the line, or the item of a list, that the offset is in.
func repeatRecord(m *ByteMutator, input []byte, at int) ([]byte, bool) {
	end := recordEnds[m.random.Below(len(recordEnds))]
	start := bytes.LastIndexByte(input[:at], end) + 1
	record, _, _ := bytes.Cut(input[start:], []byte{end})
	m.text = append(append(m.text[:0], record...), end)
	return slices.Insert(input, start, m.text...), true
}

// changeNumeral rewrites the decimal number at the offset, or writes one there.
func changeNumeral(m *ByteMutator, input []byte, at int) ([]byte, bool) {
	const mostDigits = 19 // of an int64
	digit := func(i int) bool { return i >= 0 && i < len(input) && input[i]-'0' < 10 }
	for digit(at - 1) {
		at--
	}
	var old uint64
	end := at
	for ; digit(end) && end-at < mostDigits; end++ {
		old = 10*old + uint64(input[end]-'0')
	}
	var buffer [mostDigits + 1]byte
	numeral := strconv.AppendInt(buffer[:0], m.Integer(old), 10)
	return slices.Replace(input, at, end, numeral...), true
}

// Integer returns a number to write in the place of an old one.
func (m *ByteMutator) Integer(old uint64) int64 { return int64(m.numbers.newInteger(old, 64)) }

// AppendText appends a mutant of a short text, which gets words, numbers and printable bytes more
// often than a whole input does. It may take bytes from donor.
func (m *ByteMutator) AppendText(buffer, text, donor []byte) []byte {
	r, start := m.random, len(buffer)
	input := append(buffer, text...)[start:]
	m.donor, m.room = donor, len(input)+spareBytes
	for n := 1 + r.Skewed(maxFields); n > 0; n-- {
		at := m.place(len(input) + 1)
		if mutant, applies := textMutators.draw(r)(m, input, at); applies {
			input = mutant
		}
	}
	m.donor = nil
	return append(buffer, input...)
}

func insertPrintable(m *ByteMutator, input []byte, at int) ([]byte, bool) {
	return slices.Insert(input, at, byte(m.random.Between(' ', '~'+1))), true
}

func overwritePrintable(m *ByteMutator, input []byte, at int) ([]byte, bool) {
	return insertPrintable(m, slices.Delete(input, at, min(at+1, len(input))), at)
}
