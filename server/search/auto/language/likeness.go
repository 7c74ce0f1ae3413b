package language

import "fizz/server/search/auto/mutate"

// likeness rates how well token k of a donor could stand for token i of the subject. 0 is not at all.
func (m *Mutator) likeness(i int, donor *text, k int) int {
	// The same clause counts most, and each equal neighbour doubles the chance.
	const sameScope, sameNeighbour = 4, 2
	own, other := m.subject.tokens, donor.tokens
	if own[i].class != other[k].class {
		// A whole text may also stand where its first or its last token has been seen.
		fitsAfter := other[k].class == start && m.examples.has(pair(own[i].class, other[k+1].class))
		fitsBefore := other[k].class == end && m.examples.has(pair(other[k-1].class, own[i].class))
		if own[i].depth == 0 && (fitsAfter || fitsBefore) {
			return sameNeighbour
		}
		return 0
	}
	rating := 1
	if own[i].scope == other[k].scope {
		rating *= sameScope
	}
	if i > 0 && k > 0 && own[i-1].class == other[k-1].class {
		rating *= sameNeighbour
	}
	if i+1 < len(own) && k+1 < len(other) && own[i+1].class == other[k+1].class {
		rating *= sameNeighbour
	}
	return rating
}

// odds is a weight for the lottery that favours high likeness strongly.
func (m *Mutator) odds(i int, donor *text, k int) int {
	likeness := m.likeness(i, donor, k)
	return likeness * likeness
}

// lottery draws one of several candidates, each with a chance in proportion to its weight.
type lottery struct {
	random *mutate.Random
	total  int
}

// wins reports whether this candidate replaces the winner so far.
func (l *lottery) wins(weight int) bool {
	l.total += weight
	return weight > 0 && l.random.Below(l.total) < weight
}
