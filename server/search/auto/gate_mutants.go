package auto

import (
	"slices"
	"unicode"

	"fizz/server/search/auto/language"
	"fizz/server/search/auto/mutate"
)

// Both are guesses.
const (
	// One mutant in wordOdds gets a word of the change or of the gate.
	wordOdds = 6
	// One text in bytewiseOdds is mutated by its bytes, and the others by their tokens.
	bytewiseOdds = 3
)

// gateBreeder makes the mutants of one batch for a gate.
type gateBreeder struct {
	*shared
	gate *gate
	// parent is that of the last mutant, and byTokens says how it is mutated.
	parent   *mutate.Seed
	byTokens bool
}

func (s *gateBreeder) appendChild(buffer []byte, parent, donor *mutate.Seed) []byte {
	if !s.mayMutate() {
		return append(buffer, parent.Input...) // the harness's mutator changes it
	}
	if parent != s.parent {
		s.takeUp(parent)
	}
	words := s.options.Aim.Words
	if len(words) == 0 || len(s.gate.words) > 0 && s.random.Coin() {
		words = s.gate.words
	}
	switch {
	case s.untyped() && len(words) > 0 && s.random.OneIn(wordOdds):
		return s.appendWithWord(buffer, parent.Input, mutate.Pick(&s.random, words))
	case s.byTokens:
		s.ownCost += tokenMutantCost
		buffer, _ = s.textMutator.Append(buffer, 0)
		return buffer
	default:
		return s.appendMutant(buffer, parent, donor)
	}
}

func (s *gateBreeder) takeUp(parent *mutate.Seed) {
	s.parent = parent
	s.byTokens = mutatesTexts(s.shared) && !s.random.OneIn(bytewiseOdds) && language.IsText(parent.Input)
	if s.byTokens {
		s.textMutator.SetParent(parent.Input)
		s.ownCost += uint64(len(parent.Input))
	}
}

// appendWithWord inserts a word into an input, or writes it over as many bytes, or puts it before a
// name or in its place.
func (s *gateBreeder) appendWithWord(buffer, input, word []byte) []byte {
	const insert, overwrite, beforeName, ways = 0, 1, 2, 5
	inName := func(i int) bool { return i >= 0 && i < len(input) && unicode.IsLetter(rune(input[i])) }
	start := s.random.Below(len(input) + 1)
	end := start
	switch way := s.random.Below(ways); way {
	case insert:
	case overwrite:
		end = min(start+len(word), len(input))
	default:
		for inName(start - 1) {
			start--
		}
		if way == beforeName {
			word, end = append(slices.Clip(word), ' '), start
			break
		}
		for inName(end) {
			end++
		}
	}
	return append(append(append(buffer, input[:start]...), word...), input[end:]...)
}
