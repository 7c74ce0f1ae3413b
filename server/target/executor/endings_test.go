package executor_test

import (
	"context"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

type ending struct {
	Ending trace.Ending
	Limit  trace.Limit
	Signal syscall.Signal
}

func endingOf(r *trace.Result) ending { return ending{r.Ending, r.Limit, syscall.Signal(r.Signal)} }

func crash(signal syscall.Signal) ending { return ending{Ending: trace.Crash, Signal: signal} }

var lost = violation(trace.NoLimit)

func violation(limit trace.Limit) ending { return ending{Ending: trace.Violation, Limit: limit} }

// requireEnding runs a choice between two runs of choice 0, which must show 42 and end normally.
func requireEnding(t *testing.T, e *executor.Executor, choice int32, want ending, change func(*trace.Batch)) {
	t.Helper()
	b := batch(ints(0), ints(choice), ints(0))
	if change != nil {
		change(b)
	}
	results := run(t, e, b)
	require.Equal(t, want, endingOf(results[1]), "choice %d", choice)
	for _, r := range []*trace.Result{results[0], results[2]} {
		require.Equal(t, ending{}, endingOf(r), "beside choice %d", choice)
		require.Equal(t, []int64{42}, shown(r), "beside choice %d", choice)
	}
}

const misbehaving = `
	int answer = 42, *null, zero;
	int forever(int n) { return forever(n + 1) + 1; }
	int deep(int n) { return n > 0 ? deep(n - 1) : 0; }
	int main(void) {
	  int choice = INT;
	  SHOW(answer++);
	  switch (choice) {
	    case 1: return *null;
	    case 2: return 1 / zero;
	    case 3: return strlen((char *)null);
	    case 4: __builtin_trap();
	    case 5: return forever(0);
	    case 6: { volatile char vla[choice << 24]; vla[0] = 1; return vla[0]; }
	    case 7: abort();
	    case 8: assert(!choice);
	    case 9: exit(9);
	    case 10: return !malloc(1 << 30);
	    case 11: for (;;) *(volatile char *)malloc(1 << 20) = 1;
	    case 12: for (;;) {}
	    case 13: do {} while (1);
	    case 14: while (choice > 0) {}
	    case 15: for (;;) INT;
	    case 16: return deep(100);
	    case 17: free(&answer); break;
	    case 18: if (malloc(-1)) abort();
	  }
	}`

func TestEachEndingCostsOneInput(t *testing.T) {
	onEveryExecutor(t, misbehaving, func(t *testing.T, e *executor.Executor) {
		for choice, want := range map[int32]ending{
			1: crash(syscall.SIGSEGV), 2: crash(syscall.SIGFPE), 3: crash(syscall.SIGSEGV),
			4: crash(syscall.SIGILL), 5: crash(syscall.SIGSEGV), 6: crash(syscall.SIGSEGV),
			7: {Ending: trace.Aborted}, 8: {Ending: trace.Asserted}, 9: {},
			10: {Ending: trace.OutOfMemory}, 11: {Ending: trace.OutOfMemory},
			12: violation(trace.StepLimit), 13: violation(trace.StepLimit), 14: violation(trace.RecordLimit),
			15: violation(trace.ByteLimit), 16: {}, 17: crash(syscall.SIGABRT), 18: {},
		} {
			requireEnding(t, e, choice, want, nil)
		}
		requireEnding(t, e, 16, violation(trace.DepthLimit), func(b *trace.Batch) { b.Limits.Depth = 101 })
		requireEnding(t, e, 16, ending{}, func(b *trace.Batch) { b.Limits.Depth = 102 })
		requireEnding(t, e, 15, violation(trace.PaddingLimit), func(b *trace.Batch) { b.MaxPadding = 8 })
	})
}

func TestLimitsAreExact(t *testing.T) {
	t.Parallel()
	e := start(t, load(t, misbehaving, false), executor.InProcess)
	b := batch(ints(14), ints(15), append(ints(15), make([]byte, 100)...))
	b.Limits.Records, b.Limits.Bytes = 50, 18
	results := run(t, e, b)
	require.Len(t, results[0].Records, 50)
	require.Len(t, results[1].Input, 16)
	require.Len(t, results[2].Input, 16)
	b.MaxPadding = 8
	require.Len(t, run(t, e, b)[1].Input, 12)
	b.MaxPadding = trace.NoPadding
	require.Equal(t, ints(15), run(t, e, b)[1].Input)
}

// The limit is long enough for the runs around the hang, on a busy machine too.
func shortTime(b *trace.Batch) { b.Limits.Time, b.Limits.Steps = 400*time.Millisecond, 0 }

func TestTimeEndsALoopWithoutStepLimit(t *testing.T) {
	onEveryExecutor(t, misbehaving, func(t *testing.T, e *executor.Executor) {
		requireEnding(t, e, 12, ending{Ending: trace.Timeout}, shortTime)
	})
}

// The parent that it signals is the target's own supervisor.
const usingTheSystem = `
	#include <signal.h>
	#include <unistd.h>
	int main(void) {
	  int choice = INT;
	  SHOW(42);
	  if (choice == 1) sleep(1000);
	  if (choice == 2) raise(SIGKILL);
	  if (choice == 3) { kill(getppid(), SIGKILL); sleep(1000); }
	  if (choice == 4) for (;;) *(volatile char *)malloc(1 << 20) = 1;
	  if (choice == 5) for (int fd = 0; fd < 64; fd++) close(fd);
	  if (choice == 6) { kill(getppid(), SIGSTOP); sleep(1000); }
	}`

func TestEndingsThroughTheSystem(t *testing.T) {
	onEveryExecutor(t, usingTheSystem, func(t *testing.T, e *executor.Executor) {
		requireEnding(t, e, 1, ending{Ending: trace.Timeout}, shortTime)
		requireEnding(t, e, 2, crash(syscall.SIGKILL), nil)
		requireEnding(t, e, 3, lost, nil)
		requireEnding(t, e, 4, ending{Ending: trace.OutOfMemory}, nil)
		requireEnding(t, e, 5, ending{}, nil)
	})
}

func TestServerEndsAStalledTarget(t *testing.T) {
	t.Parallel()
	e := start(t, load(t, usingTheSystem, false), executor.Fork)
	requireEnding(t, e, 6, ending{Ending: trace.Timeout}, shortTime)
}

func TestCancellingEndsAHang(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	e, err := executor.New(ctx, load(t, usingTheSystem, false), executor.Fork)
	require.NoError(t, err)
	defer e.Close()
	run(t, e, batch(ints(0)))
	time.AfterFunc(50*time.Millisecond, cancel)
	require.ErrorIs(t, e.Run(batch(ints(1)), func(int, *trace.Result) bool { return true }), context.Canceled)
}

func TestEmptyLoopEndsAtOnce(t *testing.T) {
	onEveryExecutor(t, misbehaving, func(t *testing.T, e *executor.Executor) {
		for _, r := range run(t, e, batch(ints(12), ints(13))) {
			require.Equal(t, trace.StepLimit, r.Limit)
			require.Less(t, r.Steps, uint64(1000))
		}
	})
}
