package abi

import (
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/trace"
)

func TestCheck(t *testing.T) {
	t.Parallel()
	d, sites, slots := NewDecoder(hello), uint32(hello.Sites), uint32(hello.Slots)
	sound := func() *trace.Result {
		return &trace.Result{
			Input: make([]byte, 4), Values: []trace.Value{{Type: trace.Int32}}, Hits: []trace.Hit{{Class: 1}},
			Records:    []trace.Record{{NBytes: 4, Operands: trace.Signed, Left: 9, Right: 7, F: -1}},
			Approaches: []trace.Approach{{}},
		}
	}
	r := sound()
	require.True(t, d.Check(r))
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
		"stack":          func(r *trace.Result) { r.Stack = make([]trace.Frame, 1000) },
	} {
		r := sound()
		damage(r)
		require.False(t, d.Check(r), name)
	}
}
