package main

import (
	"crypto/sha1"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// lockedProgram has three locks that no search opens: only an input from outside does.
const lockedProgram = `
char __VERIFIER_nondet_char(void);
static unsigned long long mix(unsigned long long h, int c) {
  h = (h ^ c) * 0x9e3779b97f4a7c15;
  return h ^ h >> 29;
}
#define HASH(s) mix(mix(mix(mix(mix(mix(1, s[0]), s[1]), s[2]), s[3]), s[4]), s[5])
volatile int sink;
int main(void) {
  char word[6];
  for (int i = 0; i < 6; i++) word[i] = __VERIFIER_nondet_char();
  if (HASH(word) == HASH("sesame")) sink = 1;
  if (HASH(word) == HASH("simsim")) sink = 2;
  if (HASH(word) == HASH("kaboom")) *(volatile int *)0 = 3;
  return 0;
}`

func putFile(t *testing.T, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
}

// filesIn returns the content of each file by its path. The folder may be changing.
func filesIn(folder string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		if data, err := os.ReadFile(path); err == nil {
			files[path] = string(data)
		}
		return nil
	})
	return files
}

func contentsOf(folder string) []string { return slices.Sorted(maps.Values(filesIn(folder))) }

func lockedTarget(t *testing.T) {
	inFolder(t, map[string]string{"locked.c": lockedProgram})
	fizz(t, 0, "build locked.c")
}

func TestCorpusAndMerge(t *testing.T) {
	lockedTarget(t)
	putFile(t, "in/a,b/deep/long", "sesame and more")
	putFile(t, "in/a,b/short", "sesame")
	putFile(t, "in/a,b/crash", "kaboom")
	putFile(t, "in/suite/metadata.xml", "<test-metadata/>")
	putFile(t, "in/suite/torn.xml", "<testcase><inp")
	putFile(t, "in/suite/1.xml", "<testcase><input>'s'</input><input>0x69</input><input type='long'>109L</input>"+
		"<input>115</input><input>105u</input><input>109.0</input></testcase>")
	putFile(t, "bad.dict", "\"fine\"\nbroken\n")
	sources := filesIn("in")

	for _, strategy := range []string{"auto", "paper"} {
		_, stderr := fizz(t, statusFindings,
			"fuzz locked.fizz --corpus in/a,b --corpus in/suite --jobs 1 --max-execs 1 -o "+strategy+" --strategy "+strategy)
		require.Contains(t, stderr, "in/suite/torn.xml is not a Test-Comp test")
		s := readSummary(t, strategy)
		require.Equal(t, s.Coverage.Branches, s.Coverage.BranchesCovered)
		require.Len(t, s.Findings, 1)
		require.GreaterOrEqual(t, s.Tests, 2)
		require.Subset(t, contentsOf(strategy+"/corpus"), []string{"sesame", "simsim"})
	}

	for line, want := range map[string]string{
		"fuzz locked.fizz -o auto --overwrite --corpus auto/corpus": "is in the output folder",
		"fuzz locked.fizz -o auto --overwrite --corpus missing":     "missing",
		"fuzz locked.fizz -o auto --overwrite --dict none.dict":     "cannot read the dictionary",
		"fuzz locked.fizz -o auto --overwrite --sync bad.dict":      "not a folder",
		"fuzz locked.fizz -o auto --overwrite --log xml":            "auto, plain, json",
		"fuzz locked.fizz -o in/out --corpus in":                    "only reads",
		"merge -o in/out locked.fizz in":                            "only reads",
		"merge locked.fizz in":                                      "-o OUT",
	} {
		_, stderr := fizz(t, statusFailed, line)
		require.Contains(t, stderr, want, line)
		require.Contains(t, contentsOf("auto/corpus"), "sesame", line)
	}

	taken := fmt.Sprintf("small/%x", sha1.Sum([]byte("sesame")))
	putFile(t, taken, "mine")
	for _, added := range []string{"added       2", "added       0"} {
		stdout, stderr := fizz(t, 0, "merge -o small locked.fizz in")
		require.Contains(t, stdout, added)
		require.Contains(t, stderr, "in/a,b/crash crashes the target")
		require.Equal(t, []string{"mine", "sesame", "simsim"}, contentsOf("small"))
		require.Equal(t, "mine", filesIn("small")[taken])
	}
	require.Equal(t, sources, filesIn("in"))
}

func runInBackground(t *testing.T, cmd *exec.Cmd) (stop func()) {
	var log strings.Builder
	cmd.Stdout, cmd.Stderr = &log, &log
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	require.NoError(t, cmd.Start())
	stop = func() {
		_ = cmd.Cancel() // it may have ended
		_ = cmd.Wait()
	}
	t.Cleanup(func() {
		stop()
		if t.Failed() {
			t.Log(log.String())
		}
	})
	return stop
}

func awaitInput(t *testing.T, folder, input string) {
	t.Helper()
	require.Eventually(t, func() bool { return slices.Contains(contentsOf(folder), input) },
		2*time.Minute, 50*time.Millisecond, "%s never got %q", folder, input)
}

func TestSyncWithAFL(t *testing.T) {
	lockedTarget(t)
	putFile(t, "nondet.c", "#include <stdio.h>\nchar __VERIFIER_nondet_char(void) { return getchar(); }")
	compile := exec.CommandContext(t.Context(), "afl-clang-fast", "-o", "locked.afl", "locked.c", "nondet.c")
	compile.Env = append(os.Environ(), "AFL_DONT_OPTIMIZE=1")
	log, err := compile.CombinedOutput()
	require.NoError(t, err, "%s", log)
	putFile(t, "for-fizz/1", "sesame")
	putFile(t, "for-afl/1", "simsim")

	stopFizz := runInBackground(t, command(t, "fuzz locked.fizz --corpus for-fizz --sync sync --jobs 1 --time 0"))
	awaitInput(t, "sync", "sesame")
	afl := exec.CommandContext(t.Context(), "afl-fuzz", "-M", "main", "-t", "10000", "-i", "for-afl", "-o", "sync", "./locked.afl")
	afl.Env = append(os.Environ(), "AFL_IMPORT_FIRST=1", "AFL_NO_UI=1", "AFL_NO_AFFINITY=1", "AFL_SKIP_CPUFREQ=1",
		"AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1")
	stopAFL := runInBackground(t, afl)
	awaitInput(t, "sync/main/queue", "sesame")
	awaitInput(t, "fizz-out/corpus", "simsim")
	stopAFL()
	putFile(t, "sync/main/crashes/id:000000,sig:11", "kaboom")
	awaitInput(t, "fizz-out/findings", "kaboom")
	stopFizz()

	// What AFL++ really writes, read as a corpus.
	stdout, _ := fizz(t, 0, "merge -o small locked.fizz sync/main")
	inputs, err := filepath.Glob("sync/main/*/id:*")
	require.NoError(t, err)
	require.Contains(t, stdout, fmt.Sprintf("read        %d\n", len(inputs)))
}
