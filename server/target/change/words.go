package change

import (
	"slices"
	"strconv"
	"strings"

	"fizz/server/target/csource"
	"fizz/server/target/program"
)

// Both are guesses: more words would crowd out the user's, and a longer string is a message.
const (
	maxWords    = 64
	longestWord = 32
)

// vocabulary collects the strings that an input may need to come to the change.
type vocabulary struct {
	names *Names
	// The words of the added lines and of what guards them, of the rows in tables that name a changed function, and of the
	// rest of those functions. When there are too many, they count in that order.
	added, rows, around []string
}

func (v *vocabulary) add(m *match, changed []*program.Function) {
	text := newStatements(m.text)
	for _, line := range m.added {
		v.added = text.appendWords(v.added, line, false)
		if m.outline != nil && len(v.added) < maxWords && len(m.code[line]) > 0 {
			place, _ := m.outline.Place(line, 1)
			v.added = append(v.added, v.names.in(place.Guards)...)
		}
	}
	names := map[string]bool{}
	for _, f := range changed {
		names[f.Name] = true
		v.added = append(v.added, v.names.in(f.Name)...)
		for line := f.First; line <= min(f.Last, text.Lines()); line++ {
			v.around = text.appendWords(v.around, line, false)
		}
	}
	// A name that is not called is a pointer, as in {"round", math_round} or FUNCTION(round, roundFunc).
	for i, t := range text.tokens[:max(len(text.tokens)-1, 0)] {
		if t.Kind == csource.Name && names[text.word(t)] && text.word(text.tokens[i+1]) != "(" {
			v.rows = text.appendWords(v.rows, text.LineAt(t.Start), true)
		}
	}
}

// appendWords adds the strings of a line. withNames adds each first argument too, which a macro may quote.
func (s statements) appendWords(words []string, line int, withNames bool) []string {
	first, end := s.on(line)
	for i := first; i < end; i++ {
		word := s.word(s.tokens[i])
		switch kind := s.tokens[i].Kind; {
		case kind == csource.Literal:
			word, _ = strconv.Unquote(word) // Go has nearly all of C's escapes
		case kind != csource.Name || !withNames || i == first || s.word(s.tokens[i-1]) != "(":
			continue
		}
		isMessage := len(word) > longestWord || strings.Count(word, " ") > 1 || len(word) > 1 && strings.Contains(word, "%")
		if word != "" && !isMessage {
			words = append(words, word)
		}
	}
	return words
}

func (v *vocabulary) list() [][]byte { return distinct(slices.Concat(v.added, v.rows, v.around)) }

// distinct returns the first maxWords different words.
func distinct(list []string) (words [][]byte) {
	listed := map[string]bool{}
	for _, word := range list {
		if !listed[word] && len(words) < maxWords {
			listed[word], words = true, append(words, []byte(word))
		}
	}
	return words
}
