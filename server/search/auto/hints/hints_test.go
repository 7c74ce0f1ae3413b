package hints

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/trace"
)

func edited(input string, rec trace.Record, blob string) (results []string) {
	f := Finder{Longest: 64}
	for _, e := range f.Edits(&trace.Result{Input: []byte(input), Records: []trace.Record{rec}, Blob: []byte(blob)}) {
		results = append(results, string(e.Apply(nil, []byte(input))))
	}
	return results
}

func TestEdits(t *testing.T) {
	equal := func(left, right uint64) trace.Record {
		return trace.Record{Operands: trace.Signed, Left: left, Right: right}
	}
	for name, c := range map[string]struct {
		input, want, blob string
		record            trace.Record
	}{
		"a byte":         {"abc", "aXc", "", equal('b', 'X')},
		"a signed byte":  {"a\xfec", "aXc", "", equal(^uint64(1), 'X')},
		"little-endian":  {".\x01\x02\x03\x04", ".\xdd\xcc\xbb\x0a", "", equal(0x04030201, 0x0abbccdd)},
		"big-endian":     {".\x01\x02", ".\xaa\xbb", "", equal(0xaabb, 0x0102)},
		"with an offset": {".\x41\x12", ".\x05\x02", "", equal(0x4110, 0x0500)},
		"a numeral":      {"n=417;", "n=90000;", "", equal(417, 90000)},
		"the length":     {"abcde", "abcde\x00\x00", "", trace.Record{Operands: trace.Unsigned, Predicate: trace.Less, Direction: true, Left: 5, Right: 7}},
		"a string":       {"x=ab;", "x=key;", "ab\x00key", trace.Record{Operands: trace.Buffers, Right: 3}},
		"below a negative float": {"\x01\x02\x03\x04", "\x01\x00\x80\xbf", "", trace.Record{
			Operands: trace.Single, Predicate: trace.Less, Left: 0x04030201, Right: uint64(math.Float32bits(-1)),
		}},
		"below zero": {"12345678", "\x01\x00\x00\x00\x00\x00\x00\x80", "", trace.Record{
			Operands: trace.Double, Predicate: trace.Less, Left: 0x3837363534333231,
		}},
		"a length field that must fit": {"\x00\x00\x70\x09rest", "\x00\x00\x00\x04rest", "", trace.Record{
			Operands: trace.Unsigned, Predicate: trace.LessOrEqual, Left: 0x5500_0000_0004 + 0x7009, Right: 0x5500_0000_0008,
		}},
	} {
		require.Contains(t, edited(c.input, c.record, c.blob), c.want, name)
	}
}

func TestEditsStayWithinTheInput(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	f := Finder{Longest: 64}
	count := 0
	for range 2000 {
		result := trace.Result{Input: make([]byte, r.IntN(12)), Blob: []byte{0, 1, 2, 0, 1, 0}}
		for i := range result.Input {
			result.Input[i] = byte(r.IntN(3))
		}
		for site := range uint32(8) {
			number := func() uint64 { return r.Uint64() & 0x0101010101010101 >> r.IntN(64) }
			rec := trace.Record{
				ID: trace.ID{Site: site}, Operands: trace.Operands(r.IntN(int(trace.OperandsCount))), Direction: r.IntN(2) == 0,
				Predicate: trace.Predicate(r.IntN(int(trace.PredicateCount))), Left: number(), Right: -number() * uint64(r.IntN(2)),
			}
			if rec.Operands >= trace.WideSigned {
				rec.Left, rec.Right = 0, uint64(r.IntN(4))
			}
			result.Records = append(result.Records, rec)
		}
		for _, e := range f.Edits(&result) {
			require.LessOrEqual(t, e.At, len(result.Input))
			require.LessOrEqual(t, len(e.Apply(nil, result.Input)), f.Longest)
			count++
		}
	}
	require.Greater(t, count, 2000)
}

func TestLongEditsTakeNoMemoryOfTheirOwn(t *testing.T) {
	f, result := Finder{Longest: 1 << 16}, trace.Result{Input: []byte("ab")}
	for site := range uint32(100) {
		result.Records = append(result.Records, trace.Record{
			ID: trace.ID{Site: site}, Operands: trace.Unsigned, Left: 2, Right: 60_000 + uint64(site),
		})
	}
	require.Len(t, f.Edits(&result), len(result.Records))
	require.Empty(t, f.text)
}
