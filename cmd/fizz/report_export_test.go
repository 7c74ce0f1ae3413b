package main

import (
	"archive/zip"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// regression builds an export by the command that fizz printed, with another compiler, and runs it.
func regression(t *testing.T, advice, compiler string, status int) string {
	t.Helper()
	build := regexp.MustCompile(`(?m)^  cc (.*)$`).FindStringSubmatch(advice)
	require.NotNil(t, build, advice)
	out, err := exec.Command("sh", "-c", compiler+" -Wall -Wextra -Werror "+build[1]).CombinedOutput()
	require.NoError(t, err, "%s", out)
	cmd := exec.Command("./regression")
	cmd.Env = append(os.Environ(), "FIZZ_TIMEOUT=120")
	out, _ = cmd.CombinedOutput()
	require.Equal(t, status, cmd.ProcessState.ExitCode(), "%s", out)
	return string(out)
}

const typedProgram = `void abort(void), exit(int);
char __VERIFIER_nondet_char(void); long __VERIFIER_nondet_long(void); _Bool __VERIFIER_nondet_bool(void);
unsigned long long __VERIFIER_nondet_ulonglong(void);
float __VERIFIER_nondet_float(void); double __VERIFIER_nondet_double(void);
void reach_error(void) {}
int main(void) {
  if (__VERIFIER_nondet_char() != -100) abort();
  if (__VERIFIER_nondet_long() != -(long)sizeof(long) * 1000) exit(3);
  if (__VERIFIER_nondet_ulonglong() != 18446744073709551000ULL) return 1;
  if (__VERIFIER_nondet_float() != 0.15625f) return 2;
  if (__VERIFIER_nondet_double() != -0x1.23456789abcdep-40) return 3;
  if (__VERIFIER_nondet_bool()) reach_error();
  return 0;
}
`

func TestExportReplaysTypedValues(t *testing.T) {
	for _, width := range []string{"", "--m32"} {
		t.Run(width, func(t *testing.T) {
			inFolder(t, map[string]string{"p.c": typedProgram})
			fizz(t, 1, reportRun+"--max-execs 20000 p.c "+width)
			advice, _ := fizz(t, 0, "export out -o test.c")
			require.Regexp(t, "FAIL findings/reach_error.*: called reach_error", regression(t, advice, "clang", 1))

			require.NoError(t, os.WriteFile("p.c", []byte(strings.Replace(typedProgram, "reach_error();", "return 4;", 1)), 0o666))
			require.Contains(t, regression(t, advice, "gcc --coverage", 0), " 0 failed")
			out, err := exec.Command("gcov", "-b", "-n", "regression-p.gcda").CombinedOutput()
			require.NoError(t, err, "%s", out)
			require.Contains(t, string(out), "Taken at least once:100.00% of 12")
		})
	}
}

func TestExportDefinesWhatTheBuildStubbed(t *testing.T) {
	const driver = `int __VERIFIER_nondet_int(void); void reach_error(void);
struct big { long words[8]; };
extern long jiffies, table[], wide[1000];
long long count(void); void *lookup(int); void release(void *); struct big fetch(void);
float ratio(void); long double precise(void);
__attribute__((noreturn)) void panic(void);
int unmentioned(void);
__attribute__((unused)) static int unused(void) { return unmentioned(); }
int main(void) {
  int x = __VERIFIER_nondet_int();
  if (x == 1) panic();
  release(lookup(x));
  (void)fetch();
  __asm__ volatile("" : : "i"(&jiffies));
  wide[999] = 7;
  if (jiffies + table[9] + count() + (long)lookup(1) + ratio() + precise() + wide[999] == x) reach_error();
  return 0;
}
`
	for _, width := range []string{"", "--m32"} {
		t.Run(width, func(t *testing.T) {
			inFolder(t, map[string]string{"p.c": driver})
			fizz(t, 1, reportRun+"--max-execs 5000 p.c "+width)
			advice, _ := fizz(t, 0, "export out")
			for _, compiler := range []string{"gcc", "clang"} {
				out := regression(t, advice, compiler, 1)
				require.Regexp(t, "FAIL findings/reach_error.*: called reach_error", out)
				require.Contains(t, out, "2 passed, 2 failed")
			}
		})
	}
}

func TestExportReplaysBytes(t *testing.T) {
	const check = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int check(const void *data, size_t size) {
  if (size >= 8 && !memcmp(data, "\0001\"?\?/\\\377", 8)) { fputs("boom\n", stderr); abort(); }
  return 0;
}
`
	const read = "char b[16]; size_t n = fread(b, 1, sizeof b, f); return check(b, n); }"
	for name, c := range map[string]struct{ code, args string }{
		"harness": {code: "int LLVMFuzzerTestOneInput(const unsigned char *d, size_t n) { return check(d, n); }"},
		"stdin":   {code: "int main(void) { FILE *f = stdin; " + read},
		"file":    {`int main(int argc, char **argv) { FILE *f = fopen(argv[argc - 1], "r"); ` + read, " -- -x @@"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"p.c": check + c.code})
			require.NoError(t, os.Mkdir("seeds", 0o777))
			require.NoError(t, os.WriteFile("seeds/bad", []byte("\x001\"??/\\\xff"), 0o666))
			fizz(t, 0, "build p.c")
			fizz(t, 1, "fuzz --seed 1 --jobs 1 --run-time 1m --max-execs 100 --corpus seeds -o out p.fizz"+c.args)
			advice, _ := fizz(t, 0, "export out")
			require.Regexp(t, "FAIL findings/.*: Aborted\nboom", regression(t, advice, "gcc", 1))
			require.NoError(t, os.WriteFile("p.c", []byte(strings.Replace(check, "abort();", "", 1)+c.code), 0o666))
			regression(t, advice, "clang", 0)
			_, stderr := fizz(t, 2, "export out --format zip")
			require.Contains(t, stderr, "no Test-Comp suite")
		})
	}
}

func TestExportZipAndOthersFiles(t *testing.T) {
	inFolder(t, map[string]string{"p.c": safeProgram})
	fizz(t, 0, reportRun+"--max-execs 2000 p.c")
	fizz(t, 2, "export out -o p.c")
	require.Equal(t, safeProgram, contentOf(t, "p.c"))
	fizz(t, 2, "export out --format tar")

	fizz(t, 0, "export out -o suite.zip")
	fizz(t, 0, "export out -o suite.zip") // its own file
	archive, err := zip.OpenReader("suite.zip")
	require.NoError(t, err)
	defer archive.Close()
	paths, err := filepath.Glob("out/test-suite/*")
	require.NoError(t, err)
	require.Len(t, archive.File, 3)
	for _, path := range paths {
		data, err := fs.ReadFile(archive, filepath.Base(path))
		require.NoError(t, err)
		require.Equal(t, contentOf(t, path), string(data))
	}
}

func TestExportLeavesOutADeletedFinding(t *testing.T) {
	inFolder(t, map[string]string{"p.c": buggyProgram})
	fizz(t, 1, reportRun+"--max-execs 20000 --goal error p.c")
	require.NoError(t, os.RemoveAll("out/findings"))
	advice, _ := fizz(t, 0, "export out")
	require.Contains(t, advice, " 0 of the findings' inputs")
}

func TestExportHasFindingsThatAKillKeptFromTheSummary(t *testing.T) {
	inFolder(t, map[string]string{"p.c": typedProgram})
	fizz(t, 1, reportRun+"--max-execs 20000 --goal error p.c")
	require.NoError(t, os.WriteFile("out/summary.json", []byte(`{"format": 1, "stop_reason": "running"}`), 0o666))
	require.NoError(t, os.Remove("out/ledger.json"))
	advice, _ := fizz(t, 0, "export out")
	require.Regexp(t, "FAIL findings/reach_error.*: called reach_error", regression(t, advice, "clang", 1))
	fizz(t, 0, "report out")
	require.Contains(t, contentOf(t, "out/report.html"), "reach_error-p.c-12")
}
