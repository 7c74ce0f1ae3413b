package language

import "fizz/server/search/auto/mutate"

// All of these are guesses.
const (
	// A word that has siblings is replaced by a stranger once in strangerOdds.
	strangerOdds = 4
	// A made-up call has up to maxArguments. One in memberOdds is of a member, if the language has any.
	maxArguments = 3
	memberOdds   = 3
)

func insertTokens(m *Mutator, at int) (edit, bool) {
	m.writeNewTokens()
	from := m.subject.tokens[at+1].from
	return edit{from, from}, true
}

func replaceToken(m *Mutator, at int) (edit, bool) {
	m.writeNewTokens()
	return m.over(at + 1), true
}

// deleteTokens takes out a few tokens and whole groups.
func deleteTokens(m *Mutator, at int) (edit, bool) {
	m.stops = m.subject.boundaries(m.stops[:0], at, maxNewTokens+1)
	if len(m.stops) < 2 {
		return edit{}, false
	}
	stop := m.stops[1+m.random.Skewed(len(m.stops)-1)]
	return edit{m.subject.tokens[at+1].from, m.subject.tokens[stop].from}, true
}

// replaceWord mostly writes a word from the same table of the program as the old one.
func replaceWord(m *Mutator, at int) (edit, bool) {
	i := m.next(at, (*token).isWord)
	if i == 0 {
		return edit{}, false
	}
	sibling := m.sibling(m.random, m.subject.spelling(i))
	switch {
	case sibling != nil && !m.random.OneIn(strangerOdds):
		m.write(sibling)
	case m.random.Coin():
		writeIdentifier(m)
	default:
		writeKeyword(m)
	}
	return m.over(i), len(m.with) > 0
}

func replaceName(m *Mutator, at int) (edit, bool) {
	i := m.next(at, func(t *token) bool { return t.class == name })
	if i == 0 {
		return edit{}, false
	}
	m.write(m.nameAfter(m.subject.tokens[i-1].class))
	return m.over(i), len(m.with) > 0 && string(m.with) != string(m.subject.spelling(i))
}

func replaceOperand(m *Mutator, at int) (edit, bool) {
	i := m.next(at, (*token).isOperand)
	m.writeAny(operandWriters)
	return m.over(i), i > 0
}

func changeNumber(m *Mutator, at int) (edit, bool) {
	i := m.next(at, func(t *token) bool { return t.class == number })
	if i == 0 {
		return edit{}, false
	}
	var old uint64
	for _, digit := range m.subject.spelling(i) {
		old = 10*old + uint64(digit-'0')
	}
	m.writeNumberNear(old)
	return m.over(i), true
}

// changeQuoted changes what is between a pair of quotes, which often has a small language of its own.
func changeQuoted(m *Mutator, at int) (edit, bool) {
	i := m.next(at, func(t *token) bool { return t.class == quoted })
	if i == 0 {
		return edit{}, false
	}
	e := m.over(i)
	e.from++
	e.to--
	old := m.subject.bytes[e.from:e.to]
	if sibling := m.sibling(m.random, old); sibling != nil && m.random.Coin() {
		m.write(sibling)
		return e, true
	}
	var donor mutate.Seed
	if example, k := m.exampleOf(quoted); example != nil {
		donor.Input = example.spelling(k)
	}
	m.with = m.bytes.AppendText(m.with, old, donor.Input)
	return e, true
}

// makeCall turns an operand into a call of a word that the program has.
func makeCall(m *Mutator, at int) (edit, bool) {
	i := m.next(at, (*token).isOperand)
	hasCalls := m.examples.has(pair('(', name)) || m.examples.has(pair('(', number))
	if i == 0 || !hasCalls || !writeIdentifier(m) {
		return edit{}, false
	}
	if m.examples.has(pair(name, '.')) && m.random.OneIn(memberOdds) {
		m.with = append(m.with, '.')
		writeIdentifier(m)
	}
	m.with = append(m.with, '(')
	for argument := range m.random.Below(maxArguments + 1) {
		if argument > 0 {
			m.with = append(m.with, ',')
		}
		m.writeAny(operandWriters)
	}
	m.with = append(m.with, ')')
	return m.over(i), true
}
