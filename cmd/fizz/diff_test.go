package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/results/output"
)

// change writes p.c without the headers, and a diff that adds each line which ends in "// new".
func (p *project) change(source string) {
	p.put("p.c", source)
	lines := strings.Split(source, "\n")
	body, old := "", 0
	for _, line := range lines {
		if strings.HasSuffix(line, "// new") {
			body += "+" + line + "\n"
		} else {
			body, old = body+" "+line+"\n", old+1
		}
	}
	p.put("change.diff", fmt.Sprintf("--- a/p.c\n+++ b/p.c\n@@ -1,%d +1,%d @@\n%s", old, len(lines), body))
}

func locations(lines []output.ChangedLine) (list []string) {
	for _, line := range lines {
		list = append(list, line.Location)
	}
	return list
}

func TestSummaryNamesTheChangedLinesThatNoInputReached(t *testing.T) {
	p := newProject(t, "")
	p.change(`volatile int sink, *nowhere;
static void crash(int x) {
  *nowhere = x; // new
  if (x == 3) sink = 3;
}
void (*volatile call)(int) = crash;
void uncalled(void) { sink = 4; } // new
int LLVMFuzzerTestOneInput(const unsigned char *d, unsigned long n) {
  if (n < 2) return 0;
  if (d[0] == 'r') {
    sink = 5; // new
    return -1;
  }
  if (d[0] == 'c') call(d[1]);
  if (d[0] * d[0] == 2) // new
    sink = 2; // new
  sink = d[1] * d[1] == 3 ?
    *nowhere :
    6; // new
#define TRACE(x)
  if (d[1] * d[1] == 5)
    TRACE(7); // new
  return 0;
}`)
	p.harness("")
	const flags = " --time 0 --max-execs 5000 --diff change.diff"
	check := func(out string) {
		d := p.summary().Diff
		require.Equal(t, []string{"p.c:7", "p.c:16"}, locations(d.Unreached))
		require.Equal(t, []int{6, 4}, []int{d.Lines, d.Reached}, "a crash and a rejected input reach their lines too")
		require.Contains(t, out, "p.c:16: sink = 2;")
		require.NotContains(t, out, "p.c:15")
	}
	check(p.fizz(1, "fuzz t -j2"+flags))
	check(p.fizz(1, "fuzz t -j1 --resume"+flags))
	p.fizz(0, "report fizz-out --markdown page.md")
	require.Contains(t, p.get("page.md"), "`p.c:16`")

	p.put("change.diff", "")
	require.Contains(t, p.fizz(1, "fuzz t -j1 --resume"+flags), "changes no code of the target")
	p.put("change.diff", "no diff\n")
	require.Contains(t, p.fizz(2, "fuzz t --overwrite"+flags), "change.diff is not a unified diff")
	require.NotEmpty(t, p.summary().Findings, "the earlier results stay")
}

// The solver would try the decoys first, and mutation alone finds neither number.
func TestDiffSteersToALineAndToItsBug(t *testing.T) {
	p := newProject(t, "")
	p.change(`int __VERIFIER_nondet_int(void);
#define DECOY hits += (x * y * 2 == 7654321);
#define FOUR(what) what what what what
static int changed(int y) {
  return 1000 / (y * 13 - 1299987); // new
}
int main(void) {
  int x = __VERIFIER_nondet_int(), y = __VERIFIER_nondet_int(), hits = 0;
  if (x * 7 + 2 == 12345678) hits = changed(y);
  FOUR(FOUR(FOUR(FOUR(DECOY))))
  return hits;
}`)
	const flags = " -j1 --seed 1 --time 0 --max-execs 20000 --diff change.diff"
	p.fizz(1, "run p.c"+flags)
	require.Equal(t, []string{"SIGFPE"}, p.labels())
	p.fizz(0, "fuzz fizz-out/target -o plain --without diff"+flags)
	require.Equal(t, []string{"p.c:5"}, locations(readSummary(t, p.path("plain")).Diff.Unreached))
}

func TestLineAfterACallThatCrashesIsNotReached(t *testing.T) {
	p := newProject(t, "")
	p.change(`int __VERIFIER_nondet_int(void);
volatile int sink, *nowhere;
static void crash(void) { *nowhere = 1; }
int main(void) {
  if (__VERIFIER_nondet_int() == 7) {
    crash(); // new
    sink = 1; // new
  }
  return 0;
}`)
	p.fizz(1, "run p.c -j1 --seed 1 --time 0 --max-execs 2000 --diff change.diff")
	require.Equal(t, 1, p.summary().Diff.Reached)
	require.Equal(t, []string{"p.c:7"}, locations(p.summary().Diff.Unknown))
}
