package language

import (
	"slices"
	"unsafe"
)

// place is a token of an example.
type place struct{ example, token int32 }

// examples holds texts that the program has accepted, as far as each shows a new sequence of tokens.
type examples struct {
	texts []*text
	// places are the tokens that stood between their two neighbours for the first time. So a phrase
	// that a thousand inputs have inherited is no likelier to be drawn than one that was found once.
	places  []place
	byClass map[class][]place
	// seen has hashes of those triples, of pairs of neighbours, and of the uses of names.
	seen  map[uint64]struct{}
	bytes int64
}

// The kinds of key in seen.
const (
	tripleKey = iota + 1
	pairKey
	useKey
)

func key(kind uint64, parts ...uint64) uint64 {
	for _, part := range parts {
		kind = (kind ^ kind>>29 ^ part) * 0x9e3779b97f4a7c15
	}
	return kind
}

func tripleAt(t *text, i int) uint64 {
	return key(tripleKey, uint64(t.tokens[i-1].class), uint64(t.tokens[i].class), uint64(t.tokens[i+1].class))
}

func pair(left, right class) uint64 { return key(pairKey, uint64(left), uint64(right)) }

// use is a name after a class of token, which tells what the name stands for.
func use(left class, word []byte) uint64 { return key(useKey, uint64(left), hashWord(word)) }

func (e *examples) has(key uint64) bool {
	_, found := e.seen[key]
	return found
}

// lastNews returns the last token that no example has between the same neighbours, or 0.
func (e *examples) lastNews(t *text) int {
	i := t.last() - 1
	for i > 0 && e.has(tripleAt(t, i)) {
		i--
	}
	return i
}

func (e *examples) add(t *text) {
	// What one more element takes in a map or in the two lists, roughly.
	const entryBytes = 32
	if e.seen == nil {
		e.seen, e.byClass = map[uint64]struct{}{}, map[class][]place{}
	}
	before := len(e.seen) + len(e.places)
	number := int32(len(e.texts))
	e.texts = append(e.texts, &text{slices.Clone(t.bytes), slices.Clone(t.tokens)})
	for i := 1; i < t.last(); i++ {
		left, own := t.tokens[i-1].class, t.tokens[i].class
		if triple := tripleAt(t, i); !e.has(triple) {
			e.seen[triple] = struct{}{}
			e.places = append(e.places, place{number, int32(i)})
			e.byClass[own] = append(e.byClass[own], place{number, int32(i)})
		}
		e.seen[pair(left, own)] = struct{}{}
		if own == name {
			e.seen[use(left, t.spelling(i))] = struct{}{}
		}
	}
	e.seen[pair(t.tokens[t.last()-1].class, end)] = struct{}{}
	added := len(e.seen) + len(e.places) - before
	e.bytes += int64(len(t.bytes) + len(t.tokens)*int(unsafe.Sizeof(token{})) + added*entryBytes)
}

func (e *examples) at(p place) (*text, int) { return e.texts[p.example], int(p.token) }
