package mutate

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
)

// Separators between the fields of a line, the commonest most often.
const separators = "      ,,=:;\t-/."

var conversion = regexp.MustCompile(`%\*?\d*m?[hljztL]*(\[\^?\]?[^\]]*\]|.)`)

// format is a scanf format: literal text before each conversion, and after the last.
type format struct{ literals, conversions []string }

// LearnFormat notes a format that the program gives to scanf, whose own tests no trace shows.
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
	if len(m.formats) > 0 && !r.OneIn(4) {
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
		for n := r.Below(4); n > 0; n-- {
			text = append(m.appendField(text, Pick(r, []string{"s", "d"})), separator)
		}
		text = m.appendField(text, "d")
	}
	if !r.OneIn(4) {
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
	case r.OneIn(2):
		return append(text, m.word()...)
	default:
		return append(text, letter, byte('a'+r.Below(26)))
	}
}

// repeatRecord doubles the line, or the item of a list, that an offset is in.
func (m *ByteMutator) repeatRecord(input []byte, at int) []byte {
	const ends = "\n\n\n\n,;& \x00"
	end := ends[m.random.Below(len(ends))]
	start := bytes.LastIndexByte(input[:at], end) + 1
	record, _, _ := bytes.Cut(input[start:], []byte{end})
	m.text = append(append(m.text[:0], record...), end)
	return slices.Insert(input, start, m.text...)
}
