package auto

import (
	"slices"

	"fizz/server/search/auto/hints"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// longestWord bounds a word, in bytes.
	longestWord = 32
	// A trace ends wordRecords after the word's first byte is tested, which allows 8 for each byte.
	wordRecords = 8 * longestWord
	// spellingRecords bounds the words spelled from one trace, since each byte costs a traced run.
	spellingRecords = 8000
	// spellingCost bounds them too, for an input whose time goes into other things than records.
	spellingCost = 50_000_000
	// maxSpellings bounds the first bytes that are remembered.
	maxSpellings = 1 << 16
	// Each try at a first byte halves the chance of another, up to maxHalvings times. A try that finds
	// a longer word halves it successHalvings times more.
	maxHalvings     = 16
	successHalvings = 3
	// A marker is drawn up to markerDraws times, until it is not in the input and is at least
	// leastMarker. Programs often treat the digits, spaces and punctuation below that specially.
	markerDraws = 64
	leastMarker = '@'
)

// firstByte is a comparison and a byte that matches it.
type firstByte struct {
	id trace.ID
	b  byte
}

// spelling is the longest word found to start with a first byte, if any.
type spelling struct {
	word []byte
	// halvings is how often the chance of another try has been halved.
	halvings int
}

// spell serves a program that tests a word byte by byte. To each edit that matches the first byte, it
// adds an edit that writes the whole word. Once each of the tests is covered, an input with half of the
// word is not novel, so the search would not get there step by step.
func (s *hintsStage) spell(input []byte, edits []hints.Edit, limits trace.Limits) ([]hints.Edit, error) {
	left, deadline := spellingRecords, s.cost()+spellingCost
	for _, e := range edits {
		if !e.Word || len(e.With) != 1 || e.Size != 1 {
			continue
		}
		key := firstByte{e.Record.ID, e.With[0]}
		known := s.spellings[key]
		// A try fails when the byte only looked like the operand. So it is repeated, ever more rarely.
		affordable := e.Record.Index < left && s.cost() < deadline
		if affordable && len(s.spellings) < maxSpellings && s.random.OneIn(1<<min(known.halvings, maxHalvings)) {
			left -= e.Record.Index + wordRecords
			limits := limits
			limits.Records = min(limits.Records, e.Record.Index+wordRecords)
			word, err := s.spellAt(input, e.At, key, limits)
			if err != nil {
				return nil, err
			}
			known.halvings++
			if len(word) > max(len(known.word), 1) {
				known.word = word
				known.halvings += successHalvings
				s.byteMutator.LearnWord(word)
			}
			s.spellings[key] = known
		}
		if known.word != nil {
			edits = append(edits, hints.Edit{At: e.At, Size: len(known.word), With: known.word, Record: e.Record})
		}
	}
	return edits, nil
}

// spellAt finds a word one byte at a time. It writes the known bytes and a marker at an offset, and
// reads from the trace what the program compares the marker with.
func (s *hintsStage) spellAt(input []byte, at int, first firstByte, limits trace.Limits) ([]byte, error) {
	word, id := []byte{first.b}, first.id
	for more := true; more && len(word) < longestWord; {
		marker := s.pickMarker(input, word)
		e := hints.Edit{At: at, Size: len(word) + 1, With: append(slices.Clip(word), marker)}
		b := trace.Batch{Inputs: [][]byte{e.Apply(nil, input)}, Limits: limits, Mode: trace.Trace, Analysis: nameSpelling}
		more = false
		err := s.engine.Run(&b, func(_ int, r *trace.Result) bool {
			var next byte
			next, id, more = hints.Next(r.Records, id, word[len(word)-1], marker)
			if more {
				word = append(word, next)
			}
			return true
		})
		if err != nil {
			return nil, err
		}
	}
	return word, nil
}

// pickMarker returns a byte that is easy to recognise in a trace.
func (s *hintsStage) pickMarker(input, word []byte) byte {
	marker := byte(s.random.Uint64())
	for range markerDraws {
		if marker >= leastMarker && !slices.Contains(input, marker) && !slices.Contains(word, marker) {
			break
		}
		marker = byte(s.random.Uint64())
	}
	return marker
}
