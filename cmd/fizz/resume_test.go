package main

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"fizz/server/results/output"
)

func filesLike(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	return paths
}

// requireValidSuite returns the content of each test.
func requireValidSuite(t *testing.T, folder string) (tests []string) {
	t.Helper()
	require.FileExists(t, filepath.Join(folder, "test-suite/metadata.xml"))
	for _, path := range filesLike(t, folder+"/test-suite/test-*.xml") {
		tests = append(tests, contentOf(t, path))
		require.NoError(t, xml.Unmarshal([]byte(tests[len(tests)-1]), new(struct{})), path)
	}
	return tests
}

// startUntil starts an endless campaign in fizz-out, and returns once its summary is as wanted.
func startUntil(t *testing.T, line string, wanted func(*output.Summary) bool) (*exec.Cmd, *strings.Builder) {
	t.Helper()
	cmd, stderr := command(t, line+" --jobs 1 --time 0"), new(strings.Builder)
	cmd.Stderr = stderr
	require.NoError(t, cmd.Start())
	require.Eventually(t, func() bool {
		s, err := output.ReadSummary("fizz-out")
		return err == nil && s.StopReason == "running" && wanted(s)
	}, 2*time.Minute, 10*time.Millisecond)
	return cmd, stderr
}

// requireNothingLeft checks that no process runs the target, and that the temporary folder is empty.
func requireNothingLeft(t *testing.T, target string) {
	t.Helper()
	file, err := os.Stat(target)
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		for _, path := range filesLike(t, "/proc/[0-9]*/exe") {
			running, err := os.Stat(path)
			if err == nil && os.SameFile(file, running) {
				return false
			}
		}
		return true
	}, time.Minute, 10*time.Millisecond)
	require.Empty(t, filesLike(t, os.TempDir()+"/*"))
}

func TestResumeAfterKillAndRebuild(t *testing.T) {
	inFolder(t, map[string]string{"bugs.c": twoBugs})
	t.Setenv("TMPDIR", t.TempDir())
	cmd, _ := startUntil(t, "run bugs.c --resume", func(s *output.Summary) bool { return len(s.Findings) == 2 && s.Coverage.BranchesCovered == 7 })
	_, stderr := fizz(t, statusFailed, "fuzz fizz-out/target --resume")
	require.Contains(t, stderr, "in use")
	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())
	killed := readSummary(t, "fizz-out")
	requireValidSuite(t, "fizz-out")
	for i, input := range filesLike(t, "fizz-out/corpus/*") {
		if i%2 == 0 {
			require.NoError(t, os.Remove(input))
		}
	}

	fizz(t, statusFindings, "fuzz fizz-out/target --resume"+budget+"1")
	s := readSummary(t, "fizz-out")
	require.Equal(t, findingNames(killed), findingNames(s))
	require.Equal(t, killed.Coverage.BranchesCovered, s.Coverage.BranchesCovered)
	require.Equal(t, killed.Executions+1, s.Executions)
	require.Equal(t, killed.Timeline, s.Timeline[:len(killed.Timeline)])
	require.Greater(t, s.Seconds, killed.Seconds)
	require.Len(t, requireValidSuite(t, "fizz-out"), s.Tests)
	require.NoDirExists(t, "fizz-out/.fizz-tmp")
	requireNothingLeft(t, "fizz-out/target")

	// One bug is fixed, and the other moves down a line.
	mended := "\n" + strings.Replace(twoBugs, "100 / (y - 5)", "0", 1)
	require.NoError(t, os.WriteFile("bugs.c", []byte(mended), 0o666))
	fizz(t, statusFindings, "run bugs.c --resume"+budget+"20000")
	s = readSummary(t, "fizz-out")
	require.Equal(t, findingNames(killed), findingNames(s))
	require.True(t, findingNamed(t, s, "SIGFPE").Stale)
	require.Equal(t, "bugs.c:6:16", findingNamed(t, s, "assert").Location)
	fizz(t, 0, "fuzz fizz-out/target --resume --known assert-bugs.c-5-16"+budget+"1")

	require.NoError(t, os.WriteFile("bugs.c", []byte("syntax error"), 0o666))
	fizz(t, statusFailed, "run bugs.c --overwrite")
	require.Len(t, filesLike(t, "fizz-out/findings/*/input"), 2)
}

func TestResumeFirstFormat(t *testing.T) {
	fixture, err := filepath.Abs("../../testdata/findings/format1")
	require.NoError(t, err)
	inFolder(t, map[string]string{"bugs.c": twoBugs})
	require.NoError(t, os.CopyFS("fizz-out", os.DirFS(fixture)))
	old := readSummary(t, fixture)

	fizz(t, statusFindings, "run bugs.c --resume"+budget+"1")
	s := readSummary(t, "fizz-out")
	require.Equal(t, findingNames(old), findingNames(s))
	for _, f := range s.Findings {
		require.False(t, f.Stale)
		require.Equal(t, contentOf(t, fixture, f.Input), contentOf(t, "fizz-out", f.Input))
	}
	require.Equal(t, old.Coverage, s.Coverage)
	require.Equal(t, old.Analyses["mutation"], s.Analyses["mutation"])
	require.GreaterOrEqual(t, s.Corpus, len(filesLike(t, fixture+"/corpus/*")))
	require.Len(t, requireValidSuite(t, "fizz-out"), s.Tests)

	require.NoError(t, os.WriteFile("fizz-out/summary.json", []byte(`{"format": 1, "exe`), 0o666))
	_, stderr := fizz(t, statusFindings, "fuzz fizz-out/target --resume"+budget+"1")
	require.Contains(t, stderr, "damaged")
	require.Equal(t, old.Coverage, readSummary(t, "fizz-out").Coverage)

	const newer = `{"format": 99, "findings": 3}`
	require.NoError(t, os.WriteFile("fizz-out/summary.json", []byte(newer), 0o666))
	_, stderr = fizz(t, statusFailed, "fuzz fizz-out/target --resume")
	require.Contains(t, stderr, "use a newer fizz")
	require.Equal(t, newer, contentOf(t, "fizz-out/summary.json"))
}

const strictOnly = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int argc, char **argv) {
  int c = getchar();
  if (argc == 3 && !strcmp(argv[1], "it's") && c == 'X') abort();
  return 0;
}`

func TestResumeGoesOnWithTheArguments(t *testing.T) {
	inFolder(t, map[string]string{"p.c": strictOnly})
	const runs = budget + "3000"
	fizz(t, 0, "run p.c"+runs)
	fizz(t, statusFindings, "fuzz fizz-out/target --overwrite"+runs+" -- it's --")
	resume := func(line string) (stdout, stderr string) {
		stdout, stderr = fizz(t, statusFindings, line)
		s := readSummary(t, "fizz-out")
		require.Equal(t, []string{"it's", "--"}, s.Args)
		require.Len(t, s.Findings, 1)
		require.False(t, s.Findings[0].Stale)
		return stdout, stderr
	}
	stdout, stderr := resume("fuzz fizz-out/target --resume" + budget + "1")
	require.Contains(t, stderr, "going on with the campaign's arguments")
	require.Regexp(t, `fizz-out/target -- 'it.*s' --  # go on`, stdout)

	_, stderr = resume("run p.c --resume" + budget + "1 -- -DFOR_CLANG")
	require.Contains(t, stderr, "the flags for clang were none and are now -DFOR_CLANG")

	require.NoError(t, os.WriteFile("fizz-out/summary.json", []byte("{"), 0o666))
	resume("fuzz fizz-out/target --resume" + budget + "1")

	require.NoError(t, os.Remove("fizz-out/summary.json"))
	require.NoError(t, os.Remove("fizz-out/ledger.json"))
	resume("fuzz fizz-out/target --resume" + budget + "1")
}

func TestFullDiskLosesNothing(t *testing.T) {
	inFolder(t, map[string]string{"bugs.c": twoBugs})
	cmd, stderr := startUntil(t, "run bugs.c", func(s *output.Summary) bool { return len(s.Findings) == 2 })
	require.NoError(t, unix.Prlimit(cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 100, Max: 100}, nil))
	require.Error(t, cmd.Wait())
	require.Equal(t, statusFailed, cmd.ProcessState.ExitCode())
	require.Contains(t, stderr.String(), "file too large")
	require.NotEmpty(t, requireValidSuite(t, "fizz-out"))

	fizz(t, statusFindings, "fuzz fizz-out/target --resume"+budget+"1")
	require.Len(t, readSummary(t, "fizz-out").Findings, 2)
}

func TestStubbornTargetStillEnds(t *testing.T) {
	inFolder(t, map[string]string{"p.c": `#include <signal.h>
#include <unistd.h>
int __VERIFIER_nondet_int(void);
int main(void) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, 0);
  if (__VERIFIER_nondet_int() == 0) return 0;
  for (;;) sleep(1000);
}`})
	t.Setenv("TMPDIR", t.TempDir())
	fizz(t, 0, "build p.c")
	fizz(t, 0, "fuzz p.fizz --run-time 50ms --overwrite"+budget+"5")
	require.Len(t, readSummary(t, "fizz-out").Hangs, 1)

	// No run ends by itself within the test's life.
	const fuzz = "fuzz p.fizz --run-time 1h --overwrite"
	fizz(t, 0, fuzz+" --time 1 --jobs 1")
	require.Equal(t, "time", readSummary(t, "fizz-out").StopReason)
	requireValidSuite(t, "fizz-out")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		cmd, _ := startUntil(t, fuzz, func(s *output.Summary) bool { return s.Tests > 0 })
		require.NoError(t, cmd.Process.Signal(signal))
		err := cmd.Wait()
		if signal != syscall.SIGKILL {
			require.NoError(t, err)
			require.Equal(t, "interrupted", readSummary(t, "fizz-out").StopReason)
			require.NoDirExists(t, "fizz-out/.fizz-tmp")
		}
		require.NotEmpty(t, requireValidSuite(t, "fizz-out"))
		requireNothingLeft(t, "p.fizz")
	}
}
