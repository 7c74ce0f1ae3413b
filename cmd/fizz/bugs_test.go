package main

import (
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/results/output"
)

const harnessTop = "#include <assert.h>\n#include <stdint.h>\n#include <stdlib.h>\n#include <string.h>\n#line 1\n"

// withSeeds writes a corpus and returns the flag for it, which spares a test the search.
func withSeeds(t *testing.T, seeds ...string) string {
	t.Helper()
	require.NoError(t, os.Mkdir("seeds", 0o777))
	for i, seed := range seeds {
		require.NoError(t, os.WriteFile("seeds/"+strconv.Itoa(i), []byte(seed), 0o666))
	}
	return " --corpus seeds"
}

func TestOneFindingForEachBug(t *testing.T) {
	inFolder(t, map[string]string{"p.c": harnessTop + `static void die(void) { abort(); }
static void store(volatile int *p) { *p = 1; }
static int down(int n) { return down(n + 1) + 1; }
#define TEN(n) ONE(n##0) ONE(n##1) ONE(n##2) ONE(n##3) ONE(n##4) ONE(n##5) ONE(n##6) ONE(n##7) ONE(n##8) ONE(n##9)
#define ONE(n) if (data[0] == n) store(0);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *volatile none = 0;
  if (size < 2) return 0;
  TEN(10) TEN(11) TEN(12) TEN(13) TEN(14) TEN(15) TEN(16) TEN(17) TEN(18) TEN(19)
  if (data[0] == 'A') die();
  if (data[0] == 'B') die();
  if (data[0] == 'C') return strlen(none);
  if (data[0] == 'D') return strlen(none + 1);
  if (data[0] == 'E' && data[1] == '!') return down(0);
  return 0;
}`})
	seeds := []string{"A long way round", "B long way round", "C.", "D.", "E! and more"}
	for path := range 100 {
		seeds = append(seeds, string([]byte{byte(100 + path), 0}))
	}
	fizz(t, statusFindings, "run p.c"+withSeeds(t, seeds...)+budget+"1")
	s := readSummary(t, "fizz-out")
	require.ElementsMatch(t, []string{
		"SIGSEGV-p.c-2-41", "abort-p.c-10-23", "abort-p.c-11-23", "SIGSEGV-p.c-12-30", "SIGSEGV-p.c-13-30", "stack-overflow-p.c-down",
	}, findingNames(s))
	f := findingNamed(t, s, "abort-p.c-11")
	require.Equal(t, []output.Frame{
		{Function: "die", Location: "p.c:1:25"}, {Function: "LLVMFuzzerTestOneInput", Location: "p.c:11:23"},
	}, f.Stack)
	require.Equal(t, "B0", contentOf(t, "fizz-out", f.Input))
	require.Equal(t, "E!", contentOf(t, "fizz-out", findingNamed(t, s, "stack-overflow").Input))
	require.NoDirExists(t, "fizz-out/test-suite")

	stdout, _ := fizz(t, statusFindings, "replay fizz-out/target fizz-out/findings")
	require.Contains(t, stdout, "|E!|")
	require.Contains(t, stdout, "6 inputs replayed, 6 with a new finding")

	fizz(t, statusFindings, "fuzz fizz-out/target -o first --stop-at-first --jobs 1 --time 0")
	first := readSummary(t, "first")
	require.Equal(t, "finding", first.StopReason)
	require.Len(t, first.Findings, 1)
	require.Len(t, contentOf(t, "first", first.Findings[0].Input), 2)

	fizz(t, 0, "fuzz fizz-out/target -o known --stop-at-first --known fizz-out --corpus fizz-out/findings"+budget+"10")
	require.Equal(t, "executions", readSummary(t, "known").StopReason)
	require.NotEmpty(t, readSummary(t, "known").Findings)
}

func TestSanitizerFindingsHaveTheirLines(t *testing.T) {
	inFolder(t, map[string]string{"p.c": `#include <stdlib.h>
#include <string.h>
void *volatile kept;
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  char copy[10], *small = calloc(5, 1);
  if (size > 0 && data[0] == 'o') memcpy(copy, small, 10);
  if (size > 0 && data[0] == 'l') kept = malloc(7), kept = 0;
  if (size > 0 && data[0] == 'u') copy[0] = 2147483647 + data[0];
  free(small);
  return 0;
}`})
	fizz(t, statusFindings, "run p.c --sanitize address,undefined"+withSeeds(t, "overflow", "leak", "undefined")+budget+"1")
	s := readSummary(t, "fizz-out")
	require.ElementsMatch(t, []string{
		"heap-buffer-overflow-p.c-6-35", "leak-p.c-7-42", "signed-integer-overflow-p.c-8-56",
	}, findingNames(s))
	f := findingNamed(t, s, "heap-buffer-overflow")
	require.Equal(t, "sanitizer", f.Kind)
	require.Contains(t, f.Source, "memcpy(copy, small, 10)")
	require.Contains(t, contentOf(t, "fizz-out/findings", f.Name, "stderr"), "READ of size 10")
	require.Equal(t, "o", contentOf(t, "fizz-out", f.Input))
}

func TestRacyTargetShowsItsInstability(t *testing.T) {
	inFolder(t, map[string]string{"p.c": `#include <pthread.h>
#include <stdio.h>
#include <time.h>
static volatile unsigned long long counter;
static void *count(void *unused) {
  struct timespec now;
  for (int i = 0; i < 200; i++) clock_gettime(CLOCK_MONOTONIC, &now), counter = counter * 31 + now.tv_nsec;
  return 0;
}
#define BIT(n) if (counter >> n & 1) sum++;
int main(void) {
  pthread_t a, b;
  int c = getchar(), sum = 0;
  pthread_create(&a, 0, count, 0), pthread_create(&b, 0, count, 0);
  pthread_join(a, 0), pthread_join(b, 0);
  BIT(20) BIT(21) BIT(22) BIT(23) BIT(24) BIT(25)
  if (c == 'x') __builtin_trap();
  return sum;
}`})
	fizz(t, statusFindings, "run p.c --stop-at-first"+budget+"500 -- -pthread")
	s := readSummary(t, "fizz-out")
	require.Less(t, s.Stability, 1.0)
	require.Equal(t, []string{"SIGILL-p.c-17-17"}, findingNames(s))
}

func TestBugInLibraryThatIsLoadedLate(t *testing.T) {
	inFolder(t, map[string]string{
		"plugin.c": "#include <assert.h>\nvoid take(int c) { assert(c != 'z'); }",
		"host.c": `#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char **argv) {
  int first = getchar();
  if (first == 'p') ((void (*)(int))dlsym(dlopen(argv[1], RTLD_NOW), "take"))(getchar());
  return 0;
}`,
	})
	fizz(t, 0, "cc -fPIC -shared -o plugin.so plugin.c")
	fizz(t, 0, "cc -o host host.c -ldl")
	fizz(t, statusFindings, "fuzz host --stop-at-first"+withSeeds(t, "a", "pz")+budget+"10 -- ./plugin.so")
	s := readSummary(t, "fizz-out")
	require.Equal(t, []string{"assert-plugin.c-2-20"}, findingNames(s))
	stdout, _ := fizz(t, statusFindings, "replay host fizz-out/findings -- ./plugin.so")
	require.Contains(t, stdout, "|pz|")
	require.Contains(t, stdout, "#1 main host.c:5")
}
