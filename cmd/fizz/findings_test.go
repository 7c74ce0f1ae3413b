package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/results/output"
)

const (
	budget = " --jobs 1 --time 0 --max-execs "
	// twoBugs is the program of testdata/findings/format1.
	twoBugs = `#include <assert.h>
int __VERIFIER_nondet_int(void);
int main(void) {
  int x = __VERIFIER_nondet_int(), y = __VERIFIER_nondet_int();
  if (x == 11) assert(y < 1000);
  if (x == 22) return 100 / (y - 5);
  if (x * x == 2) return 1;
  return 0;
}
`
)

func findingNames(s output.Summary) (names []string) {
	for _, f := range s.Findings {
		names = append(names, f.Name)
	}
	return names
}

func findingNamed(t *testing.T, s output.Summary, prefix string) output.Finding {
	t.Helper()
	for _, f := range s.Findings {
		if strings.HasPrefix(f.Name, prefix) {
			return f
		}
	}
	require.Failf(t, "no such finding", "%s among %v", prefix, findingNames(s))
	return output.Finding{}
}

func contentOf(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

func TestPrintedCommandReplaysTypedValues(t *testing.T) {
	inFolder(t, map[string]string{"bugs.c": twoBugs, "bad.xml": "<testcase><input>"})
	const folder = "it's;$out"
	stdout, _ := fizz(t, statusFindings, "run bugs.c -o "+folder+budget+"20000")
	f := findingNamed(t, readSummary(t, folder), "assert")
	require.Contains(t, stdout, f.Replay)

	shell := exec.CommandContext(t.Context(), "sh", "-c", f.Replay)
	shell.Dir, shell.Env = "/", command(t, "").Env
	shown, _ := shell.Output()
	require.Equal(t, statusFindings, shell.ProcessState.ExitCode())
	for _, want := range []string{"int 11\n", "int 1000\n", "by a failed assert", "#0 main bugs.c:5:16", "Assertion `y < 1000' failed"} {
		require.Contains(t, string(shown), want)
	}

	replay, finding := "replay "+folder+"/target ", filepath.Join(folder, "findings", f.Name)
	stdout, _ = fizz(t, statusFindings, replay+finding+"/test.xml")
	require.Contains(t, stdout, "int 1000\n")
	stdout, _ = fizz(t, 0, replay+finding+" --known "+f.Name)
	require.Contains(t, stdout, "(known)")
	fizz(t, statusFindings, replay+folder+" bad.xml --known "+f.Name)
	for args, want := range map[string]string{
		"": "takes a target and its inputs", "bad.xml": "not a Test-Comp test", "none": "no such file",
		folder + " --gdb": "takes one input", folder + " --known none.txt": "cannot read the known findings",
	} {
		_, stderr := fizz(t, statusFailed, replay+args)
		require.Contains(t, stderr, want)
	}

	stdout, _ = fizz(t, statusFindings, replay+finding+" --gdb")
	require.Contains(t, stdout, "Program received signal SIGABRT")
}

func TestMovedFolderReplaysAndResumes(t *testing.T) {
	inFolder(t, map[string]string{"seed": "x", "p.c": `#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) { if (argc > 2 && getc(fopen(argv[2], "r")) == 'x') abort(); }`})
	fizz(t, 0, "build p.c")
	fizz(t, statusFindings, "fuzz p.fizz -o out --corpus seed"+budget+"1 -- it's @@")
	// As an archive of a CI job has it.
	require.NoError(t, os.Rename("out", "moved"))
	require.NoError(t, os.Rename("p.fizz", "moved.fizz"))
	require.NoError(t, os.Remove("moved/"+output.MarkerFile))

	stdout, _ := fizz(t, 0, "replay moved.fizz moved/findings")
	require.Contains(t, stdout, `which this run lacks; add: -- 'it'"'"'s' @@`+"\n")
	stdout, _ = fizz(t, statusFindings, "replay moved.fizz moved -- it's @@")
	require.NotContains(t, stdout, "lacks")

	fizz(t, statusFailed, "fuzz moved.fizz -o moved --overwrite")
	fizz(t, statusFindings, "fuzz moved.fizz -o moved --resume"+budget+"1 -- it's @@")
	require.Regexp(t, "/moved.fizz'? .*/moved/findings/", readSummary(t, "moved").Findings[0].Replay)
}

func TestKnownFindingsOutlastMovedLines(t *testing.T) {
	inFolder(t, map[string]string{"bugs.c": twoBugs})
	fizz(t, statusFindings, "run bugs.c -o old"+budget+"20000")
	list := "\ufeff# seen before\r\n"
	for _, f := range readSummary(t, "old").Findings {
		list += f.ID + " # " + f.Name + "\r\n"
	}
	require.NoError(t, os.WriteFile("known.txt", []byte(list), 0o666))

	// A new bug takes the line and column of a known one.
	edited := strings.Replace(twoBugs, "  if (x == 11)", "  if (x == 33) assert(y != 4);\n\tif (x == 11)", 1)
	require.NoError(t, os.WriteFile("bugs.c", []byte(edited), 0o666))
	fizz(t, statusFindings, "run bugs.c -o new --known known.txt"+budget+"20000")
	known := map[string]bool{}
	for _, f := range readSummary(t, "new").Findings {
		known[f.Name] = f.Known
	}
	require.Equal(t, map[string]bool{"assert-bugs.c-5-16": false, "assert-bugs.c-6-15": true, "SIGFPE-bugs.c-7-27": true}, known)

	fizz(t, 0, "replay new/target old/findings --known old/summary.json")
	fizz(t, statusFindings, "replay new/target new/findings --known old")
	fizz(t, 0, "replay new/target new/findings --known old --known new/findings/assert-bugs.c-5-16")
}

func TestTargetThatIgnoresItsInputIsRefused(t *testing.T) {
	inFolder(t, map[string]string{"p.c": `#include <stdio.h>
int main(int argc, char **argv) {
  if (argc < 2) return fputs("usage: p FILE|-", stderr);
  FILE *in = argv[1][0] == '-' ? stdin : fopen(argv[1], "r");
  return getc(in) == 'x' ? 3 : 0;
}`})
	fizz(t, 0, "build p.c")
	_, stderr := fizz(t, statusFailed, "fuzz p.fizz --time 0")
	require.Contains(t, stderr, "put @@")
	require.Contains(t, stderr, "usage: p FILE")
	_, stderr = fizz(t, statusFailed, "fuzz p.fizz --time 0 -- - @@")
	require.Contains(t, stderr, "leave out @@")
	require.NoDirExists(t, "fizz-out")

	_, stderr = fizz(t, 0, "fuzz p.fizz --max-len 3"+budget+"200 -- @@")
	require.NotContains(t, stderr, "warning")
	s := readSummary(t, "fizz-out")
	require.Equal(t, "file", s.Input)
	require.Equal(t, 1.0, s.Stability)
	inputs, err := filepath.Glob("fizz-out/corpus/*")
	require.NoError(t, err)
	require.Len(t, inputs, s.Corpus)
	for _, input := range inputs {
		require.LessOrEqual(t, len(contentOf(t, input)), 3)
	}
}
