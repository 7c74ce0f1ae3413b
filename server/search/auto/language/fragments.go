package language

import (
	"bytes"

	"fizz/server/search/auto/mutate"
)

// All of these are guesses.
const (
	// A fragment has at most maxItems tokens and groups, and so has the stretch that it replaces.
	maxItems = 48
	// Of donorDraws places in the examples, the one that is most like the subject's is taken. So it
	// is with endDraws ends of a fragment.
	donorDraws = 4
	endDraws   = 4
	// An appended fragment begins a sentence earlier once in earlierSentenceOdds.
	earlierSentenceOdds = 4
)

// graft continues the subject after its token i as the donor goes on after its token k, at least to
// its token `through`. It goes back to the subject where the two are alike again.
func (m *Mutator) graft(i int, donor *text, k, through int) (e edit, applies bool) {
	// The weight of a way back falls with the tokens that it skips, from nearness times that of a far one.
	const nearness = 16
	r, t := m.random, m.subject
	m.ends = donor.boundaries(m.ends[:0], k, maxItems)
	ends := m.ends
	for len(ends) > 0 && ends[0] <= through {
		ends = ends[1:]
	}
	if len(ends) == 0 {
		return e, false
	}
	m.stops = m.stops[:0]
	if !t.tokens[i].opens() && !t.tokens[i].closes() {
		m.stops = append(m.stops, i) // the fragment then ends as the subject did before it
	}
	m.stops = t.boundaries(m.stops, i, maxItems)

	draw, fragmentEnd, stop := lottery{random: r}, 0, 0
	for try := 0; try < endDraws || draw.total == 0 && try < endDraws*endDraws; try++ {
		l := ends[r.Skewed(len(ends))]
		if try == 0 {
			l = ends[r.Below(len(ends))]
		}
		for distance, j := range m.stops {
			if draw.wins(m.odds(j, donor, l) * (1 + nearness/(1+distance))) {
				fragmentEnd, stop = l, j
			}
		}
	}
	if draw.total == 0 {
		return e, false
	}
	m.writeFragment(donor, k+1, fragmentEnd)
	if stop == i {
		m.write(t.spelling(i))
		return edit{t.tokens[i].to, t.tokens[i].to}, true
	}
	e = m.between(i, stop)
	return e, !bytes.Equal(m.with, t.bytes[e.from:e.to])
}

// continueAsExample goes on after a token as some example does after its like.
func continueAsExample(m *Mutator, at int) (edit, bool) {
	places := m.examples.byClass[m.subject.tokens[at].class]
	if len(places) == 0 {
		return edit{}, false
	}
	draw, chosen := lottery{random: m.random}, place{}
	for range donorDraws {
		candidate := mutate.Pick(m.random, places)
		donor, k := m.examples.at(candidate)
		if draw.wins(m.odds(at, donor, k)) {
			chosen = candidate
		}
	}
	donor, k := m.examples.at(chosen)
	return m.graft(at, donor, k, k)
}

// transplant takes a phrase of an example, with some of what leads up to it, to wherever that fits.
func transplant(m *Mutator, _ int) (edit, bool) {
	r, places := m.random, m.examples.places
	if len(places) == 0 {
		return edit{}, false
	}
	donor, phrase := m.examples.at(mutate.Pick(r, places))
	return m.graftAnywhere(donor, phrase)
}

// graftAnywhere looks for a token of the subject that is like one shortly before the donor's phrase.
func (m *Mutator) graftAnywhere(donor *text, phrase int) (edit, bool) {
	r := m.random
	draw, left, donorLeft := lottery{random: r}, 0, 0
	for range donorDraws {
		k := phrase - 1 - r.Skewed(min(phrase, maxItems))
		if donor.tokens[k].depth > donor.tokens[phrase].depth {
			continue
		}
		for i := range m.subject.last() {
			if draw.wins(m.odds(i, donor, k)) {
				left, donorLeft = i, k
			}
		}
	}
	if draw.total == 0 {
		return edit{}, false
	}
	return m.graft(left, donor, donorLeft, phrase)
}

// copyOwnPhrase repeats or nests a part of the subject, which already has the right names.
func copyOwnPhrase(m *Mutator, at int) (edit, bool) {
	if at == 0 {
		return edit{}, false
	}
	return m.graftAnywhere(m.subject, at)
}

// appendExample puts the end of an example after the whole subject, where all its names are defined.
func appendExample(m *Mutator, _ int) (edit, bool) {
	r, t := m.random, m.subject
	if len(m.examples.places) == 0 {
		return edit{}, false
	}
	donor, phrase := m.examples.at(mutate.Pick(r, m.examples.places))
	k := phrase
	for k > 1 && (!m.mayBeginSentence(donor, k) || r.OneIn(earlierSentenceOdds)) {
		k--
	}
	i := t.last() - 1
	if !m.examples.has(pair(t.tokens[i].class, donor.tokens[k].class)) {
		// What an example has before such a token may be what joins sentences.
		joint, j := m.exampleOf(donor.tokens[k].class)
		if joint == nil {
			return edit{}, false
		}
		m.writeString(" ")
		m.write(joint.spelling(j - 1))
	}
	m.writeFragment(donor, k, donor.last())
	return m.between(i, t.last()), true
}

// mayBeginSentence reports whether a token is outside all groups, and an example begins with its like.
func (m *Mutator) mayBeginSentence(t *text, i int) bool {
	return t.tokens[i].depth == 0 && m.examples.has(pair(start, t.tokens[i].class))
}

// exampleOf returns a token of that class from the examples, or nil.
func (m *Mutator) exampleOf(kind class) (*text, int) {
	places := m.examples.byClass[kind]
	if len(places) == 0 {
		return nil, 0
	}
	return m.examples.at(mutate.Pick(m.random, places))
}
