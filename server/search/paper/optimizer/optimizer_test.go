package optimizer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

func violation(site uint32, steps uint64, input ...byte) *trace.Result {
	return &trace.Result{
		Ending: trace.Violation, Steps: steps, Input: input,
		Records: []trace.Record{{ID: trace.ID{Site: site}}},
	}
}

func TestRerunsKeptAndFirstViolationsCheapestFirst(t *testing.T) {
	var q Queue
	q.Note(&trace.Result{Input: []byte{1}}, true)
	q.Note(violation(1, 30, 2), false)
	q.Note(violation(1, 5, 3), false)
	q.Note(violation(1, 10, 4), true)
	q.Note(violation(1, 10, 4), true)
	q.Note(violation(2, 20, 5), false)
	q.Note(&trace.Result{Ending: trace.Violation, Steps: 40, Input: []byte{6}}, false)

	var ran []byte
	runner := &fake.Runner{Program: func(m *fake.Machine) { m.Uint8() }, Budget: 2}
	runner.Observe = func(b *trace.Batch, r *trace.Result) error {
		assert.Len(t, b.Inputs, 1)
		assert.Equal(t, trace.Screen, b.Mode)
		assert.Equal(t, "optimizer", b.Analysis)
		ran = append(ran, r.Input...)
		q.Note(violation(9, 1, 9), true)
		return nil
	}
	assert.Equal(t, fake.ErrBudget, q.Run(runner, trace.DefaultLimits, trace.PadZero))
	runner.Budget = 0
	require.NoError(t, q.Run(runner, trace.DefaultLimits, trace.PadZero))
	assert.Equal(t, []byte{4, 5, 2, 6}, ran)
	assert.Empty(t, q.entries)
}

func TestReachesCodeBeyondTheLimit(t *testing.T) {
	var q Queue
	reached := false
	runner := &fake.Runner{
		Program: func(m *fake.Machine) {
			for i := int64(0); m.Int(1, i, trace.Less, 20000); i++ {
				m.Uint8()
			}
			m.ReachError()
		},
		Observe: func(_ *trace.Batch, r *trace.Result) error {
			q.Note(r, false)
			reached = r.ErrorReached
			return nil
		},
	}
	batch := trace.Batch{Inputs: [][]byte{nil}, Limits: trace.Limits{Bytes: 100}}
	require.NoError(t, runner.Run(&batch, func(int, *trace.Result) bool { return true }))
	require.False(t, reached)
	require.NoError(t, q.Run(runner, trace.DefaultLimits, trace.PadZero))
	assert.True(t, reached)
}

func TestQueueIsBounded(t *testing.T) {
	var small, large Queue
	for i := range uint32(maxInputs + 10) {
		small.Note(violation(i, 1, byte(i), byte(i>>8)), true)
	}
	assert.Len(t, small.entries, maxInputs)
	input := make([]byte, maxBytes/4)
	for i := range byte(6) {
		input[0] = i
		large.Note(violation(1, 1, input...), true)
	}
	assert.Len(t, large.entries, 4)
}
