package executor_test

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/target/executor"
	"fizz/server/target/executor/executortest"
	"fizz/server/target/trace"
)

const bytesPrelude = `#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#define HARNESS int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
` + executortest.Prelude

func pluginFlag(t testing.TB) string {
	version, err := exec.Command("clang", "-dumpversion").Output()
	require.NoError(t, err)
	major, _, _ := strings.Cut(string(version), ".")
	return "-fpass-plugin=" + filepath.Join(buildtest.Lib(), "fizz-llvm"+major+".so")
}

// compile builds a program as a project's own build would, one module at a time.
func compile(t testing.TB, source string, flags ...string) string {
	t.Helper()
	runtime := "libfizzrt64.a"
	if slices.Contains(flags, "-m32") {
		runtime = "libfizzrt32.a"
	}
	target := filepath.Join(t.TempDir(), "target")
	out, err := exec.Command("clang", slices.Concat([]string{
		"-g", "-w", pluginFlag(t), "-o", target,
	}, flags, []string{
		buildtest.File(t, "program.c", bytesPrelude+source), "-x", "none",
		filepath.Join(buildtest.Lib(), runtime), "-Wl,--wrap=main",
	})...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return target
}

func loadWith(t testing.TB, path string, args ...string) *executor.Target {
	t.Helper()
	target, err := executor.Load(t.Context(), path, args)
	require.NoError(t, err)
	return target
}

func onEachKind(t *testing.T, target *executor.Target, test func(*testing.T, *executor.Executor)) {
	for _, kind := range []executor.Kind{executor.InProcess, executor.Fork, executor.Spawn} {
		if _, err := target.Choose(kind); err == nil {
			t.Run(string(kind), func(t *testing.T) { test(t, start(t, target, kind)) })
		}
	}
}

func texts(inputs ...string) *trace.Batch {
	b := batch()
	for _, input := range inputs {
		b.Inputs = append(b.Inputs, []byte(input))
	}
	return b
}

const showingHarness = `
	int ready;
	int LLVMFuzzerInitialize(int *argc, char ***argv) { ready += *argc; return 0; }
	HARNESS {
	  SHOW(ready); SHOW(size);
	  if (size && data[0] == 'c') *(volatile int *)0 = 1;
	  if (size && data[0] == 'p') printf("[%.*s]", (int)size, data);
	  return size && data[0] == 'r' ? -1 : 0;
	}`

func TestHarness(t *testing.T) {
	t.Parallel()
	for _, width := range []string{"-m32", "-m64"} {
		target := loadWith(t, compile(t, showingHarness, width))
		require.Equal(t, trace.Harness, target.Source)
		require.False(t, target.CustomMutator)
		onEachKind(t, target, func(t *testing.T, e *executor.Executor) {
			b := texts("abc", "", "crash", "reject", "z")
			results := run(t, e, b)
			for i, r := range results {
				size := len(b.Inputs[i])
				require.Equal(t, string(b.Inputs[i]), string(r.Input))
				require.Equal(t, []int64{1, int64(size)}, shown(r))
				require.Empty(t, r.Values)
				require.EqualValues(t, size, r.Records[0].NBytes)
				require.Equal(t, i == 3, r.Rejected)
			}
			require.Equal(t, crash(syscall.SIGSEGV), endingOf(results[2]))
		})
	}
}

func TestHarnessRunsAlone(t *testing.T) {
	t.Parallel()
	path, file := compile(t, showingHarness), buildtest.File(t, "a b", "p1")
	folder := filepath.Dir(buildtest.File(t, "inner", "p2"))
	out, err := exec.Command(path, "--own", file, folder).Output()
	require.NoError(t, err)
	require.Equal(t, "[p1][p2]", string(out))

	piped := exec.Command(path)
	piped.Stdin = strings.NewReader("p3")
	out, err = piped.Output()
	require.NoError(t, err)
	require.Equal(t, "[p3]", string(out))

	out, err = exec.Command(path, "missing").CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(out), "missing: No such file")
}

func TestCustomMutator(t *testing.T) {
	t.Parallel()
	target := loadWith(t, compile(t, `
		size_t LLVMFuzzerMutate(uint8_t *, size_t, size_t);
		size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
		  SHOW(-1);
		  data[0] = seed % 8 ? 'm' : 'c';
		  return 1 + LLVMFuzzerMutate(data + 1, size - 1, most - 1);
		}
		HARNESS { SHOW(size); if (data[0] == 'c') raise(SIGKILL); return 0; }`))
	require.True(t, target.CustomMutator)
	b := texts(slices.Repeat([]string{"abcd"}, 24)...)
	b.Custom, b.Seed, b.Limits.Bytes = true, 3, 6
	want := executortest.Conform(t, target, b, start(t, target, executor.InProcess))
	tails, kills := map[string]bool{}, 0
	for _, r := range want {
		require.LessOrEqual(t, len(r.Input), 6)
		require.Equal(t, []int64{int64(len(r.Input))}, shown(r))
		require.Equal(t, r.Input[0] == 'c', r.Ending == trace.Crash)
		tails[string(r.Input[1:])] = true
		kills += r.Signal
	}
	require.Greater(t, len(tails), 12)
	require.Positive(t, kills)
}

func TestCustomCrossOver(t *testing.T) {
	t.Parallel()
	target := loadWith(t, compile(t, `
		size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) { return size; }
		size_t LLVMFuzzerCustomCrossOver(const uint8_t *a, size_t a_size, const uint8_t *b, size_t b_size,
		                                 uint8_t *out, size_t most, unsigned seed) {
		  memcpy(out, a, a_size);
		  memcpy(out + a_size, b, b_size);
		  return a_size + b_size;
		}
		HARNESS { SHOW(size); return 0; }`))
	b := texts(slices.Repeat([]string{"a", "bb"}, 128)...)
	b.Custom = true
	made := map[string]bool{}
	for i, r := range run(t, start(t, target, executor.InProcess), b) {
		require.True(t, strings.HasPrefix(string(r.Input), string(b.Inputs[i])))
		require.Equal(t, []int64{int64(len(r.Input))}, shown(r))
		made[string(r.Input)] = true
	}
	require.ElementsMatch(t, []string{"a", "bb", "aa", "abb", "bba", "bbbb"}, slices.Collect(maps.Keys(made)))
}

func TestHarnessWithItsOwnMain(t *testing.T) {
	t.Parallel()
	path := compile(t, `HARNESS { SHOW(size); return 0; }
		int main(int argc, char **argv) { SHOW(-1); puts("mine"); }`)
	require.Equal(t, []int64{3}, shown(run(t, start(t, loadWith(t, path), executor.Auto), texts("abc"))[0]))
	require.Equal(t, []int64{-1}, shown(run(t, start(t, loadWith(t, path, "@@"), executor.Auto), texts("abc"))[0]))
	out, err := exec.Command(path).Output()
	require.NoError(t, err)
	require.Equal(t, "mine\n", string(out))
}

func TestResetRestoresArgumentsAndDescriptors(t *testing.T) {
	t.Parallel()
	target := loadWith(t, compile(t, `int main(int argc, char **argv) {
		  FILE *f = fopen(argv[1], "r");
		  SHOW(fileno(f));
		  argv[1][0] = 0;
		  argv[1] = argv[0];
		  int c = getc(f);
		  SHOW(c);
		  if (c == 'o') fdopen(1, "w");
		  if (c == 'i') close(0);
		  if (c == 'e') fclose(stderr);
		}`), "@@")
	executortest.Conform(t, target, texts("a", "o", "i", "e", "b"), start(t, target, executor.InProcess))
}

func TestStandardInputNeedsNoSnapshot(t *testing.T) {
	t.Parallel()
	target := loadWith(t, compile(t, `static char big[1 << 20];
		int main(void) {
		  SHOW(feof(stdin)); SHOW(big[50000]);
		  int c = getchar();
		  SHOW(c);
		  if (c == 'u') ungetc('x', stdin);
		  if (c == 'e') while (getchar() != EOF) {}
		  if (c == 'r') SHOW(pread(0, big + 50000, 2, 0));
		  if (c == 's') stdin = stdout;
		}`))
	e := start(t, target, executor.InProcess)
	require.Less(t, e.RunCost(), uint64(1000))
	executortest.Conform(t, target, texts("abc", "uv", "end", "rs", "s", "", "b"), e)
}

// It shows the second byte of its input, read in the way that its first argument names.
const readers = `
	static char big[1 << 20];
	int main(int argc, char **argv) {
	  if (argv[1][0] == 'n') return 0;
	  FILE *f = argc > 2 ? fopen(argv[2], "rb") : stdin;
	  char *b = big + 50000, *line = 0;
	  size_t room;
	  struct stat status;
	  switch (argv[1][0]) {
	    case 'r': read(fileno(f), b, 9); break;
	    case 'f': fread(b, 1, 99999, f); break;
	    case 'c': getc(f); b[1] = getc(f); ungetc('x', f); break;
	    case 'g': fgets(b, 9, f); rewind(f); break;
	    case 's': fscanf(f, "%8s", b); break;
	    case 'l': getline(&line, &room, f); strcpy(b, line); free(line); break;
	    case 'z': fstat(fileno(f), &status); fseek(f, 1, SEEK_SET); b[1] = getc(f); fclose(f); break;
	#ifdef MAP
	    case 'm': b = mmap(0, 2, PROT_READ, MAP_PRIVATE, fileno(f), 0);
	#endif
	  }
	  SHOW(b[1]); SHOW(b[3]);
	}`

func TestWaysOfReading(t *testing.T) {
	t.Parallel()
	plain, mapping := compile(t, readers), compile(t, readers, "-DMAP", "-m32")
	for source, file := range map[trace.Source][]string{trace.Stdin: nil, trace.File: {"@@"}} {
		for _, way := range "rfcgslzmn" {
			path := plain
			if way == 'm' {
				path = mapping
			}
			target := loadWith(t, path, append([]string{string(way)}, file...)...)
			require.Equal(t, source, target.Source)
			for _, kind := range []executor.Kind{executor.InProcess, executor.Fork} {
				results := run(t, start(t, target, kind), texts("long", "ab", "cd"))
				for _, r := range results[1:] {
					require.Equal(t, way == 'n', r.Unread, "%c from %s", way, source)
					if way != 'n' {
						require.Equal(t, []int64{int64(r.Input[1]), 0}, shown(r), "%c from %s", way, source)
					}
				}
			}
		}
	}
}
