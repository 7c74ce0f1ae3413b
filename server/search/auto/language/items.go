package language

// All of these are guesses.
const (
	// A stretch is repeated up to maxRepeats times, once in manyRepeatsOdds. That meets limits on
	// lists and on nesting.
	maxRepeats      = 512
	manyRepeatsOdds = 16
	// The repeats add at most maxRepeated bytes.
	maxRepeated = 4096
)

// likeStretch returns a later token at the same depth that is like the one at `at`, or 0. What lies
// between them, with one of the two, is often an item of a list or a statement.
func (m *Mutator) likeStretch(at int) int {
	draw, chosen := lottery{random: m.random}, 0
	m.stops = m.subject.boundaries(m.stops[:0], at, maxItems)
	for distance, j := range m.stops {
		if !m.subject.tokens[j].opens() && draw.wins(m.odds(j, m.subject, at)*maxItems/(1+distance)) {
			chosen = j
		}
	}
	return chosen
}

func deleteItem(m *Mutator, at int) (edit, bool) {
	j := m.likeStretch(at)
	return edit{m.subject.tokens[at].from, m.subject.tokens[j].from}, j > at
}

func repeatItem(m *Mutator, at int) (edit, bool) {
	j := m.likeStretch(at)
	if j <= at {
		return edit{}, false
	}
	from := m.subject.tokens[at].from
	item := m.subject.bytes[from:m.subject.tokens[j].from]
	for n := m.repeats(len(item)); n > 0; n-- {
		m.write(item)
	}
	return edit{from, from}, true
}

// repeats draws how often to add something of that size.
func (m *Mutator) repeats(size int) int {
	if !m.random.OneIn(manyRepeatsOdds) {
		return 1
	}
	return 1 + m.random.Skewed(min(maxRepeats, 1+maxRepeated/(1+size)))
}

// nestGroup puts a group, with a little of what precedes it, around its own contents.
func nestGroup(m *Mutator, at int) (edit, bool) {
	const maxBefore = 2
	t := m.subject
	open := m.next(at, (*token).opens)
	if open == 0 {
		return edit{}, false
	}
	m.stops = t.boundaries(m.stops[:0], open, len(t.tokens))
	closer := m.stops[len(m.stops)-1]
	head := t.bytes[t.tokens[max(open-m.random.Below(maxBefore+1), 1)].from:t.tokens[open].to]
	n, e := m.repeats(len(head)), m.between(open, closer)
	for range n {
		m.write(head)
	}
	m.write(t.bytes[e.from:e.to])
	for range n {
		m.write(t.spelling(closer))
	}
	return e, true
}
