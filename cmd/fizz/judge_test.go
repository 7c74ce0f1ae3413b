package main

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestArenaHidesNoOverrun(t *testing.T) {
	// No branch tells the long write from the short ones.
	p := newProject(t, `int main(void) {
	  char *name = malloc(2000), *next = malloc(2000);
	  memset(name, 'x', __VERIFIER_nondet_int() & 2047);
	  free(next); free(name);
	}`)
	p.fizz(0, "build p.c -o t")
	p.fuzz(1, "--stop-at-first")
	require.Equal(t, "inprocess", p.summary().Executor)
	p.fizz(1, "replay t fizz-out/findings")
}

func TestZeroedLocalsNeitherHideNorMakeABug(t *testing.T) {
	p := newProject(t, `
	void leave(void) { volatile long row[64]; for (int i = 0; i < 64; i++) row[i] = (long)&sink; }
	int peek(void) { int *unset; return *unset; }
	void trust(void) { long unset; if (unset) abort(); }
	int main(void) {
	  int c = getchar();
	  if (c == 'p') leave(), peek();
	  if (c == 't') leave(), trust();
	}`)
	p.fizz(0, "build p.c -o t")
	p.fuzz(1, "")
	require.Equal(t, []string{"abort"}, p.labels())
}

func TestResetRestoresWhatTheLibraryLends(t *testing.T) {
	p := newProject(t, `#include <xmmintrin.h>
	int main(int argc, char **argv) {
	  char *level = getenv("LEVEL");
	  unsigned short modes; __asm__ volatile("fnstcw %0" : "=m"(modes));
	  int fresh = *level == '1' && **argv == '/' && _MM_GET_ROUNDING_MODE() == _MM_ROUND_NEAREST && modes == 0x37f;
	  *level = **argv = '2';
	  _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
	  modes = 0x7f; __asm__ volatile("fldcw %0" :: "m"(modes));
	  char *word = 0;
	  int x = __VERIFIER_nondet_int();
	  if (x == 4 && sscanf("lent", "%ms", &word)) free(word);
	  if (fresh && x == 123456) abort();
	}`)
	p.env = []string{"LEVEL=1"}
	p.fizz(0, "build p.c -o t")
	p.fuzz(1, "--executor inprocess")
	require.Equal(t, []string{"abort"}, p.labels())
	require.Zero(t, p.summary().Unconfirmed)
}

func TestStaticProgramRunsInProcess(t *testing.T) {
	p := newProject(t, `int main(void) { int c = getchar(); printf("%d\n", c); if (c == 'k') abort(); }`)
	p.fizz(0, "cc -O1 -static p.c -o t")
	p.fuzz(1, "--stop-at-first")
	require.Equal(t, "inprocess", p.summary().Executor)
}

func TestHandlersRepairButDoNotHide(t *testing.T) {
	const source = `
	char *page; sigjmp_buf back;
	void repair(int number) { mprotect(page, 4096, PROT_READ | PROT_WRITE); }
	void escape(int number) { siglongjmp(back, 1); }
	void leave(int number) { _exit(0); }
	HARNESS {
	  if (!n) return 0;
	  page = mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	  if (*d == 'r') signal(SIGSEGV, repair), *(volatile char *)page = 1;
	  if (*d == 'e' && !sigsetjmp(back, 1)) signal(SIGSEGV, escape), sink = *page;
	  if (*d == 'e') exit(0);
	  if (*d == 'l') sigaction(SIGSEGV, &(struct sigaction){.sa_handler = leave}, 0), *(volatile char *)page = 2;
	  return munmap(page, 4096);
	}`
	for _, flags := range []string{"-m32", "-fsanitize=address"} {
		t.Run(flags, func(t *testing.T) {
			p := newProject(t, source)
			p.harness(flags)
			p.fuzz(1, "--max-execs 2000")
			require.Equal(t, []string{"SIGSEGV"}, p.labels())
			require.Contains(t, p.summary().Findings[0].Location, "p.c:12:")
		})
	}
}

func TestTailCallsStayJumps(t *testing.T) {
	p := newProject(t, `
	_Bool (*volatile next)(unsigned);
	_Bool step(unsigned left) { unsigned less = left - 1; if (!left) return 1; return next(less); }
	APART unsigned sum(unsigned left) { return left ? sink + sum(left - 1) : 0; }
	HARNESS { next = step; sink = step(n * 1000000) + sum(n * 1000000); return 0; }`)
	p.harness("-O2")
	p.put("input", "1234")
	require.Contains(t, p.fizz(0, "replay t input"), "normally")
}

func TestRuntimeMeetsNoMock(t *testing.T) {
	p := newProject(t, `
	ssize_t read(int fd, void *to, size_t size) { return -1; }
	ssize_t write(int fd, const void *from, size_t size) { return size; }
	int close(int fd) { return 0; }
	pid_t fork(void) { return -1; }
	int __wrap_open(const char *path, int flags) { return -1; }
	void *__wrap_mmap(void) { return MAP_FAILED; }
	HARNESS { if (n > 1 && d[1] == 'm' && read(0, 0, 0) < 0) abort(); return 0; }`)
	p.harness("-Wl,--wrap=open,--wrap=mmap")
	p.fuzz(1, "--stop-at-first")
	p.put("input", "ok")
	p.plain(0, "./t input")
}

func TestSetUpOnTheFirstCall(t *testing.T) {
	for name, setUp := range map[string]string{
		"steps":   "for (int i = 0; i < 3000000; i++) sink += i % 3 ? 1 : 2;",
		"time":    "usleep(400000);",
		"threads": "pthread_t t; pthread_create(&t, 0, serve, 0); for (int i = 0; i < 3000000; i++) sink++;",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, `void *serve(void *unused) { for (;;) pause(); }
			HARNESS {
			  static int ready;
			  if (!ready) { `+setUp+` ready = 1; }
			  if (n > 1 && d[0] == 'o' && d[1] == 'k') abort();
			  return 0;
			}`)
			p.harness("")
			p.fuzz(1, "--stop-at-first --run-time 200ms")
			require.Equal(t, []string{"abort"}, p.labels())
		})
	}
}

func TestThreadOfALibrarysConstructor(t *testing.T) {
	p := newProject(t, `int ask(int); int main(void) { if (ask(getchar()) == 'q' + 1) abort(); }`)
	p.put("lib.c", headers+`int there[2], back[2];
	static void *serve(void *unused) { for (char c; read(there[0], &c, 1); write(back[1], &c, 1)) c++; return 0; }
	__attribute__((constructor)) static void start(void) { pthread_t t; pipe(there); pipe(back); pthread_create(&t, 0, serve, 0); }
	int ask(int question) { char c = question; write(there[1], &c, 1); read(back[0], &c, 1); return c; }`)
	p.fizz(0, "cc -shared -fPIC lib.c -o libask.so")
	p.fizz(0, "cc p.c libask.so -Wl,-rpath,$ORIGIN -o t")
	p.fuzz(1, "--stop-at-first")
}

func TestSeedThatIsCutShortRunsInFull(t *testing.T) {
	p := newProject(t, `HARNESS {
	  if (n != 30 || d[29] * d[28] != 'z' * 'y') return 0;
	  for (int i = 0; i < 5000000; i++) if (i & 1) sink++;
	  abort();
	}`)
	p.harness("")
	p.put("seeds/slow", "0123456789012345678901234567yz")
	p.fuzz(1, "--corpus seeds --max-execs 1 --max-steps 1000 --optimizer-max-steps 1000 --run-time 20s")
	require.Empty(t, p.summary().Hangs)
}

func TestLimitOnAddressSpace(t *testing.T) {
	p := newProject(t, `int main(void) { int *p = malloc(4); *p = __VERIFIER_nondet_int(); assert(*p != 9); }`)
	p.fizz(0, "build p.c -o t")
	cmd := command(t, "fuzz t"+briefly)
	limited := exec.CommandContext(t.Context(), "prlimit", append([]string{"--as=8000000000", cmd.Path}, cmd.Args[1:]...)...)
	limited.Env = cmd.Env
	p.finish(1, limited)
}

func TestAbortEndsOnlyATask(t *testing.T) {
	p := newProject(t, `int main(void) { if (__VERIFIER_nondet_int() == 3) abort(); }`)
	p.put("p.prp", "COVER( init(main()), FQL(COVER EDGES(@DECISIONEDGE)) )")
	p.put("three", "\x03\x00\x00\x00")
	p.fizz(1, "run p.c -o own"+briefly)
	p.fizz(1, "replay own/target three")
	p.fizz(0, "run p.c -o task --property p.prp"+briefly)
	p.fizz(0, "replay task/target three")
	p.put("q.c", p.get("p.c")+"\nvoid reach_error(void) {}")
	p.fizz(0, "run q.c -o named"+briefly)
}

func TestLargeBlockIsUnmappedWhenFreed(t *testing.T) {
	p := newProject(t, `HARNESS { char *big = held = malloc(1 << 20); free(held); if (n && *d == 'X') sink = big[9000]; return 0; }`)
	p.harness("")
	p.fuzz(1, "--stop-at-first")
}

func TestTheBodiesThatASearchRunsAreOptimised(t *testing.T) {
	p := newProject(t, `static int twice(int x) { return 2 * x; }
	int main(void) { return twice(getchar()) == 14; }`)
	p.fizz(0, "build p.c -o t")
	symbols := p.plain(0, "nm t")
	require.Contains(t, symbols, " main.fast\n")
	require.Contains(t, symbols, " twice\n")
	require.NotContains(t, symbols, "twice.fast", "it is not inlined")
}
