package language

import "fizz/server/search/auto/mutate"

// All of these are guesses.
const (
	// Each change is followed by another once in anotherChangeOdds.
	anotherChangeOdds = 3
	// A mutator that does not apply makes way for another, up to maxDraws times.
	maxDraws = 8
	// A change near the focus is up to focusWidth tokens before it.
	focusWidth = 8
)

// edit replaces the bytes from one offset to another with Mutator.with.
type edit struct{ from, to int32 }

// Mutator makes mutants of texts. It is for one goroutine.
type Mutator struct {
	*Lexicon
	random   *mutate.Random
	bytes    *mutate.ByteMutator
	examples examples
	// longest is the length beyond which an edit should not make a text grow.
	longest int

	parent text
	// subject is the text that is being changed: the parent, or changed.
	subject *text
	changed text
	// with is the text that the current edit writes.
	with []byte
	// The rest is memory for the mutators.
	spare       []byte
	ends, stops []int
	renamed     []renaming
}

// NewMutator returns a mutator that avoids mutants of more than longest bytes. It uses the mutator of
// bytes for numbers and for the contents of strings.
func NewMutator(random *mutate.Random, lexicon *Lexicon, bytes *mutate.ByteMutator, longest int) *Mutator {
	return &Mutator{Lexicon: lexicon, random: random, bytes: bytes, longest: min(longest, maxText)}
}

// News returns the offset of an input's last token that no example has between the same neighbours.
func (m *Mutator) News(input []byte) (offset int, found bool) {
	m.split(&m.changed, input)
	i := m.examples.lastNews(&m.changed)
	return int(m.changed.tokens[i].from), i > 0
}

// Learn takes an input as an example of the language.
func (m *Mutator) Learn(input []byte) {
	if _, found := m.News(input); found {
		m.examples.add(&m.changed)
	}
}

// Forget drops the examples if they take more than limit bytes. Later inputs teach most of it again.
func (m *Mutator) Forget(limit int64) {
	if m.examples.bytes > limit {
		m.examples = examples{}
	}
}

// SetParent names the input that Append changes, and returns its number of tokens. The input must stay
// as it is until the next call.
func (m *Mutator) SetParent(input []byte) (tokens int) {
	m.split(&m.parent, input)
	return len(m.parent.tokens)
}

// Append appends a mutant of the parent to buffer. It changes the parent just after the offset focus, or
// a little before it; with a focus of 0, anywhere. It returns the offset in the mutant at which the
// change ends.
func (m *Mutator) Append(buffer []byte, focus int) (extended []byte, changeEnd int) {
	m.subject = &m.parent
	for {
		e := m.draw(focus)
		old, base := m.subject.bytes, len(buffer)
		buffer = appendApart(append(buffer, old[:e.from]...), base, m.with)
		changeEnd = len(buffer) - base
		buffer = appendApart(buffer, base, old[e.to:])
		if len(buffer)-base > m.longest || !m.random.OneIn(anotherChangeOdds) {
			return buffer, changeEnd
		}
		m.split(&m.changed, append(m.spare[:0], buffer[base:]...))
		m.spare, m.subject, buffer = m.changed.bytes, &m.changed, buffer[:base]
		focus = 0
		if m.random.Coin() {
			focus = changeEnd
		}
	}
}

// appendApart appends more to the text that starts at base, with a space if two words would join.
func appendApart(buffer []byte, base int, more []byte) []byte {
	if len(buffer) > base && len(more) > 0 && inWord(buffer[len(buffer)-1]) && inWord(more[0]) {
		buffer = append(buffer, ' ')
	}
	return append(buffer, more...)
}

// write adds a token or more to the current edit.
func (m *Mutator) write(more []byte) { m.with = appendApart(m.with, 0, more) }

// draw applies a random mutator after a random token. If none applies, it inserts tokens or deletes one.
func (m *Mutator) draw(focus int) edit {
	r, t := m.random, m.subject
	for range maxDraws {
		at := r.Below(t.last())
		if focus > 0 {
			at = max(t.tokenAt(focus)-r.Skewed(focusWidth), 0)
		}
		m.with = m.with[:0]
		if e, applies := mutate.Pick(r, mutators)(m, at); applies && m.fits(e) {
			return e
		}
	}
	m.with = m.with[:0]
	at := r.Below(t.last())
	if e, _ := insertTokens(m, at); m.fits(e) {
		return e
	}
	m.with = m.with[:0]
	return m.over(at + 1)
}

// fits reports whether the subject is short enough after an edit. The executor would cut off the end of
// a longer one, which is nearly always a syntax error.
func (m *Mutator) fits(e edit) bool {
	return len(m.subject.bytes)+len(m.with)-int(e.to-e.from) <= m.longest
}

// between is the edit of all that lies between two tokens, white space included.
func (m *Mutator) between(left, right int) edit {
	return edit{m.subject.tokens[left].to, m.subject.tokens[right].from}
}

// over is the edit of one token.
func (m *Mutator) over(i int) edit { return edit{m.subject.tokens[i].from, m.subject.tokens[i].to} }

// next returns the first token after at that is wanted, or 0.
func (m *Mutator) next(at int, wanted func(*token) bool) int {
	for i := at + 1; i < m.subject.last(); i++ {
		if wanted(&m.subject.tokens[i]) {
			return i
		}
	}
	return 0
}
