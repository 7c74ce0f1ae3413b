package language

import "bytes"

// All of these are guesses.
const (
	// A fragment keeps its own names once in ownNamesOdds, since it may define them.
	ownNamesOdds = 4
	// A name of the subject is drawn up to nameDraws times, until it fits its place.
	nameDraws = 6
	// Only the first maxRenamed names of a fragment are changed, since each takes a search of the subject.
	maxRenamed = 32
)

// renaming says that a name of a donor is spelt as one of the subject.
type renaming struct{ from, to []byte }

// writeFragment writes the donor's tokens from first to just before limit, mostly with the subject's names.
func (m *Mutator) writeFragment(donor *text, first, limit int) {
	rename := donor != m.subject && !m.random.OneIn(ownNamesOdds)
	m.renamed = m.renamed[:0]
	for k := first; k < limit; k++ {
		word := donor.spelling(k)
		if rename && donor.tokens[k].class == name {
			word = m.rename(donor.tokens[k-1].class, word)
		}
		m.write(donor.gapBefore(k))
		m.write(word)
	}
	m.write(donor.gapBefore(limit))
}

// rename returns the subject's name for a donor's, the same each time.
func (m *Mutator) rename(left class, word []byte) []byte {
	for _, each := range m.renamed {
		if bytes.Equal(each.from, word) {
			return each.to
		}
	}
	if len(m.renamed) == maxRenamed {
		return word
	}
	own := m.nameAfter(left)
	if own == nil {
		own = word
	}
	m.renamed = append(m.renamed, renaming{word, own})
	return own
}

// nameAfter returns a name of the subject that an example has after that class of token, or nil.
func (m *Mutator) nameAfter(left class) []byte {
	for range nameDraws {
		i := m.next(m.random.Below(m.subject.last()), func(t *token) bool { return t.class == name })
		if i > 0 && m.examples.has(use(left, m.subject.spelling(i))) {
			return m.subject.spelling(i)
		}
	}
	return nil
}
