package remote

import (
	"bytes"
	"encoding/gob"
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/target/executor/executortest"
	"fizz/server/target/trace"
)

// quick.Value fills every field, and fails on one that gob would skip.
func TestEveryFieldCrossesTheWire(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for _, kind := range []reflect.Type{reflect.TypeFor[order](), reflect.TypeFor[report]()} {
		for range 20 {
			sent, ok := quick.Value(kind, random)
			require.True(t, ok)
			var first, second bytes.Buffer
			got := reflect.New(kind)
			require.NoError(t, gob.NewEncoder(&first).EncodeValue(sent))
			require.NoError(t, gob.NewDecoder(bytes.NewReader(first.Bytes())).DecodeValue(got))
			require.NoError(t, gob.NewEncoder(&second).EncodeValue(got))
			require.Equal(t, first.Bytes(), second.Bytes())
		}
	}
}

func TestWhatArrivesIsChecked(t *testing.T) {
	target := executortest.Load(t, buildtest.Source(t, executortest.Prelude+`int main(void) { if (INT == 7) return 1; }`, false))
	sites := uint32(len(target.Program.Sites))
	require.True(t, soundBatch(executortest.Batch(nil), target))
	for name, damage := range map[string]func(*trace.Batch){
		"mode":    func(b *trace.Batch) { b.Mode = trace.Screen + 1 },
		"padding": func(b *trace.Batch) { b.Padding = trace.PaddingCount },
		"site":    func(b *trace.Batch) { b.Mode, b.Site = trace.Focus, sites },
		"limit":   func(b *trace.Batch) { b.Limits.Bytes = -1 },
		"guide":   func(b *trace.Batch) { b.Guide = &trace.Guide{} },
		"earlier": func(b *trace.Batch) { b.Earlier = [][]byte{nil} },
		"mutator": func(b *trace.Batch) { b.Custom = true },
	} {
		b := executortest.Batch(nil)
		damage(b)
		require.False(t, soundBatch(b, target), name)
	}

	for _, data := range [][]byte{[]byte("\x05noise"), pack(make([]byte, maxPiece+1))} {
		_, err := unpack(data)
		require.ErrorIs(t, err, errDamaged)
	}
	require.Equal(t, `"\x1b[2J"`, printable("\x1b[2J"))
}
