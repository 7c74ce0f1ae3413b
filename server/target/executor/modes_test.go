package executor_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

const counting = `int main(void) {
	  int n = INT, x = INT;
	  for (int i = 0; i < n; i++) {}
	  if (x == 1000) return 1;
	}`

func screen(inputs ...[]byte) *trace.Batch {
	b := batch(inputs...)
	b.Mode, b.AllHits = trace.Screen, false
	return b
}

func visited(results []*trace.Result) (indices []int) {
	for i, r := range results {
		if r != nil {
			indices = append(indices, i)
		}
	}
	return indices
}

func TestModesAgree(t *testing.T) {
	onEveryExecutor(t, counting, func(t *testing.T, e *executor.Executor) {
		b := batch(ints(1000, 7))
		traced := run(t, e, b)[0]
		require.Len(t, traced.Records, 1002)
		require.EqualValues(t, 1004, traced.Steps)
		require.Equal(t, []trace.Hit{{Slot: 0, Class: 1}, {Slot: 1, Class: 128}, {Slot: 2, Class: 1}}, traced.Hits)

		b.Mode, b.Site = trace.Focus, 1
		focused := run(t, e, b)[0]
		require.Equal(t, traced.Records[1001:], focused.Records)
		b.Mode = trace.Screen
		screened := run(t, e, b)[0]
		require.Empty(t, screened.Records)
		for _, r := range []*trace.Result{focused, screened} {
			require.Equal(t, traced.Hits, r.Hits)
			require.Equal(t, traced.Steps, r.Steps)
		}
	})
}

func TestScreenVisitsWhatTheGuideLacks(t *testing.T) {
	onEveryExecutor(t, counting, func(t *testing.T, e *executor.Executor) {
		b := screen(ints(4, 0), ints(4, 1), ints(7, 0), ints(8, 0), ints(8, 1000))
		require.Equal(t, []int{0, 3, 4}, visited(run(t, e, b)))
		require.Empty(t, visited(run(t, e, b)))
		b.Guide = &trace.Guide{Seen: []uint8{255, 255, 255, 0}}
		require.Equal(t, []int{4}, visited(run(t, e, b)))
		require.EqualValues(t, 15, e.Spent().Executions)
	})
}

func TestApproaches(t *testing.T) {
	onEveryExecutor(t, counting, func(t *testing.T, e *executor.Executor) {
		b := screen(ints(0, 900), ints(0, 800), ints(0, 1010))
		b.Guide = &trace.Guide{
			Seen: []uint8{255, 255, 255, 255}, Watch: []uint8{0, 0, 2, 0},
			Closest: slices.Repeat([]uint64{math.MaxUint64}, 4),
		}
		b.Watch = 3
		require.Empty(t, visited(run(t, e, b)))
		b.Watch = 2
		results := run(t, e, b)
		require.Equal(t, []int{0, 2}, visited(results))
		require.Equal(t, []trace.Approach{
			{Slot: 2, NBytes: 8, Distance: 10, Operands: trace.Signed, Left: 1010, Right: 1000},
		}, results[2].Approaches)
	})
}

func TestStates(t *testing.T) {
	const source = `int state;
		int main(void) { int x = INT; if (x == 1) state = 1; if (x == 2) state = 2; INT; return state; }`
	onEveryExecutor(t, source, func(t *testing.T, e *executor.Executor) {
		b := screen(ints(1), ints(1), ints(2))
		b.Guide = &trace.Guide{Seen: []uint8{255, 255, 255, 255}}
		require.Empty(t, visited(run(t, e, b)))
		b.States = true
		results := run(t, e, b)
		require.Equal(t, []int{0, 2}, visited(results))
		require.EqualValues(t, 4, results[2].NewStateAt)
		require.Empty(t, visited(run(t, e, b)))
	})
}

// Some of these recursions overflow the stack in the very call that would drain their counter.
func TestOverflowLeavesNoCounterHot(t *testing.T) {
	const source = `
		int dive(int n) { return n >= 0 ? dive(n + 1) : 0; }
		int main(void) { int x = INT; volatile char shift[16 * x + 1]; shift[0] = 0; return dive(0); }`
	onBothWidths(t, source, func(t *testing.T, target *executor.Target) {
		b := batch()
		for x := range int32(200) {
			b.Inputs = append(b.Inputs, ints(x))
		}
		b.Mode, b.Site = trace.Focus, math.MaxUint32
		for _, r := range run(t, start(t, target, executor.InProcess), b) {
			require.Equal(t, trace.Crash, r.Ending)
			require.Zero(t, len(r.Records))
		}
	})
}

func TestVisitEndsTheBatch(t *testing.T) {
	t.Parallel()
	e, visits := start(t, load(t, counting, false), executor.InProcess), 0
	require.NoError(t, e.Run(batch(nil, nil, nil), func(int, *trace.Result) bool { visits++; return false }))
	require.Equal(t, 1, visits)
	require.Equal(t, ints(1, 2), run(t, e, batch(ints(1, 2)))[0].Input)
}
