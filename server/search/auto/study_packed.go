package auto

import (
	"slices"
	"strings"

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
)

// packedWords are what is left to try of the tables of keywords that have no gaps between them, as in
// generated lexers. Such a lexer finds a word by its hash, so no comparison spells it.
type packedWords []string

func newPackedWords(tables []string, dictionary [][]byte) packedWords {
	return slices.DeleteFunc(slices.Clone(tables), func(table string) bool {
		known := 0
		for _, word := range dictionary {
			if len(word) >= shortestPacked && strings.Contains(table, string(word)) {
				known++
			}
		}
		return known >= knownPacked
	})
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
	found, err := s.thoseThatMatter(s.packed.takePieces(), false)
	s.likelyKeywords = append(s.likelyKeywords, found...)
	if err != nil || s.packed.pending() {
		return err
	}
	found, err = s.thoseThatMatter(s.likelyKeywords, true)
	s.likelyKeywords = nil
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
