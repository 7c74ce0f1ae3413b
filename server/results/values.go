package results

import (
	"iter"
	"math"
	"strconv"
	"strings"

	"fizz/server/results/output"
	"fizz/server/results/suite"
	"fizz/server/target/trace"
)

// Values yields the type and the spelling of each typed value of an input.
func Values(in *output.LedgerInput) iter.Seq2[trace.Type, string] {
	return func(yield func(trace.Type, string) bool) {
		rest := in.Bytes
		for _, b := range in.Types {
			t := trace.Type(b)
			if !yield(t, Spell(t, rest[:t.Size()])) {
				return
			}
			rest = rest[t.Size():]
		}
	}
}

// Spell writes a value in decimal, a float with the fewest digits that give it back.
func Spell(t trace.Type, value []byte) string {
	v := trace.Value{Type: t}
	switch t {
	case trace.Float32:
		return spellFloat(float64(math.Float32frombits(uint32(v.Load(value)))), 32)
	case trace.Float64:
		return spellFloat(math.Float64frombits(v.Load(value)), 64)
	default:
		return suite.Spell(value, v)
	}
}

func spellFloat(f float64, bits int) string {
	return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(f, 'g', -1, bits)), "+")
}
