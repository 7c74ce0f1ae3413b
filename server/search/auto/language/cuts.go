package language

import (
	"cmp"
	"slices"
)

// Cut is a stretch of a text, by its offsets, without which the text may still parse.
type Cut struct {
	From, To int
	// promise is higher for a longer stretch, and for ends that are more alike.
	promise int
}

// Apply appends what is left of the input to buffer.
func (c Cut) Apply(buffer, input []byte) []byte {
	return appendApart(append(buffer, input[:c.From]...), len(buffer), input[c.To:])
}

// Cuts returns the cuts of an input, the most promising first: items of lists, statements, the
// contents of groups, and all that comes before or after a statement.
func (m *Mutator) Cuts(input []byte) (cuts []Cut) {
	// Taking out a whole group's contents, a head or a tail promises as much as these likenesses do. Guesses.
	const contents, headOrTail = 2, 8
	m.split(&m.changed, input)
	t := &m.changed
	m.subject = t
	add := func(i, j, likeness int) {
		from, to := int(t.tokens[i].from), int(t.tokens[j].from)
		if to > from && to-from < len(input) {
			cuts = append(cuts, Cut{from, to, (to - from) * likeness})
		}
	}
	for i := 1; i < t.last(); i++ {
		own := &t.tokens[i]
		if own.closes() {
			continue
		}
		m.stops = t.boundaries(m.stops[:0], i, maxItems)
		if own.opens() {
			add(i+1, m.stops[len(m.stops)-1], contents)
			continue
		}
		if m.mayBeginSentence(t, i) && m.examples.has(pair(t.tokens[i-1].class, end)) {
			add(1, i, headOrTail)
			add(i, t.last(), headOrTail)
		}
		next := slices.IndexFunc(m.stops, func(j int) bool { return t.tokens[j].class == own.class })
		if next >= 0 {
			add(i, m.stops[next], m.likeness(i, t, m.stops[next]))
		}
	}
	slices.SortStableFunc(cuts, func(a, b Cut) int { return cmp.Compare(b.promise, a.promise) })
	return cuts
}

// CutsAfter returns the cuts that do not overlap one that was made, with their new offsets. That cut
// has made the text shorter by that many bytes.
func CutsAfter(made Cut, shorter int, cuts []Cut) []Cut {
	cuts = slices.DeleteFunc(cuts, func(c Cut) bool { return c.From < made.To && c.To > made.From })
	for i := range cuts {
		if cuts[i].From >= made.To {
			cuts[i].From -= shorter
			cuts[i].To -= shorter
		}
	}
	return cuts
}
