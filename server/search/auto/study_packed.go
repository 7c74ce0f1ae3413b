package auto

import (
	"strings"
	"unicode"

	"fizz/server/search/auto/language"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// A packed keyword has from shortestPacked to longestPacked letters. Mutation finds shorter ones.
	shortestPacked = 3
	longestPacked  = 18
	// packedOffsets is the number of offsets that one step tries.
	packedOffsets = 4
	// A table that holds knownPacked words of the user's dictionary is taken to be known.
	knownPacked = 16
	// The runs of a keyword and of its misspelling differ in at least keywordHits hits.
	keywordHits = 3
	// If more than one piece in keywordShare seems to be a keyword, the program reacts to any letter, and
	// none is taken.
	keywordShare = 8
	// In a table of keywords, at most one byte in digitShare is a digit. That leaves out alphabets and test data.
	digitShare = 8
	// The tables that are tried have at most maxPackedBytes together. Each byte takes 32 runs, during which no
	// text is mutated by its tokens.
	maxPackedBytes = 4096
)

// packedWords are long strings of the program that may be keywords without gaps, as generated lexers
// have them. Such a lexer finds a word by its hash, so no comparison spells it. What has been tried is cut off.
type packedWords []string

func newPackedWords(tables []string, dictionary [][]byte) (p packedWords) {
	room := maxPackedBytes
	for _, table := range tables {
		if len(table) <= room && !hasManyDigits(table) && !isKnown(table, dictionary) {
			p = append(p, table)
			room -= len(table)
		}
	}
	return p
}

func hasManyDigits(table string) bool {
	digits := 0
	for _, letter := range table {
		if unicode.IsDigit(letter) {
			digits++
		}
	}
	return digitShare*digits > len(table)
}

// isKnown reports whether the user's dictionary already has the words of a table.
func isKnown(table string, dictionary [][]byte) bool {
	known := 0
	for _, word := range dictionary {
		if len(word) >= shortestPacked && strings.Contains(table, string(word)) {
			known++
		}
	}
	return known >= knownPacked
}

func (p packedWords) pending() bool { return len(p) > 0 }

// takePieces returns all the pieces at the next few offsets.
func (p *packedWords) takePieces() (pieces []string) {
	table := (*p)[0]
	for at := range min(packedOffsets, len(table)) {
		for end := at + shortestPacked; end <= min(at+longestPacked, len(table)); end++ {
			pieces = append(pieces, table[at:end])
		}
	}
	(*p)[0] = table[min(packedOffsets, len(table)):]
	if len((*p)[0]) < shortestPacked {
		*p = (*p)[1:]
	}
	return pieces
}

// tryPackedWords tries the next pieces. After the last, it takes for keywords those that also stand out
// in a new process, since a run may depend on earlier ones.
func (s *study) tryPackedWords() error {
	pieces := s.packed.takePieces()
	s.piecesTried += len(pieces)
	found, err := s.thoseThatMatter(pieces, false)
	s.likelyKeywords = append(s.likelyKeywords, found...)
	if err != nil || s.packed.pending() {
		return err
	}
	found, err = s.thoseThatMatter(s.likelyKeywords, true)
	s.likelyKeywords = nil
	if keywordShare*len(found) > s.piecesTried {
		return err
	}
	for _, piece := range found {
		s.textMutator.Classify([]byte(piece), true)
	}
	return err
}

// thoseThatMatter runs each word alone, after its misspelling. It returns those for which that makes a difference.
func (s *study) thoseThatMatter(words []string, newProcess bool) (found []string, err error) {
	s.mutants.reset()
	for _, word := range words {
		language.Misspell(s.mutants.add([]byte(word), []byte(aloneTail))[:len(word)])
		s.mutants.add([]byte(word), []byte(aloneTail))
	}
	var misspelt []trace.Hit
	err = s.runAll(trace.Batch{Analysis: nameKeywords, NewProcess: newProcess}, firstSteps, func(i int, r *trace.Result) {
		if i%2 == 0 {
			misspelt = append(misspelt[:0], r.Hits...)
		} else if countMissing(r.Hits, misspelt, sameCount) >= keywordHits {
			found = append(found, words[i/2])
		}
	})
	return found, err
}
