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
	"fizz/server/executor/executortest"
	"fizz/server/trace"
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
	sites, slots := uint32(len(target.Program.Sites)), uint32(target.Program.Slots())
	sound := func() *trace.Result {
		return &trace.Result{
			Input: make([]byte, 4), Values: []trace.Value{{Type: trace.Int32}}, Hits: []trace.Hit{{Class: 1}},
			Records:    []trace.Record{{NBytes: 4, Operands: trace.Signed, Left: 9, Right: 7, F: -1}},
			Approaches: []trace.Approach{{}},
		}
	}
	r := sound()
	require.True(t, soundResult(r, target.Program))
	require.InDelta(t, 2, r.Records[0].F, 0)
	for name, damage := range map[string]func(*trace.Result){
		"ending":         func(r *trace.Result) { r.Ending = trace.EndingCount },
		"limit":          func(r *trace.Result) { r.Limit = trace.LimitCount },
		"signal":         func(r *trace.Result) { r.Signal = maxSignal + 1 },
		"error site":     func(r *trace.Result) { r.ErrorReached, r.ErrorSite = true, sites },
		"state":          func(r *trace.Result) { r.NewStateAt = 5 },
		"value's type":   func(r *trace.Result) { r.Values[0].Type = trace.TypeCount },
		"value's offset": func(r *trace.Result) { r.Values[0].Offset = 1 },
		"untiled input":  func(r *trace.Result) { r.Values = nil },
		"site":           func(r *trace.Result) { r.Records[0].Site = sites },
		"bytes read":     func(r *trace.Result) { r.Records[0].NBytes = 5 },
		"unread bytes":   func(r *trace.Result) { r.Records = append(r.Records, trace.Record{}) },
		"predicate":      func(r *trace.Result) { r.Records[0].Predicate = trace.PredicateCount },
		"blob":           func(r *trace.Result) { r.Records[0].Operands = trace.Buffers },
		"hit's slot":     func(r *trace.Result) { r.Hits[0].Slot = slots },
		"hit's class":    func(r *trace.Result) { r.Hits[0].Class = 3 },
		"approach":       func(r *trace.Result) { r.Approaches[0].Slot = slots },
		"stack":          func(r *trace.Result) { r.Stack = make([]trace.Frame, maxFrames+1) },
	} {
		r := sound()
		damage(r)
		require.False(t, soundResult(r, target.Program), name)
	}

	require.True(t, soundBatch(executortest.Batch(nil), target))
	for name, damage := range map[string]func(*trace.Batch){
		"mode":    func(b *trace.Batch) { b.Mode = trace.Screen + 1 },
		"padding": func(b *trace.Batch) { b.Padding = trace.PaddingCount },
		"site":    func(b *trace.Batch) { b.Mode, b.Site = trace.Focus, sites },
		"limit":   func(b *trace.Batch) { b.Limits.Bytes = -1 },
		"guide":   func(b *trace.Batch) { b.Guide = &trace.Guide{} },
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
