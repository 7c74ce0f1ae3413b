package executor_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// functions names the frames that lie in the target itself.
func functions(t *testing.T, target *executor.Target, stack []trace.Frame) []string {
	t.Helper()
	args := []string{"-f", "-e", target.Path()}
	for _, frame := range stack {
		require.FileExists(t, frame.Object)
		if frame.Object == target.Path() {
			args = append(args, fmt.Sprintf("%#x", frame.Address))
		}
	}
	out, err := exec.Command("addr2line", args...).Output()
	require.NoError(t, err)
	var names []string
	for i, line := range strings.Split(strings.TrimSpace(string(out)), "\n") {
		if i%2 == 0 {
			names = append(names, line)
		}
	}
	return names
}

// requirePlaces checks that the inputs end in different places, which all executors agree on, and
// returns the results of new processes.
func requirePlaces(t *testing.T, target *executor.Target, b *trace.Batch) []*trace.Result {
	t.Helper()
	want, places := run(t, start(t, target, executor.Spawn), b), map[uint64]bool{0: true}
	for i, r := range want {
		require.False(t, places[r.Address], "%s", b.Inputs[i])
		places[r.Address] = true
	}
	for _, kind := range []executor.Kind{executor.Auto, executor.Fork, executor.Judge} {
		for i, r := range run(t, start(t, target, kind), b) {
			leaks := bytes.Contains(want[i].Report, []byte("LeakSanitizer"))
			if leaks && kind == executor.Auto && target.Source != trace.Harness && r.Novel && r.Ending == trace.Normal {
				continue // a snapshot leaves the leaks of a novel run to the judge
			}
			require.Equal(t, endingOf(want[i]), endingOf(r), "%s, %s", kind, b.Inputs[i])
			require.Equal(t, want[i].Address, r.Address, "%s, %s", kind, b.Inputs[i])
			if r.Novel && !r.ErrorReached && (r.Ending != trace.Aborted || !target.TestComp) {
				require.NotEmpty(t, r.Stack, "%s, %s", kind, b.Inputs[i])
				// Only a judge notes where an exception was thrown. The others see the C++ library abort.
				if kind == executor.Judge || !strings.Contains(r.Stack[0].Object, "libstdc++") {
					require.Equal(t, want[i].Stack[0], r.Stack[0], "%s, %s", kind, b.Inputs[i])
				}
			}
		}
	}
	return want
}

const failing = `
	char *volatile null; void (*volatile nowhere)(void);
	void deep(void) { deep(); }
	void fail(int how) {
	  if (how == 'n') *null = 1;
	  if (how == 'l') SHOW(strlen(null));
	  if (how == 'L') SHOW(strlen(null + 1));
	  if (how == 'a') abort();
	  if (how == 's') assert(!how);
	  if (how == 'f') { char *p = malloc(9); free(p); free(p); }
	  if (how == 'c') nowhere();
	  if (how == 'e') reach_error();
	  if (how == 'd') deep();
	  if (how == 'h') pause();
	  if (how == 'm') null = malloc(1 << 30);
	  if (how == 'w') { char row[8]; memset(row, 'x', 200 + how); *null = 1; }
	}
	HARNESS { fail(data[0]); return 0; }`

func TestStacks(t *testing.T) {
	t.Parallel()
	for _, width := range []string{"-m32", "-m64"} {
		target := loadWith(t, compile(t, failing, width))
		b := texts("n", "l", "L", "a", "s", "f", "c", "e")
		for i, r := range requirePlaces(t, target, b) {
			require.Equal(t, []string{"fail", "LLVMFuzzerTestOneInput"}, functions(t, target, r.Stack), "%s", b.Inputs[i])
			require.False(t, r.Overflow)
		}

		e := start(t, target, executor.Spawn)
		b = texts("d", "m", "h", "w")
		shortTime(b)
		results := run(t, e, b)
		require.True(t, results[0].Overflow)
		require.Len(t, results[0].Stack, 64)
		for i, want := range []ending{
			crash(syscall.SIGSEGV), {Ending: trace.OutOfMemory}, {Ending: trace.Timeout}, crash(syscall.SIGSEGV),
		} {
			require.Equal(t, want, endingOf(results[i]))
			require.Contains(t, []string{"deep", "fail"}, functions(t, target, results[i].Stack)[0], "%s", b.Inputs[i])
		}
	}
}

func TestPlaceBelowAFullStack(t *testing.T) {
	t.Parallel()
	plain := filepath.Join(t.TempDir(), "libplain.so")
	out, err := exec.Command("clang", "-shared", "-fPIC", "-o", plain, buildtest.File(t, "plain.c",
		`int *null; int dive(int depth) { return depth ? dive(depth - 1) + 1 : *null; }`)).CombinedOutput()
	require.NoError(t, err, "%s", out)
	target := loadWith(t, compile(t, `int dive(int); HARNESS { if (data[0] == 'a') dive(100); else dive(101); return 0; }`, plain))
	for _, r := range requirePlaces(t, target, texts("a", "b")) {
		require.Len(t, r.Stack, 64)
	}
}

const sanitized = `
	char *volatile kept, *volatile null; volatile int most = 2147483647;
	void fail(const uint8_t *data, size_t size) {
	  char to[16];
	  switch (size ? data[0] : 'o') {
	    case 'c': kept = malloc(5); memcpy(to, kept, 9 + size); break;
	    case 'C': kept = malloc(5); memcpy(to, kept, 8 + size); break;
	    case 'o': SHOW(data[size]); break;
	    case 'u': most++; break;
	    case 'n': SHOW(strlen(null)); break;
	    case 'l': kept = malloc(7); kept = 0; break;
	    case 'L': kept = strdup("leak"); kept = 0; break;
	    case 'k': free(kept); kept = malloc(7); break;
	    case 'x': for (char *held = malloc(7);;) *held = 1;
	    case 'm': for (;;) kept = malloc(4000);
	  }
	}
	#ifdef MAIN
	int main(void) { uint8_t data[1]; fail(data, fread(data, 1, 1, stdin)); }
	#else
	HARNESS { fail(data, size); return 0; }
	#endif`

func TestSanitizers(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"-m64", "-m32", "-DMAIN"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			target := loadWith(t, compile(t, sanitized, "-fsanitize=address,signed-integer-overflow", "-fno-sanitize-recover=all", flag))
			b := texts("c", "C", "o", "u", "n", "l", "L")
			for i, r := range requirePlaces(t, target, b) {
				require.Equal(t, trace.Sanitized, r.Ending)
				require.Equal(t, "fail", functions(t, target, r.Stack)[0], "%s", b.Inputs[i])
			}

			// No run is to blame for a block that is still held, or that a run cut short has lost.
			b = texts("x", "k", "m", "-", "x", "-")
			b.Limits.Steps, b.Limits.Memory, b.Limits.Records = 100_000, 8<<20, 1_000_000
			var endings []trace.Ending
			for _, r := range run(t, start(t, target, executor.Auto), b) {
				endings = append(endings, r.Ending)
			}
			require.Equal(t, []trace.Ending{
				trace.Violation, trace.Normal, trace.OutOfMemory, trace.Normal, trace.Violation, trace.Normal,
			}, endings)

			if flag == "-m64" {
				e := start(t, target, executor.Spawn)
				for input, report := range map[string]string{"c": "heap-buffer-overflow", "": "Sanitizer", "l": "7 byte"} {
					require.Equal(t, trace.Sanitized, run(t, e, texts(input))[0].Ending)
					require.Contains(t, string(e.Stderr()), report)
					require.Regexp(t, `in fail .*program.c:\d+`, string(e.Stderr()))
				}
			}
		})
	}
}

func TestDeadFramesHideNoLeak(t *testing.T) {
	t.Parallel()
	target := loadWith(t, compile(t, `
		__attribute__((no_sanitize("address"))) void lose(void) {
		  void *volatile copies[1000], *block = malloc(1);
		  for (int i = 0; i < 1000; i++) copies[i] = block;
		}
		HARNESS { lose(); return 0; }`, "-fsanitize=address"))
	require.Equal(t, trace.Sanitized, run(t, start(t, target, executor.Auto), texts("a"))[0].Ending)
}

// The first runs are all checked for leaks, and the later ones only if their blocks give a reason.
func TestJudgeSeesAConstructorsBlockLeak(t *testing.T) {
	t.Parallel()
	target := loadWith(t, compile(t, `
		char *volatile name;
		__attribute__((constructor)) void early(void) { name = strdup("default"); }
		HARNESS { if (!size) free(name); name = strdup("other"); return 0; }`, "-fsanitize=address"))
	b := texts(slices.Repeat([]string{"", "", "", "", "drop"}, 4)...)
	for _, r := range run(t, start(t, target, executor.Judge), b) {
		require.Equal(t, len(r.Input) > 0, r.Ending == trace.Sanitized)
	}
}

func TestUndefinedBehaviourAlone(t *testing.T) {
	t.Parallel()
	target := loadWith(t, compile(t, sanitized, "-fsanitize=signed-integer-overflow", "-fno-sanitize-recover=all"))
	results := requirePlaces(t, target, texts("u", "n"))
	require.Equal(t, trace.Sanitized, results[0].Ending)
	require.Equal(t, "fail", functions(t, target, results[0].Stack)[0])
	require.Equal(t, crash(syscall.SIGSEGV), endingOf(results[1]))
}

func TestExceptions(t *testing.T) {
	t.Parallel()
	target := loadWith(t, compile(t, `
		struct Early { int value; Early() : value(getpid() ? 42 : 0) {} } early;
		void raise_it(int how) { if (how == 'u') throw 1; if (how == 'U') throw 2; if (how == 'c') throw 'c'; }
		extern "C" HARNESS {
		  try { raise_it(data[0]); } catch (char) {}
		  while (data[0] == 'm') *(volatile char *)new char[1 << 20] = 1;
		  SHOW(early.value);
		  return 0;
		}`, "--driver-mode=g++", "-x", "c++"))
	for _, r := range requirePlaces(t, target, texts("u", "U")) {
		require.Equal(t, trace.Aborted, r.Ending)
		require.Equal(t, "_Z8raise_iti", functions(t, target, r.Stack)[0])
	}
	b := texts("c", "m", "-")
	b.Limits.Steps = 0
	results := run(t, start(t, target, executor.Auto), b)
	require.Equal(t, []int64{42}, shown(results[0]))
	require.Equal(t, trace.OutOfMemory, results[1].Ending)
	require.Equal(t, results[0].Records[len(results[0].Records)-1], results[2].Records[len(results[2].Records)-1])
}
