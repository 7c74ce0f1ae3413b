package auto

import (
	"slices"

	"fizz/server/search/auto/hints"
	"fizz/server/target/trace"
)

const (
	longestWord = 32
	// A trace is cut off this many records after the first byte of the word.
	wordRecords = 8 * longestWord
	// Each word costs a traced run for each byte, so one input's hints spell only a few.
	spellingRecords = 8000
	maxSpellings    = 1 << 16
)

// firstByte is a comparison and a byte that matches it.
type firstByte struct {
	id trace.ID
	b  byte
}

// spelling is the longest word found to start with a first byte, if any.
type spelling struct {
	word  []byte
	tries int
}

// spell turns the edits that match one byte into edits that match the whole word, where a program
// tests a word byte by byte. Once each of those tests is covered, nothing else rewards half a word.
func (s *untypedSearch) spell(input []byte, edits []hints.Edit, limits trace.Limits) ([]hints.Edit, error) {
	left := spellingRecords
	for _, e := range edits {
		if !e.Word || len(e.With) != 1 || e.Size != 1 {
			continue
		}
		key := firstByte{e.Record.ID, e.With[0]}
		known := s.spellings[key]
		// A try fails when the byte only looked like the operand, so there are more, ever rarer.
		if e.Record.Index < left && len(s.spellings) < maxSpellings && s.random.OneIn(1<<min(known.tries, 16)) {
			left -= e.Record.Index + wordRecords
			limits := limits
			limits.Records = min(limits.Records, e.Record.Index+wordRecords)
			word, err := s.spellAt(input, e.At, key, limits)
			if err != nil {
				return nil, err
			}
			if known.tries++; len(word) > max(len(known.word), 1) {
				known.word, known.tries = word, known.tries+3
				s.LearnWord(word)
			}
			s.spellings[key] = known
		}
		if known.word != nil {
			edits = append(edits, hints.Edit{At: e.At, Size: len(known.word), With: known.word, Record: e.Record})
		}
	}
	return edits, nil
}

func (s *untypedSearch) spellAt(input []byte, at int, first firstByte, limits trace.Limits) ([]byte, error) {
	word, id := []byte{first.b}, first.id
	for more := true; more && len(word) < longestWord; {
		marker := byte(s.random.Uint64())
		for tries := 0; tries < 64 && (marker < '@' || slices.Contains(input, marker) || slices.Contains(word, marker)); tries++ {
			marker = byte(s.random.Uint64())
		}
		e := hints.Edit{At: at, Size: len(word) + 1, With: append(slices.Clip(word), marker)}
		b := trace.Batch{Inputs: [][]byte{e.Apply(nil, input)}, Limits: limits, Mode: trace.Trace, Analysis: nameSpelling}
		more = false
		err := s.engine.Run(&b, func(_ int, r *trace.Result) bool {
			var next byte
			if next, id, more = hints.Next(r.Records, id, word[len(word)-1], marker); more {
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
