package mutate

import "slices"

// maxWords bounds the words of more than one byte. A new one then replaces a random old one. A guess.
const maxWords = 1024

// words are what the program was seen to look for. Single bytes have a list of their own, because
// they would crowd out the longer words.
type words struct {
	bytes, longer [][]byte
	known         map[string]bool
}

func (w *words) add(r *Random, word []byte) {
	if len(word) == 0 || w.known[string(word)] {
		return
	}
	if w.known == nil {
		w.known = map[string]bool{}
	}
	w.known[string(word)] = true
	word = slices.Clone(word)
	switch {
	case len(word) == 1:
		w.bytes = append(w.bytes, word)
	case len(w.longer) < maxWords:
		w.longer = append(w.longer, word)
	default:
		old := &w.longer[r.Below(maxWords)]
		delete(w.known, string(*old))
		*old = word
	}
}

var zero = []byte{0}

func (w *words) pick(r *Random) []byte {
	switch {
	case len(w.longer) > 0 && (len(w.bytes) == 0 || r.Coin()):
		return Pick(r, w.longer)
	case len(w.bytes) > 0:
		return Pick(r, w.bytes)
	default:
		return zero
	}
}
