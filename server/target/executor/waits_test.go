package executor_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

const waitingProgram = `#include <poll.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>
int main(void) {
  int kind = INT, seconds = INT;
  if (kind == 0) SHOW(sleep(seconds));
  if (kind == 1) SHOW(usleep(seconds * 1000000));
  if (kind == 2) SHOW(nanosleep(&(struct timespec){seconds, 0}, 0));
  if (kind == 3) SHOW(clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){seconds, 0}, 0));
  if (kind == 4) SHOW(poll(0, 0, seconds * 1000));
  if (kind == 5) SHOW(select(0, 0, 0, 0, &(struct timeval){seconds, 0}));
  if (kind == 6) SHOW(poll(&(struct pollfd){1, POLLOUT}, 1, -1) - 1);
  if (kind == 7) pause();
}`

func TestWaitsCostSteps(t *testing.T) {
	onBothWidths(t, waitingProgram, func(t *testing.T, target *executor.Target) {
		e := start(t, target, executor.InProcess)
		for kind := range int32(6) {
			b := batch(ints(kind, 5), ints(kind, 20), ints(kind, 100), ints(6, 0))
			b.Limits.SkipsWaits = true
			results := run(t, e, b)
			require.Equal(t, []int64{0}, shown(results[0]))
			require.InDelta(t, 5_000_000, results[0].Steps, 100)
			require.Equal(t, trace.StepLimit, results[1].Limit)
			require.Equal(t, trace.Timeout, results[2].Ending)
			require.Equal(t, []int64{0}, shown(results[3]))
			require.False(t, results[3].SkippedWait)
		}
	})
}

// The run never ends, so the outcome does not depend on the speed of the machine.
func TestTimeCountsAsStepsOnceItIsWasted(t *testing.T) {
	t.Parallel()
	b := batch(ints(8, 0), ints(7, 0), ints(8, 0))
	b.Mode, b.Limits.Steps, b.Limits.Timed = trace.Screen, 1000, true
	results := run(t, start(t, load(t, waitingProgram, false), executor.InProcess), b)
	require.True(t, results[1].BeginsTiming && results[1].TooSlow)
	require.Equal(t, trace.StepLimit, results[1].Limit)
	require.Greater(t, results[1].Steps, b.Limits.Steps)
	require.Equal(t, trace.Normal, results[2].Ending)
}

func TestAProgramWithAClockWaits(t *testing.T) {
	t.Parallel()
	b := batch(nil)
	b.Limits.SkipsWaits = true
	target := load(t, `#include <sys/time.h>
	#include <unistd.h>
	int main(void) { struct timeval now; usleep(INT + 1); return gettimeofday(&now, 0); }`, false)
	require.False(t, run(t, start(t, target, executor.InProcess), b)[0].SkippedWait)
}

func TestFilesOfARunThatIsCutShortAreNotTheProgramsFault(t *testing.T) {
	t.Parallel()
	target := load(t, `#include <fcntl.h>
	#include <stdlib.h>
	#include <unistd.h>
	int LLVMFuzzerTestOneInput(const char *data, size_t size) {
	  int lock = open("lock", O_CREAT | O_EXCL, 0600);
	  if (lock < 0) abort();
	  if (size == 1) pause();
	  for (volatile int i = 0; size == 2 && i < 100000; i++) {}
	  close(lock);
	  return unlink("lock");
	}`, false)
	e := start(t, target, executor.InProcess)
	b := batch(nil, []byte("w"), nil)
	b.Mode, b.AllHits, b.Limits.Steps, b.Limits.Timed = trace.Screen, true, 1000, true
	results := run(t, e, b)
	require.True(t, results[1].TooSlow)
	require.NotEqual(t, trace.Normal, results[2].Ending)
	require.True(t, results[2].AfterCut)

	target.DistrustCuts()
	require.Equal(t, trace.Normal, run(t, e, b)[2].Ending)

	b.Inputs[1], b.Limits.Timed = []byte("up"), false
	results = run(t, e, b)
	require.Equal(t, trace.StepLimit, results[1].Limit)
	require.Equal(t, trace.Normal, results[2].Ending)
}
