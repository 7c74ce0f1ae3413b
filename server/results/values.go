package results

import (
	"iter"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"fizz/server/output"
	"fizz/server/trace"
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
	bits := trace.Value{Type: t}.Load(value)
	switch t {
	case trace.Bool:
		return strconv.FormatUint(bits&1, 10)
	case trace.Float32:
		return spellFloat(float64(math.Float32frombits(uint32(bits))), 32)
	case trace.Float64:
		return spellFloat(math.Float64frombits(bits), 64)
	}
	digits := slices.Clone(value[:t.Size()])
	slices.Reverse(digits)
	n := new(big.Int).SetBytes(digits)
	if t.Signed() && digits[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return n.String()
}

func spellFloat(f float64, bits int) string {
	return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(f, 'g', -1, bits)), "+")
}
