package executor_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

const unruly = `
	static void scribble(const char *which, int byte) {
	  char line[512];
	  unsigned long from, to;
	  for (FILE *maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps);)
	    if (strstr(line, which) && sscanf(line, "%lx-%lx", &from, &to) == 2)
	      memset((void *)from, byte, to - from < 1 << 20 ? to - from : 1 << 20);
	}
	HARNESS {
	  sigset_t all;
	  SHOW(42);
	  switch (data[0]) {
	    case 1: scribble("rw-s", 0xa5); break;
	    case 2: scribble("rw-s", 0); break;
	    case 3: scribble("memfd:fizz", 3); break;
	    case 5: for (int fd = 0; fd < 1024; fd++) close(fd); break;
	    case 6: if (!fork()) { setsid(); for (;;) SHOW(7); } break;
	    case 7: if (!fork()) SHOW(7); break;
	    case 8: sigfillset(&all); sigprocmask(SIG_BLOCK, &all, 0); pause();
	    case 9: raise(SIGSTOP); break;
	    case 10: for (int i = 0; i < 9999; i++) fprintf(stderr, "%999d\n", i), printf("%999d", i); break;
	    case 11: kill(0, SIGTERM); break;
	    case 12: for (;;) *(volatile char *)malloc(1 << 20) = 1;
	    case 13: exit(1);
	  }
	  return 0;
	}`

func TestUnrulyRunCostsOneInput(t *testing.T) {
	t.Parallel()
	onEachKind(t, loadWith(t, compile(t, unruly)), func(t *testing.T, e *executor.Executor) {
		t.Parallel()
		for choice, want := range map[int32]ending{
			1: lost, 2: lost, 3: lost, 5: {}, 6: {}, 7: {}, 10: {}, 11: crash(syscall.SIGTERM),
			12: {Ending: trace.OutOfMemory}, 13: {},
		} {
			requireEnding(t, e, choice, want, func(b *trace.Batch) { b.Limits.Steps = 0 })
		}
		requireEnding(t, e, 8, ending{Ending: trace.Timeout}, shortTime)
		requireEnding(t, e, 9, ending{Ending: trace.Timeout}, shortTime)
		require.Equal(t, []int64{42}, shown(run(t, e, batch(ints(7)))[0]))
	})
}

func TestRealDeathOutlastsDamage(t *testing.T) {
	t.Parallel()
	onEachKind(t, loadWith(t, compile(t, `HARNESS {
	  SHOW(42);
	  if (!data[0]) return 0;
	  char line[512];
	  unsigned long from;
	  for (FILE *maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps);)
	    if (strstr(line, "memfd:fizz") && sscanf(line, "%lx", &from) == 1) break;
	  memset((void *)from, 3, 999);
	  abort();
	}`)), func(t *testing.T, e *executor.Executor) {
		requireEnding(t, e, 1, crash(syscall.SIGABRT), nil)
	})
}

func TestStderrKeepsBothEnds(t *testing.T) {
	t.Parallel()
	e := start(t, loadWith(t, compile(t, unruly)), executor.Spawn)
	run(t, e, batch(ints(10)))
	require.Less(t, len(e.Stderr()), 70_000)
	require.Regexp(t, `(?s)^ +0\n.*bytes left out.* 9998\n$`, string(e.Stderr()))
}

func TestCutRunLeavesNoLockHeld(t *testing.T) {
	t.Parallel()
	e := start(t, loadWith(t, compile(t, `pthread_mutex_t m; HARNESS {
		SHOW(42); pthread_mutex_lock(&m); while (data[0]) {} return pthread_mutex_unlock(&m); }`)), executor.InProcess)
	requireEnding(t, e, 1, violation(trace.RecordLimit), nil)
}

func TestCrashAfterACutSaysSo(t *testing.T) {
	t.Parallel()
	target := loadWith(t, compile(t, `int busy; HARNESS { assert(getpid() && !busy++); while (data[0] == 'x') {} busy--; return 0; }`))
	e := start(t, target, executor.InProcess)
	after := run(t, e, texts("x", "-"))[1]
	require.Equal(t, trace.Asserted, after.Ending)
	require.True(t, after.AfterCut)

	target.DistrustCuts()
	require.Equal(t, trace.Normal, run(t, e, texts("x", "-"))[1].Ending)
}

func TestEarlyEndRestoresASimpleHarness(t *testing.T) {
	t.Parallel()
	e := start(t, loadWith(t, compile(t, `
		char big[1 << 20]; _Thread_local int mine; int *runs;
		HARNESS {
		  if (!runs) runs = calloc(1, sizeof *runs);
		  SHOW(big[500000]++ + mine++); SHOW(++*runs);
		  while (data[0] == 'x') {}
		  if (data[0] == 'c') *(volatile int *)0 = 1;
		  return big[500000] = mine = 0;
		}`)), executor.InProcess)
	var counts []int64
	for _, r := range run(t, e, texts("-", "x", "-", "-", "c", "-", "c", "-")) {
		require.Zero(t, shown(r)[0])
		require.Equal(t, r.Input[0] == 'c', r.Ending == trace.Crash)
		counts = append(counts, shown(r)[1])
	}
	require.Equal(t, []int64{1, 2, 1, 2, 3, 1, 2, 1}, counts)
}

func TestLargeBlocksCostSteps(t *testing.T) {
	t.Parallel()
	e := start(t, loadWith(t, compile(t, `HARNESS { SHOW(42); free(malloc(1L << data[0])); return 0; }`)), executor.Auto)
	fewSteps := func(b *trace.Batch) { b.Limits.Steps = 100_000 }
	requireEnding(t, e, 20, ending{}, fewSteps)
	requireEnding(t, e, 24, violation(trace.StepLimit), fewSteps)
	requireEnding(t, e, 30, ending{Ending: trace.OutOfMemory}, fewSteps)
}

func TestRacingThreadsLeaveWholeTraces(t *testing.T) {
	t.Parallel()
	target := loadWith(t, compile(t, `
		int racy, ready;
		void *idle(void *_) { for (; racy >= 0; usleep(100)) ready = 1; return 0; }
		int LLVMFuzzerInitialize() { pthread_t t; return pthread_create(&t, 0, idle, 0); }
		void *work(void *data) {
		  for (int i = 0; i < 500; i++) if (racy++ % 3 == 0 && !memcmp(data, "zz", 2)) SHOW(0);
		  while (*(char *)data == 'x') {}
		  if (*(char *)data == 'c') abort();
		  SHOW(*(char *)data);
		  return 0;
		}
		HARNESS {
		  pthread_t t[2];
		  for (ready = 0; !ready;) usleep(100);
		  for (int i = 0; i < 2; i++) pthread_create(t + i, 0, work, (void *)data);
		  for (int i = 0; i < 2; i++) pthread_join(t[i], 0);
		  return 0;
		}`))
	onEachKind(t, target, func(t *testing.T, e *executor.Executor) {
		for _, r := range run(t, e, texts(slices.Repeat([]string{"a.", "b.", "x.", "a.", "c."}, 4)...)) {
			require.False(t, r.Lost)
			switch first := int64(r.Input[0]); first {
			case 'x':
				require.Equal(t, violation(trace.RecordLimit), endingOf(r))
			case 'c':
				require.Equal(t, trace.Aborted, r.Ending)
			default:
				require.Equal(t, []int64{first, first}, shown(r))
			}
		}
	})
}

func TestThreadsReadValuesInTurn(t *testing.T) {
	t.Parallel()
	target := loadWith(t, compile(t, `
		void *work(void *_) { for (int i = 0; i < 200; i++) SHOW(INT); return 0; }
		int main(void) { pthread_t t; pthread_create(&t, 0, work, 0); work(0); pthread_join(t, 0); }`))
	for _, r := range run(t, start(t, target, executor.Auto), batch(make([][]byte, 20)...)) {
		require.Len(t, r.Values, 400)
		require.Len(t, shown(r), 400)
	}
}

func TestScratchFolder(t *testing.T) {
	path := compile(t, `int main(int argc, char **argv) {
		  SHOW(access("litter", F_OK)); SHOW(access(argv[1], F_OK)); SHOW(access(argv[2] + 3, F_OK));
		  mkdir("litter", 0700); symlink(argv[3], "litter/link"); chmod("litter", 0);
		  SHOW(getc(fopen(argv[4], "r"))); unlink(argv[4]);
		}`)
	here, temp := filepath.Dir(buildtest.File(t, "mine", "")), t.TempDir()
	t.Chdir(here)
	t.Setenv("TMPDIR", temp)
	e, err := executor.New(t.Context(), loadWith(t, path, "mine", "-f=./mine", here, "@@"), executor.Fork)
	require.NoError(t, err)
	for _, r := range run(t, e, texts("a", "b")) {
		require.Equal(t, []int64{-1, 0, 0, int64(r.Input[0])}, shown(r))
	}
	require.NoError(t, e.Close())
	require.Empty(t, names(t, temp))
	require.Equal(t, []string{"mine"}, names(t, here))
}

func names(t *testing.T, folder string) (names []string) {
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// processesOf counts the live processes of an executable.
func processesOf(path string) (count int) {
	links, _ := filepath.Glob("/proc/[0-9]*/exe")
	for _, link := range links {
		if exe, _ := os.Readlink(link); exe == path {
			count++
		}
	}
	return count
}

// The test starts itself as the server, to have one that it can kill.
func TestKilledServerLeavesNothing(t *testing.T) {
	const variable = "FIZZ_TEST_TARGET"
	if path := os.Getenv(variable); path != "" {
		run(t, start(t, loadWith(t, path), executor.Auto), texts("x"))
		return
	}
	t.Parallel()
	const linger = `void linger(void) { creat("litter", 0600); if (!fork()) setsid(); creat("forked", 0600); pause(); }`
	for _, source := range []string{
		`HARNESS { linger(); return 0; }`, `__attribute__((constructor)) void early(void) { linger(); } int main() {}`,
	} {
		path, temp := compile(t, linger+source), t.TempDir()
		server := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		server.Env = append(os.Environ(), variable+"="+path, "TMPDIR="+temp)
		require.NoError(t, server.Start())
		require.Eventually(t, func() bool {
			files, _ := filepath.Glob(temp + "/fizz-*/forked")
			return len(files) > 0
		}, time.Minute, 10*time.Millisecond)
		require.NoError(t, server.Process.Kill())
		require.Error(t, server.Wait())
		require.Eventually(t, func() bool { return processesOf(path) == 0 }, time.Minute, 10*time.Millisecond)
		require.Empty(t, names(t, temp))
	}
}
