package language

import (
	"bytes"
	"slices"

	"fizz/server/search/auto/mutate"
)

// All of these are guesses.
const (
	// maxKnownWords bounds the words that are remembered as keywords or names.
	maxKnownWords = 1 << 16
	// longestKeyword bounds a keyword, in bytes.
	longestKeyword = 32
	// A sibling of a word is up to maxSiblingDistance places away among the program's strings.
	maxSiblingDistance = 128
)

// Lexicon holds the words of a language. A keyword is a word that the program knows. Any other is a
// name, which means only what the input makes it mean.
type Lexicon struct {
	// classes has the words that are known to be one or the other, by their hash.
	classes  map[uint64]class
	keywords [][]byte
	// phrases are the user's words that are not one word, such as operators.
	phrases [][]byte
	// strings are the program's, in its order. places has their indices by hash.
	strings [][]byte
	places  map[uint64]int
	// identifiers are those strings that are one word.
	identifiers [][]byte
	// openBrackets is memory for split.
	openBrackets []int
}

// NewLexicon takes the user's words for keywords. The program's strings may be keywords too.
func NewLexicon(dictionary [][]byte, strings []string) *Lexicon {
	l := &Lexicon{classes: map[uint64]class{}, places: map[uint64]int{}}
	for _, word := range dictionary {
		if trimmed := bytes.TrimSpace(word); isOneWord(trimmed) {
			l.Classify(trimmed, true)
		} else {
			l.phrases = append(l.phrases, word)
		}
	}
	for i, each := range strings {
		word := []byte(each)
		l.strings = append(l.strings, word)
		l.places[hashWord(word)] = i
		if isOneWord(word) {
			l.identifiers = append(l.identifiers, word)
		}
	}
	return l
}

func isOneWord(word []byte) bool {
	return len(word) > 0 && isLetter(word[0]) && !slices.ContainsFunc(word, func(b byte) bool { return !inWord(b) })
}

// hashWord is FNV-1a without regard to case.
func hashWord(word []byte) uint64 {
	hash := uint64(14695981039346656037)
	for _, b := range word {
		hash = (hash ^ uint64(b|' ')) * 1099511628211
	}
	return hash
}

func (l *Lexicon) classOf(word []byte) class { return max(l.classes[hashWord(word)], name) }

// IsKeyword reports whether the word is known to be one.
func (l *Lexicon) IsKeyword(word []byte) bool { return l.classOf(word) != name }

// Classify notes whether a word is a keyword. One that has been stays one.
func (l *Lexicon) Classify(word []byte, keyword bool) {
	if l.IsKeyword(word) || len(l.classes) >= maxKnownWords {
		return
	}
	kind := name
	if keyword {
		kind = firstKeyword + class(len(l.keywords))
		l.keywords = append(l.keywords, slices.Clone(word))
	}
	l.classes[hashWord(word)] = kind
}

// Unclassified returns each word of an input that Classify has not heard of.
func (l *Lexicon) Unclassified(input []byte) (words [][]byte) {
	var t text
	l.split(&t, input)
	seen := map[uint64]bool{}
	for i, each := range t.tokens {
		word := t.spelling(i)
		if each.class != name || len(word) > longestKeyword || len(l.classes) >= maxKnownWords {
			continue
		}
		if hash := hashWord(word); l.classes[hash] == 0 && !seen[hash] {
			seen[hash] = true
			words = append(words, word)
		}
	}
	return words
}

// Misspell changes a word wherever the input has it, in any case. A name then still means the same.
func (l *Lexicon) Misspell(input, word []byte) {
	var t text
	l.split(&t, input)
	for i, each := range t.tokens {
		if spelt := t.spelling(i); each.class == name && bytes.EqualFold(spelt, word) {
			Misspell(spelt)
		}
	}
}

// Misspell puts a letter that is rare in keywords into the middle of a word, and keeps the case.
func Misspell(word []byte) {
	middle := &word[len(word)/2]
	rare := byte('q')
	if *middle|' ' == rare {
		rare = 'j'
	}
	if *middle-'A' < 26 {
		rare -= 'a' - 'A'
	}
	*middle = rare
}

// sibling returns a string that the program has near the word, likely in the same table, or nil.
func (l *Lexicon) sibling(r *mutate.Random, word []byte) []byte {
	place, found := l.places[hashWord(word)]
	if !found {
		return nil
	}
	distance := 1 + r.Skewed(maxSiblingDistance)
	if r.Coin() {
		distance = -distance
	}
	return l.strings[min(max(place+distance, 0), len(l.strings)-1)]
}
