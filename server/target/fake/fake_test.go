package fake_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

func TestReadsAreTypedPaddedAndExact(t *testing.T) {
	runner := fake.Runner{Program: func(m *fake.Machine) {
		m.Int(1, 0, trace.Equal, 0)
		m.Int8()
		m.Xor().Int(2, m.Int32(), trace.Less, 5)
	}}
	batch := trace.Batch{Inputs: [][]byte{{1, 2}, {1, 2, 85, 85, 85, 9}}, Padding: trace.Pad85}
	require.NoError(t, runner.Run(&batch, func(_ int, r *trace.Result) bool {
		assert.Equal(t, []byte{1, 2, 85, 85, 85}, r.Input)
		assert.Equal(t, []trace.Value{{Type: trace.Int8}, {Offset: 1, Type: trace.Int32}}, r.Values)
		assert.Equal(t, []trace.Record{{
			ID: trace.ID{Site: 2}, NBytes: 5, Xor: true, Predicate: trace.Less,
			Operands: trace.Signed, Left: 0x55555502, Right: 5, F: 0x55555502 - 5,
		}}, r.Records)
		return true
	}))
	assert.EqualValues(t, 2, runner.Executions)
}

func TestLimitsEndAnEndlessProgram(t *testing.T) {
	var recurse func(m *fake.Machine)
	recurse = func(m *fake.Machine) {
		m.Test(1, m.Bool())
		m.Call(1, func() { recurse(m) })
	}
	for want, batch := range map[trace.Limit]trace.Batch{
		trace.RecordLimit:  {Limits: trace.Limits{Records: 5}},
		trace.ByteLimit:    {Limits: trace.Limits{Bytes: 5}},
		trace.DepthLimit:   {Limits: trace.Limits{Depth: 5}},
		trace.StepLimit:    {Limits: trace.Limits{Steps: 10}},
		trace.PaddingLimit: {MaxPadding: 5},
	} {
		batch.Inputs = [][]byte{nil}
		runner := fake.Runner{Program: recurse}
		require.NoError(t, runner.Run(&batch, func(_ int, r *trace.Result) bool {
			assert.Equal(t, trace.Violation, r.Ending)
			assert.Equal(t, want, r.Limit)
			require.Len(t, r.Records, 5)
			assert.NotEqual(t, r.Records[0].Context, r.Records[1].Context)
			assert.Equal(t, r.Records[1].Context, r.Records[4].Context, "recursion adds no contexts")
			return true
		}))
	}
}

func TestVisitAndBudgetEndABatch(t *testing.T) {
	runner := fake.Runner{Program: func(*fake.Machine) {}, Budget: 3}
	batch := trace.Batch{Inputs: make([][]byte, 5)}
	require.NoError(t, runner.Run(&batch, func(i int, _ *trace.Result) bool { return i < 1 }))
	assert.EqualValues(t, 2, runner.Executions)
	require.ErrorIs(t, runner.Run(&batch, func(int, *trace.Result) bool { return true }), fake.ErrBudget)
	assert.EqualValues(t, 3, runner.Executions)
}
