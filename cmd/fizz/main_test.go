package main

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/results/output"
)

const (
	safeProgram  = "int main(void) { if (__VERIFIER_nondet_int() == 7) return 1; return 0; }"
	buggyProgram = "int main(void) { if (__VERIFIER_nondet_int() == 77777) reach_error(); return 0; }"
)

// TestMain lets the test binary stand in for fizz, so that tests see a real process.
func TestMain(m *testing.M) {
	if os.Getenv("FIZZ_TEST_MAIN") != "" {
		main()
		return
	}
	m.Run()
}

// inFolder moves the test into a new folder that holds the given files.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		require.NoError(t, os.WriteFile(name, []byte(content), 0o666))
	}
}

func command(t *testing.T, line string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, strings.Fields(line)...)
	cmd.Args[0] = "fizz"
	cmd.Env = append(os.Environ(), "FIZZ_TEST_MAIN=1", "FIZZ_LIB="+buildtest.Lib())
	return cmd
}

func fizz(t *testing.T, status int, line string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	cmd := command(t, line)
	cmd.Stdout, cmd.Stderr = &out, &errs
	err := cmd.Run()
	require.Equal(t, status, cmd.ProcessState.ExitCode(), "fizz %s: %v\n%s%s", line, err, &out, &errs)
	return out.String(), errs.String()
}

func readSummary(t *testing.T, folder string) (s output.Summary) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(folder, "summary.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &s))
	return s
}

func TestHelp(t *testing.T) {
	for line, want := range map[string]string{
		"--version":        version,
		"--help":           "Examples:",
		"help fuzz":        "--max-execs",
		"build a.c --help": "--sanitize",
	} {
		stdout, _ := fizz(t, 0, line)
		require.Contains(t, stdout, want)
	}
}

func TestFailures(t *testing.T) {
	inFolder(t, map[string]string{
		"safe.c":   safeProgram,
		"broken.c": "int main(void) { return x; }",
		"typo.c":   "int main(void) { return __VERIFIER_nondetint(); }",
		"p.prp":    "CHECK( init(main()), LTL(F end) )",
	})
	for line, want := range map[string]string{
		"":                              "no command",
		"fuz":                           `unknown command "fuz"`,
		"--colour":                      "see fizz --help",
		"build":                         "no file to build",
		"build safe.c --clang no-clang": "cannot run the compiler no-clang",
		"run broken.c":                  "broken.c:1:25: error",
		"run typo.c":                    "no function __VERIFIER_nondetint",
		"run safe.c --property p.prp":   "LTL(F end)",
		"run safe.c -o .":               "files that fizz did not write",
		"fuzz":                          "takes one target",
		"fuzz /bin/true":                "fizz build",
		"fuzz safe.c":                   "fizz build",
	} {
		stdout, stderr := fizz(t, statusFailed, line)
		require.Contains(t, stderr, want, line)
		require.Empty(t, stdout, line)
	}
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	require.Len(t, left, 4)
}

func TestBuildThenFuzz(t *testing.T) {
	inFolder(t, map[string]string{"safe.c": safeProgram})
	stdout, _ := fizz(t, 0, "build safe.c")
	require.Equal(t, "safe.fizz\n", stdout)
	stdout, _ = fizz(t, 0, "fuzz safe.fizz --time 5")
	require.Contains(t, stdout, "branches    2/2 (100.0%)")
	require.FileExists(t, "fizz-out/test-suite/metadata.xml")

	_, stderr := fizz(t, statusFailed, "fuzz safe.fizz")
	require.Contains(t, stderr, "--overwrite")
}

func TestRunReportsFindingAndKeepsTarget(t *testing.T) {
	inFolder(t, map[string]string{"bug.c": buggyProgram})
	stdout, _ := fizz(t, statusFindings, "run bug.c --m32 --goal error -o out")
	s := readSummary(t, "out")
	require.Len(t, s.Findings, 1)
	require.Contains(t, stdout, filepath.Join("out", s.Findings[0].Input))

	fizz(t, statusFindings, "fuzz out/target --goal error -o out --overwrite")
}

func TestSignalEndsCampaignCleanly(t *testing.T) {
	inFolder(t, map[string]string{"hard.c": `
		int main(void) {
		  unsigned x = __VERIFIER_nondet_int();
		  while (__VERIFIER_nondet_int() > 0)
		    if (x * x == 2) return 1;
		  return 0;
		}`})
	cmd := command(t, "run hard.c --jobs 1")
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	progress, err := bufio.NewReader(stderr).ReadString('\n')
	require.NoError(t, err)
	require.Contains(t, progress, "branches")

	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(t, cmd.Wait())
	require.Equal(t, "interrupted", readSummary(t, "fizz-out").StopReason)
}
