package unit

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/unit/plan"
)

// inFolder moves the test into a new folder with a copy of a file of testdata, and returns options for that.
func inFolder(t *testing.T, name string, runs uint64) (Options, string) {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile(name, text, 0o666))
	return Options{Files: []string{name}, Output: "out", MaxExecs: runs, Seed: 1, Jobs: 2, Lib: buildtest.Lib(), Progress: io.Discard}, string(text)
}

func generate(t *testing.T, o Options) *Report {
	reports, err := Run(t.Context(), o)
	require.NoError(t, err)
	require.NoError(t, reports[0].Err)
	require.Empty(t, reports[0].Notes)
	return reports[0]
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func shell(t *testing.T, line string) (string, error) {
	said, err := exec.CommandContext(t.Context(), "sh", "-c", line).CombinedOutput()
	return string(said), err
}

func TestCorrectCodeGetsStrongTestsAndNoFinding(t *testing.T) {
	o, code := inFolder(t, "kinds.c", 72_000)
	report := generate(t, o)
	assert.Empty(t, report.Findings)
	for _, f := range report.Functions {
		switch f.Name {
		case "first_of":
			assert.Contains(t, f.Skipped, "variable arguments")
		default:
			assert.Positive(t, f.Tests, f.Name)
			assert.Equal(t, f.Branches.Of, f.Branches.Count, f.Name)
			assert.Equal(t, f.Conditions.Of, f.Conditions.Count, f.Name)
		}
	}
	tests := read(t, report.Tests)
	for _, want := range []string{
		"share: parts > 0", "length is within the size of data", "out is large enough", "ring_init(&r);", "i < 40; i++) ring_put(&r, ",
		`CHECK_STRING(system_stub.call[0].command, "touch was-run");`, "UART_target.status = ", "cells of history_init is not empty",
	} {
		assert.True(t, strings.Contains(tests, want), want)
	}
	for _, compiler := range []string{"gcc -O2", "clang -fsyntax-only"} {
		said, err := shell(t, compiler+" -std=c99 -D_POSIX_C_SOURCE=200809L -Wall -Wextra -Werror -I. out/test_kinds.c -o tests && ./tests")
		require.NoError(t, err, said)
	}
	assert.NoFileExists(t, "was-run")

	// Each change is in another function, so one build shows them all.
	changes := map[string][2]string{
		"ring_init": {"r->head = r->count = 0", "r->count = 0"}, "area": {"f.layer == 5", "0"}, "checksum": {"* 31", "* 32"},
		"to_hex": {"0 : 4", "0 : 5"}, "ticket": {"wanted > threshold", "wanted >= threshold"}, "wipe": {"removed", "deleted"},
		"count_matches": {"matches(list->value)", "matches(0)"}, "ring_get": {"r->count--;", ""},
	}
	for _, change := range changes {
		require.Contains(t, code, change[0])
		code = strings.Replace(code, change[0], change[1], 1)
	}
	require.NoError(t, os.WriteFile("kinds.c", []byte(code), 0o666))
	said, err := shell(t, report.Command)
	require.Error(t, err)
	assert.Regexp(t, `result_2: expected \d+, actual \d+`, said)
	for name := range changes {
		assert.Contains(t, said, "FAIL test_"+name)
	}
}

func findingsOf(r *Report) (functions []string) {
	for _, found := range r.Findings {
		functions = append(functions, found.Function)
	}
	return functions
}

func TestFaultsThatACallerCanMeetAreFindings(t *testing.T) {
	o, _ := inFolder(t, "faults.c", 18_000)
	report := generate(t, o)
	assert.Equal(t, []string{"sum", "volume", "greet", "label", "behead"}, findingsOf(report))
	tests, reproducers := read(t, report.Tests), read(t, report.Reproducers)
	assert.Contains(t, reproducers, "volume(77)")
	assert.Contains(t, tests, "ratio: its callers in this file avoid a division by zero")
	assert.Contains(t, tests, "peek: cell is not NULL")

	o.Jobs = 1
	generate(t, o)
	assert.Equal(t, tests, read(t, report.Tests), "a seed repeats the file")
	assert.Equal(t, reproducers, read(t, report.Reproducers))

	require.NoError(t, os.WriteFile(report.Tests, []byte("// mine\n"+tests), 0o666))
	_, err := Run(t.Context(), o)
	require.ErrorContains(t, err, "--overwrite")

	o.Overwrite, o.Functions, o.MaxExecs = true, []string{"scale", "greet", "peek"}, 9000
	o.Rules = map[string]plan.Rules{"greet": {Assumed: []string{"name && strlen(name) < 8"}}, "peek": {Allowed: []string{"cell"}}}
	assert.Equal(t, []string{"volume", "peek"}, findingsOf(generate(t, o)))
}
