package abi

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/trace"
)

var (
	hello  = Hello{Sites: 3, Slots: 6}
	inputs = [][]byte{{9}, {1, 2, 3}}
)

// output lays out a result for inputs[1], as region.h describes: n int records and one of buffers.
func output(t testing.TB, n int) []byte {
	parts := []any{
		[]uint64{77, 0x1234},
		[]uint32{1, 5, 4, 3},
		[]uint32{uint32(n + 1), 1, 2, 1, 4, 2, 45},
		[]uint8{uint8(trace.Crash), 0, 11, 1},
		[]uint32{0, 0},
	}
	for range n {
		parts = append(parts, []int64{-2, 5}, []uint32{1, 8, 4}, []uint8{1, 0, uint8(trace.Less), uint8(trace.Signed)})
	}
	parts = append(parts,
		[]uint64{0, 2}, []uint32{2, 8, 5}, []uint8{0, 1, uint8(trace.Equal), uint8(trace.Buffers)},
		[]uint64{7, 104, 100}, []uint32{3, 4, uint32(trace.Unsigned), 0},
		[]uint32{6<<12 | uint32(trace.Int32), 7<<12 | uint32(trace.Bool)},
		uint32(5<<8|2), []byte("abad"), []byte{85, 85},
		[]uint32{0, 0, 1, 9}, uint64(0x99), []byte("l"), []uint32{3, 0, 4, 4, 2}, make([]byte, 1))
	var out []byte
	for _, part := range parts {
		var err error
		out, err = binary.Append(out, binary.LittleEndian, part)
		require.NoError(t, err)
	}
	return out
}

func TestDecode(t *testing.T) {
	t.Parallel()
	d := NewDecoder(hello)
	d.Reset(output(t, 1))
	i, r, err := d.Next(inputs)
	require.NoError(t, err)
	require.False(t, d.More())
	require.Equal(t, 1, i)
	require.Equal(t, &trace.Result{
		Ending: trace.Crash, Signal: 11, Address: 0x1234, ErrorReached: true, ErrorSite: 2, Steps: 77,
		Evidence: trace.Evidence{Stack: []trace.Frame{{Object: "l", Address: 0x99}}, Earlier: [][]byte{{}}, Loop: []uint32{2}},
		Input:    []byte{1, 2, 3, 85, 85},
		Values:   []trace.Value{{Origin: 6, Type: trace.Int32}, {Offset: 4, Origin: 7, Type: trace.Bool}},
		Records: []trace.Record{
			{ID: trace.ID{Site: 1, Context: 8}, NBytes: 4, Direction: true, Predicate: trace.Less,
				Operands: trace.Signed, Left: 1<<64 - 2, Right: 5, F: -7},
			{ID: trace.ID{Site: 2, Context: 8}, NBytes: 5, Xor: true, Operands: trace.Buffers, Right: 2, F: 63<<8 + 2},
		},
		Blob: []byte("abad"), Novel: true, NewStateAt: 4,
		Hits:       []trace.Hit{{Slot: 5, Class: 2}},
		Approaches: []trace.Approach{{Slot: 3, NBytes: 4, Distance: 7, Operands: trace.Unsigned, Left: 104, Right: 100}},
	}, r)
}

func requireInRange(t *testing.T, r *trace.Result) {
	size, end := uint32(len(r.Input)), 0
	require.True(t, r.Ending < trace.EndingCount && r.Limit < trace.LimitCount)
	require.True(t, int(r.ErrorSite) < hello.Sites && r.NewStateAt <= size)
	for _, v := range r.Values {
		require.True(t, int(v.Offset) == end && v.Type < trace.TypeCount)
		end = v.End()
	}
	require.True(t, len(r.Values) == 0 || end == len(r.Input))
	for _, rec := range r.Records {
		require.True(t, int(rec.Site) < hello.Sites && rec.NBytes <= size && !math.IsNaN(rec.F))
		require.True(t, rec.Predicate < trace.PredicateCount && rec.Operands < trace.OperandsCount)
		require.True(t, rec.Operands < trace.WideSigned || rec.Left+2*rec.Right <= uint64(len(r.Blob)))
	}
	for _, hit := range r.Hits {
		require.True(t, int(hit.Slot) < hello.Slots && bits.OnesCount8(hit.Class) == 1)
	}
	for _, a := range r.Approaches {
		require.True(t, int(a.Slot) < hello.Slots && a.NBytes <= size && a.Operands < trace.OperandsCount)
		require.True(t, a.Operands < trace.WideSigned || a.Left+2*a.Right <= uint64(len(r.Blob)))
	}
}

func TestDamagedOutputIsRefusedOrInRange(t *testing.T) {
	t.Parallel()
	random, valid, d := rand.New(rand.NewPCG(1, 2)), slices.Repeat(output(t, 2), 2), NewDecoder(hello)
	accepted, refused := 0, 0
	for round := range 50_000 {
		damaged := slices.Clone(valid)
		changes := 1 + random.IntN(4)
		if round%10 == 0 {
			changes = 4 * len(damaged) // nothing valid is left
		}
		for range changes {
			damaged[random.IntN(len(damaged))] = byte(random.Uint32() >> (24 + random.IntN(9)))
		}
		if round%7 == 0 {
			damaged = damaged[:random.IntN(len(damaged))]
		}
		for d.Reset(damaged); d.More(); accepted++ {
			i, r, err := d.Next(inputs)
			if err != nil {
				require.ErrorIs(t, err, ErrCorrupt)
				refused++
				break
			}
			require.Less(t, i, len(inputs))
			requireInRange(t, r)
		}
	}
	require.Greater(t, min(accepted, refused), 10_000)
}

func FuzzDecoder(f *testing.F) {
	f.Add(output(f, 0), false)
	f.Add(slices.Repeat(output(f, 2), 2), true)
	f.Fuzz(func(t *testing.T, out []byte, untyped bool) {
		d := NewDecoder(hello)
		d.Untyped = untyped
		for d.Reset(out); d.More(); {
			i, r, err := d.Next(inputs)
			if err != nil {
				require.ErrorIs(t, err, ErrCorrupt)
				return
			}
			require.Less(t, i, len(inputs))
			requireInRange(t, r)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	out, d := output(b, 100), NewDecoder(hello)
	b.SetBytes(int64(len(out)))
	for b.Loop() {
		d.Reset(out)
		if _, _, err := d.Next(inputs); err != nil {
			b.Fatal(err)
		}
	}
}
