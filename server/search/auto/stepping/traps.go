package stepping

// A field is judged after leastTries steps from each of its two sides. A guess.
const leastTries = 200

// trapFinder looks for a trap: a field that most steps change from its first value, that some do not,
// and that then never changes again. Such is a flag that remembers an invalid input. Behind it lie
// countless states, and nearly all that a search finds would be among them.
type trapFinder struct {
	fields []field
	first  []byte
	// armed and sprung count, by field, the steps from its first value and those from any other.
	armed, sprung []tally
}

type tally struct{ steps, changes int }

func newTrapFinder(fields []field, first []byte) trapFinder {
	return trapFinder{fields: fields, first: first, armed: make([]tally, len(fields)), sprung: make([]tally, len(fields))}
}

// isSprung reports whether a field has left its first value.
func (t *trapFinder) isSprung(i int, state []byte) bool {
	return t.fields[i].load(state) != t.fields[i].load(t.first)
}

// observe counts a step that changed the state.
func (t *trapFinder) observe(state, from []byte) {
	for i := range t.fields {
		side := &t.armed[i]
		if t.isSprung(i, from) {
			side = &t.sprung[i]
		}
		side.steps++
		if t.fields[i].load(state) != t.fields[i].load(from) {
			side.changes++
		}
	}
}

// find returns the trap that is sprung most often, or -1.
func (t *trapFinder) find() int {
	found, highest := -1, 0.5
	for i, armed := range t.armed {
		isJudged := armed.steps >= leastTries && t.sprung[i].steps >= leastTries
		if !isJudged || t.sprung[i].changes > 0 || armed.changes == armed.steps {
			continue
		}
		rate := float64(armed.changes) / float64(armed.steps)
		if rate > highest {
			found, highest = i, rate
		}
	}
	return found
}
