package auto

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
	"unicode"

	"fizz/server/search/auto/mutate"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// A stretch that is repeated has at most longestRepeat bytes, or mostRepeatedTokens tokens.
	longestRepeat      = 64
	mostRepeatedTokens = 6
	// A record may have longestRecord bytes of data.
	longestRecord = 255
	// A stretch is tried with probeCopies copies.
	probeCopies = 6
	// One turn pumps up at most mostPumped stretches.
	mostPumped = 2
	// A pumped input may take pumpedSteps more steps than its parent, about two milliseconds.
	pumpedSteps = 1_000_000
)

// repeat is a stretch of an input that can be written many times.
type repeat struct {
	stretch
	// numbered says that the first name of each copy ends in the copy's number, so that all differ.
	numbered bool
}

// pump looks for a stretch of the input whose repetition takes any hazard further than ever, and then
// repeats it up to the longest input. That fills a buffer, a table or a stack in a few runs, where
// mutation would have to add one item at a time, and would see nothing new after the 64th.
func (s *hazardsStage) pump(_ *hazard, from *entry) error {
	input := from.Input
	if len(input) == 0 || len(input) >= s.longestMade() {
		return nil
	}
	var tried, useful []repeat
	s.mutants.reset()
	for range s.runsFor(from) {
		r := s.pickRepeat(input)
		if !s.mutants.tooLarge() && s.addRepeated(input, r, probeCopies) {
			tried = append(tried, r)
		}
	}
	err := s.measure(from, firstSteps, func(i int, r *trace.Result) bool {
		if slices.ContainsFunc(r.Approaches, func(a trace.Approach) bool { return s.tends(a.Slot) }) {
			useful = append(useful, tried[i])
		}
		return true
	})
	// The last ones have beaten the records of those before them.
	for _, r := range useful[max(len(useful)-mostPumped, 0):] {
		if err == nil {
			err = s.pumpUp(from, r)
		}
	}
	return err
}

// pumpUp doubles the copies, because a check may refuse the longest input and let a shorter one overflow.
func (s *hazardsStage) pumpUp(from *entry, r repeat) error {
	advances := true
	for copies := 2 * probeCopies; advances; copies *= 2 {
		s.mutants.reset()
		fitting := copies
		for !s.addRepeated(from.Input, r, fitting) {
			fitting -= 1 + fitting/16
		}
		advances = false
		err := s.measure(from, pumpedSteps, func(int, *trace.Result) bool {
			advances = fitting == copies
			return true
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// addRepeated adds the input with more copies of a stretch to s.mutants, unless that is too long.
func (s *hazardsStage) addRepeated(input []byte, r repeat, copies int) bool {
	start, text := len(s.mutants.buffer), input[r.from:r.to]
	name := max(slices.IndexFunc(text, isInName), 0)
	nameEnd := tokenEnd(text, name)
	made := s.mutants.buffer // which takes the input only if it fits
	made = append(made, input[:r.to]...)
	for i := range copies {
		made = append(made, text[:nameEnd]...)
		if r.numbered {
			made = strconv.AppendInt(made, int64(i), 10)
		}
		made = append(made, text[nameEnd:]...)
	}
	made = append(made, input[r.to:]...)
	if len(made)-start > s.longestMade() {
		return false
	}
	s.mutants.buffer = made
	s.mutants.end()
	return true
}

// framings are the usual ways in which a record surrounds its data. Each has the bytes that come
// before the length field, and the bytes that the length does not count.
var framings = []struct{ before, uncounted int }{
	{0, 0},  // the length counts itself, as in MP4
	{0, 4},  // a length and data
	{0, 8},  // a length, a tag and data
	{4, 8},  // a tag, a length and data, as in RIFF
	{0, 12}, // a length, a tag, data and a checksum, as in PNG
}

// guessRecord takes the first small number of four bytes from an offset on for the length of a record.
func (s *hazardsStage) guessRecord(input []byte, at int) (record stretch, found bool) {
	order := mutate.Pick(&s.random, []binary.ByteOrder{binary.BigEndian, binary.LittleEndian})
	framing := mutate.Pick(&s.random, framings)
	for at = max(at, framing.before); at+4 <= len(input); at++ {
		length := order.Uint32(input[at:])
		record = stretch{at - framing.before, at - framing.before + int(length) + framing.uncounted}
		if length > 0 && length <= longestRecord && record.to <= len(input) {
			return record, true
		}
	}
	return record, false
}

// pickRepeat returns a record, one byte, a few tokens, or all up to where a byte comes again, which is
// often one item of a list.
func (s *hazardsStage) pickRepeat(input []byte) repeat {
	from := s.random.Below(len(input))
	if record, found := s.guessRecord(input, from); found && s.random.OneIn(2) {
		return repeat{stretch: record}
	}
	to := from + 1
	switch s.random.Below(3) {
	case 0:
		return repeat{stretch: stretch{from, to}}
	case 1:
		from = tokenEnd(input, from) % len(input)
		to = from
		for range 1 + s.random.Below(mostRepeatedTokens) {
			to = tokenEnd(input, to)
		}
	default:
		to += max(bytes.IndexByte(input[to:], input[from]), 0)
	}
	return repeat{stretch{from, min(to, from+longestRepeat)}, s.random.OneIn(3)}
}

func isInName(b byte) bool {
	return b <= unicode.MaxASCII && (unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b)))
}

// tokenEnd returns where the name, the number or the one other byte at an offset ends.
func tokenEnd(text []byte, at int) int {
	end := at
	for end < len(text) && isInName(text[end]) {
		end++
	}
	return min(max(end, at+1), len(text))
}
