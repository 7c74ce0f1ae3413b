package executor_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

func TestRehearsals(t *testing.T) {
	const source = `int total;
int main(void) {
  unsigned char flags = INT;
  for (;;) {
    int scratch = INT;
    if (scratch < 0) abort();
    if (scratch > 100) exit(0);
    total += scratch;
    flags = ~flags;
    SHOW(total);
    SHOW(flags & 1);
    if (total == 77) reach_error();
  }
}`
	onEveryExecutor(t, source, func(t *testing.T, e *executor.Executor) {
		// The state has the bit of flags that is used, and total.
		const stateBytes = 5
		rehearse := func(r trace.Rehearsal, input ...[]byte) *trace.Result {
			b := batch(slices.Concat(input...))
			b.Rehearsal, b.MaxPadding = r, trace.NoPadding
			result := run(t, e, b)[0]
			require.False(t, result.Novel)
			require.Empty(t, result.Approaches)
			return result
		}
		root := rehearse(trace.Rehearsal{Loop: 1}, ints(0xff, 5))
		require.True(t, root.AtLoopHead)
		require.Equal(t, ints(0xff), root.Input)
		require.Equal(t, slices.Concat([]byte{1}, ints(0)), root.Blob)

		step := trace.Rehearsal{Loop: 1, StateBytes: stateBytes}
		next := rehearse(step, ints(0, 7), []byte{1}, ints(70))
		require.Equal(t, []int64{77, 0}, shown(next))
		require.True(t, next.Promising)
		require.True(t, next.ErrorReached)
		require.False(t, rehearse(step, ints(0, -1), root.Blob).AtLoopHead)

		lenient := rehearse(trace.Rehearsal{Lenient: true}, ints(0, -1, 200))
		require.Equal(t, []int64{-1, 1, 199, 0}, shown(lenient))

		// The rehearsals have neither changed the program nor used up what is new.
		actual := run(t, e, batch(ints(0, 7, -1)))[0]
		require.Equal(t, []int64{7, 1}, shown(actual))
		require.Equal(t, trace.Aborted, actual.Ending)
		require.True(t, actual.Novel)
	})
}
