package language

import (
	"strconv"

	"fizz/server/search/auto/mutate"
)

// punctuation is what languages commonly have. Brackets come as whole groups too.
var punctuation = []string{
	",", ",", ";", ";", "(", ")", "()", "()", "[", "]", "[]", "{", "}", "{}", ".", ":", "=", "=", "*", "+", "-", "/", "%",
	"<", ">", "&", "|", "^", "~", "!", "?", "#", "@", "$", "\\", "==", "!=", "<=", ">=", "<<", ">>", "&&", "||", "..",
	"::", "->", "\n",
}

// numerals are the ways to spell a number that a decimal integer does not cover.
var numerals = []string{"0.0", "0.5", "1.5", "2.0", "1e3", "1e-5", "1e308", "1e999", "0x1f", "0xffffffffffffffff", "010", "1.2.3.4"}

// All of these are guesses.
const (
	// Up to maxNewTokens are put in at once.
	maxNewTokens = 4
	// One number in numeralOdds is one of the numerals.
	numeralOdds = 4
)

func (m *Mutator) writeString(more string) {
	if len(m.with) > 0 && inWord(m.with[len(m.with)-1]) && inWord(more[0]) {
		m.with = append(m.with, ' ')
	}
	m.with = append(m.with, more...)
}

// writeOneOf writes one of the words, and reports whether there are any.
func (m *Mutator) writeOneOf(words [][]byte) bool {
	if len(words) > 0 {
		m.write(mutate.Pick(m.random, words))
	}
	return len(words) > 0
}

func writeKeyword(m *Mutator) bool    { return m.writeOneOf(m.keywords) }
func writePhrase(m *Mutator) bool     { return m.writeOneOf(m.phrases) }
func writeIdentifier(m *Mutator) bool { return m.writeOneOf(m.identifiers) }

func writePunctuation(m *Mutator) bool {
	m.writeString(mutate.Pick(m.random, punctuation))
	return true
}

func writeOwnOperand(m *Mutator) bool {
	i := m.next(m.random.Below(m.subject.last()), (*token).isOperand)
	m.write(m.subject.spelling(i))
	return i > 0
}

func writeNewName(m *Mutator) bool {
	m.write([]byte{byte('a' + m.random.Skewed(26))})
	return true
}

func writeNumber(m *Mutator) bool {
	m.writeNumberNear(0)
	return true
}

func (m *Mutator) writeNumberNear(old uint64) {
	if m.random.OneIn(numeralOdds) {
		m.writeString(mutate.Pick(m.random, numerals))
		return
	}
	var room [20]byte
	m.write(strconv.AppendInt(room[:0], m.bytes.Integer(old), 10))
}

func writeExampleOperand(m *Mutator) bool {
	kind := quoted
	if m.random.Coin() {
		kind = number
	}
	example, k := m.exampleOf(kind)
	if example != nil {
		m.write(example.spelling(k))
	}
	return example != nil
}

// writeQuotedString writes a string of the program, in the quotes that the examples use.
func writeQuotedString(m *Mutator) bool {
	if len(m.strings) == 0 {
		return false
	}
	quote := mutate.Pick(m.random, []byte(`"'`))
	if example, k := m.exampleOf(quoted); example != nil {
		quote = example.spelling(k)[0]
	}
	m.with = append(append(append(m.with, quote), mutate.Pick(m.random, m.strings)...), quote)
	return true
}

// writeAny uses random writers until one has something.
func (m *Mutator) writeAny(writers []func(*Mutator) bool) {
	for written := false; !written; {
		written = mutate.Pick(m.random, writers)(m)
	}
}

func (m *Mutator) writeNewTokens() {
	spaced := m.random.Coin()
	for n := 1 + m.random.Skewed(maxNewTokens); n > 0; n-- {
		m.writeAny(tokenWriters)
		if spaced {
			m.with = append(m.with, ' ')
		}
	}
}
