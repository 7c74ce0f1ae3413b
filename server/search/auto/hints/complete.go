package hints

import "fizz/server/target/trace"

// The test of a word's next byte follows that of the one before within this many records.
const window = 12

// Next looks at a run in which the comparison id has matched a word's last byte, and returns the
// byte that the program wants where the input has marker. It fails if several would do, as at the
// end of a word.
func Next(records []trace.Record, id trace.ID, last, marker byte) (next byte, by trace.ID, ok bool) {
	for i := range records {
		if rec := &records[i]; rec.ID != id || rec.Left != rec.Right || byte(rec.Left) != last {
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
