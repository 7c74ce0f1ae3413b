package hints

import "fizz/server/target/trace"

// A word's next byte is tested within `window` records of the byte before it. A guess.
const window = 12

// Next finds the next byte of a word. In the traced run, the comparison id has matched the word's last
// known byte, and the input has marker after that byte. Next returns the byte that the program compares
// the marker with, and the comparison that does so. It fails if there are several such bytes, as there
// are at the end of a word.
func Next(records []trace.Record, id trace.ID, last, marker byte) (next byte, by trace.ID, ok bool) {
	for i := range records {
		match := &records[i]
		if match.ID != id || match.Left != match.Right || byte(match.Left) != last {
			continue
		}
		for _, rec := range records[i+1 : min(i+1+window, len(records))] {
			own, other := rec.Left, rec.Right
			if byte(own) != marker {
				own, other = other, own
			}
			if rec.Operands == trace.NoOperands || rec.Operands > trace.Unsigned || byte(own) != marker || !trace.Fits(own, 8) {
				continue
			}
			if !rec.Predicate.Equality() || !trace.Fits(other, 8) || ok && byte(other) != next {
				return 0, id, false
			}
			next, by, ok = byte(other), rec.ID, true
		}
		if ok {
			break
		}
	}
	return next, by, ok
}
