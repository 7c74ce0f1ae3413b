package libfuzzer_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

const build = "fizz-cc -O1 -fsanitize=fuzzer p.c -o t"

func TestHandOver(t *testing.T) {
	t.Parallel()
	f := newFolder(t, `int LLVMFuzzerInitialize(int *argc, char ***argv) {
	  for (int i = 1; i < *argc; i++) if (!strcmp((*argv)[i], "-own")) (*argv)[i] = "-runs=77";
	  sink = strstr(**argv, "/other") != NULL;
	  return 0;
	}
	HARNESS { assert(!sink); return n && *d == '-' ? -1 : 0; }`)
	f.sh(0, build+"; "+build+"-static -static; mkdir c out; printf -- - >c/1; printf x >c/2")
	require.Contains(t, f.sh(0, "./t c"), "To fuzz, add any of libFuzzer's flags")
	require.NotContains(t, f.sh(0, "./t --own c/1"), "To fuzz")
	require.Contains(t, f.sh(0, "PATH=/usr/bin ./t -own"), "Done 77 runs", "the fizz that built it")
	require.Contains(t, f.sh(77, "ln -s t other; touch other.options; ./other -runs=0"), "other.options", "a link keeps its name")
	require.Contains(t, f.sh(0, "./t-static -runs=5"), "Done 5 runs", "the fizz on PATH")
	require.Contains(t, f.sh(1, "PATH=/none ./t-static -runs=5"), "needs fizz to act on libFuzzer's flags")
	require.Equal(t, "x", f.sh(0, "./t -merge=1 out c 2>/dev/null; cat out/*"), "a rejected input stays out")
}

// The harness sleeps, so that this takes little of the processor.
func TestEndsOfASearch(t *testing.T) {
	t.Parallel()
	f := newFolder(t, sesame+`HARNESS { if (n) usleep(5000); if (is_open_sesame(d, n)) abort(); return 0; }`)
	require.Contains(t, f.sh(0, build+"; echo >stop; ./t -stop_file=stop"), "DONE")
	require.Contains(t, f.sh(0, "./t -max_total_time=1"), "DONE")
	require.Contains(t, f.sh(72, "mkfifo log; ./t -runs=-1 2>log & { grep -qm1 INITED; kill $!; cat; } <log; wait $!"), "run interrupted")
	// Another process adds an input to the first folder.
	f.sh(77, "mkdir c; ./t -max_total_time=120 c 2>log & { grep -qm1 INITED; printf 'open sesame' >in; mv in c; cat; } <log; wait $!")
	require.Contains(t, f.sh(0, "mkdir d; mv c/in d; rm crash-*; ./t -fork=1 -seed=1 -runs=9 d; test -s crash-*"), "goes on without it")
}

func TestForkGoesOnAfterWhatItIgnores(t *testing.T) {
	t.Parallel()
	f := newFolder(t, `void *volatile held;
	HARNESS {
	  if (n == 1 && *d == 'm') free(held = malloc(1 << 30));
	  if (getenv("NO_CRASH")) return 0;
	  if (n == 1 && *d == 'a') abort();
	  if (n == 1 && *d == 'b') abort();
	  return 0;
	}`)
	f.sh(0, build+"; ./t -fork=2 -ignore_crashes=1 -rss_limit_mb=100 -seed=1 -runs=30000")
	require.Equal(t, "a\nb\nm\n", f.sh(0, "grep -h . crash-* | sort; grep -h . oom-*"))
	f.sh(71, "NO_CRASH=1 ./t -fork=1 -ignore_ooms=0 -rss_limit_mb=100 -seed=1 -runs=30000")
}

func TestCustomMutatorIsTheOnlyOne(t *testing.T) {
	t.Parallel()
	// An input is a length and a body. The fault needs a word of the dictionary, and a constant.
	f := newFolder(t, `size_t LLVMFuzzerMutate(uint8_t *, size_t, size_t);
	size_t LLVMFuzzerCustomMutator(uint8_t *d, size_t n, size_t most, unsigned seed) {
	  d[0] = LLVMFuzzerMutate(d + 1, n ? n - 1 : 0, 12);
	  return d[0] + 1;
	}
	HARNESS {
	  assert(n == 0 || d[0] == n - 1);
	  uint32_t words[2] = {0};
	  if (n > 8) memcpy(words, d + 1, 8);
	  if (words[0] == 0x51f3a9c7 && words[1] * 3 == 0x2f9ac5b1U * 3) abort();
	  return 0;
	}`)
	f.put("words", `"\xb1\xc5\x9a\x2f"`)
	f.sh(1, build+"; fizz fuzz t --dict words --stop-at-first"+briefly+"--max-execs 300000")
	require.Regexp(t, `^abort-[^\n]*\n$`, f.sh(0, "ls fizz-out/findings"))
	require.Contains(t, f.sh(1, "fizz fuzz t --mutators all --stop-at-first"+briefly), "assert-")
}

func TestCrossOverWithoutAMutator(t *testing.T) {
	t.Parallel()
	f := newFolder(t, `
	size_t LLVMFuzzerCustomCrossOver(const uint8_t *a, size_t an, const uint8_t *b, size_t bn, uint8_t *out, size_t most, unsigned seed) {
	  for (int i = 0; i < 8; i++) out[i] = 77 * i + 5;
	  return 8;
	}
	HARNESS {
	  uint64_t hash = 0;
	  for (size_t i = 0; i < n; i++) hash = (hash ^ hash >> 29 ^ d[i]) * 1099511628211;
	  if (n == 1 && *d == 'x') abort();
	  assert(hash != CROSSED);
	  return 0;
	}`)
	var hash uint64
	for i := range 8 {
		hash = (hash ^ hash>>29 ^ uint64(byte(77*i+5))) * 1099511628211
	}
	f.sh(1, build+" -DCROSSED="+strconv.FormatUint(hash, 10)+"u; fizz fuzz t"+briefly)
	require.Regexp(t, `^abort-.*\nassert-.*\n$`, f.sh(0, "ls fizz-out/findings"))
}

// libFuzzer looks only at the first and the last 32 bytes.
func TestWriteToTheConstInput(t *testing.T) {
	t.Parallel()
	f := newFolder(t, `HARNESS { if (n > 64 && d[32] == ',') ((char *)d)[32] = 0; return 0; }`)
	require.Contains(t, f.sh(1, build+"; fizz fuzz t --stop-at-first"+briefly), "overwrites-const-input-p.c-9")
	require.Contains(t, f.sh(134, "./t fizz-out/findings/*/input || exit"), "overwrites its const input")
}

func TestWarningsDoNotBlockTheSearch(t *testing.T) {
	t.Parallel()
	f := newFolder(t, `int LLVMFuzzerInitialize(int *argc, char ***argv) { return sink = -1 << *argc; }
	HARNESS {
	  volatile int most = 0x7fffffff, zero = 0;
	  sink = n * -1u * -1ul;
	  sink = most + 1;
	  if (n == 1 && *d == 's') sink = 1 << *d;
	  if (n == 1 && *d == 'd') sink = 77 / zero;
	  if (n == 1 && *d == 'a') abort();
	  return 0;
	}`)
	output := f.sh(1, build+" -fsanitize=undefined,unsigned-integer-overflow; export UBSAN_OPTIONS=symbolize=0; fizz fuzz t"+briefly+"--max-execs 1500")
	require.Regexp(t, `(?s)UBSan reports in the target's start.*left shift of negative`, output)
	require.Regexp(t, `^abort-.*\ninteger-divide-by-zero-.*\ninvalid-shift-exponent-.*\nsigned-integer-overflow-.*\n$`,
		f.sh(0, "ls fizz-out/findings"))
	replayed := f.sh(1, "UBSAN_OPTIONS=symbolize=0 fizz replay t fizz-out/findings/abort-*")
	require.Regexp(t, `(?s)finding  signed-integer-overflow.*finding  abort`, replayed)
	// As under libFuzzer, a warning alone fails nothing, but a crash on its line does.
	require.Contains(t, f.sh(0, "UBSAN_OPTIONS=symbolize=0 ./t -runs=0"), "runtime error: signed integer overflow")
	f.sh(1, "printf d >in; UBSAN_OPTIONS=symbolize=0 ./t -runs=1 in")
}

func TestCXXLibraryAndFuzzedDataProvider(t *testing.T) {
	t.Parallel()
	f := newFolder(t, `int check(const uint8_t *, size_t);
	HARNESS { return check(d, n); }`)
	f.put("check.cc", `#include <fuzzer/FuzzedDataProvider.h>
	extern "C" int check(const uint8_t *d, size_t n) {
	  FuzzedDataProvider data(d, n);
	  if (data.ConsumeIntegral<uint32_t>() == 0xfeedbeef && data.ConsumeRemainingBytesAsString() == "key") throw 1;
	  return 0;
	}`)
	f.sh(77, "fizz-c++ -fsanitize=fuzzer-no-link -c check.cc; fizz-cc p.c check.o -lFuzzingEngine -o t; ./t -seed=1 -runs=300000")
}

func TestProfileIsWritten(t *testing.T) {
	t.Parallel()
	f := newFolder(t, `HARNESS { if (n == 5) sink++; return 0; }`)
	f.sh(0, build+" -fprofile-instr-generate; mkdir c; printf 12345 >c/1; ./t -runs=0 c; test -s default.profraw")
}

func TestExtraCountersGuideTheSearch(t *testing.T) {
	t.Parallel()
	// Only the counters tell how many bytes are right.
	f := newFolder(t, `__attribute__((section("__libfuzzer_extra_counters"))) uint8_t depths[1001];
	__attribute__((no_sanitize("coverage"))) HARNESS {
	  size_t depth = 0;
	  while (depth < n && (d[depth] & 15) == depth + 1) depth++;
	  depths[depth * 125]++;
	  if (depth == 8) abort();
	  return 0;
	}`)
	f.sh(1, build+"; fizz fuzz t --stop-at-first"+briefly+"--max-execs 300000; exit 9")
	// A mutant may skip a depth.
	require.Regexp(t, `^[5-8]\n$`, f.sh(0, "fizz report >/dev/null; fizz merge -o small t fizz-out/corpus >/dev/null; ls small | wc -l"))
}
