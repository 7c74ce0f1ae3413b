package ordeal

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755))
	}
}

func assertFaults(t *testing.T, faults []string, want ...string) {
	t.Helper()
	assert.Len(t, faults, len(want))
	for _, fault := range want {
		assert.Contains(t, strings.Join(faults, "\n"), fault)
	}
}

func TestDamagedResultsAreNoticed(t *testing.T) {
	out := t.TempDir()
	write(t, out, map[string]string{
		"judge": "#!/bin/sh\nread word\n[ \"$word\" = bug ] && kill -TERM $$\n",

		"corpus/a9993e364706816aba3e25717850c26c9cd0d89d": "abc",
		"corpus/b9993e364706816aba3e25717850c26c9cd0d89d": "ab",

		"test-suite/metadata.xml": "<test-metadata/>",
		"test-suite/cut.xml":      "<testcase><input>1</input>",
		"test-suite/empty.xml":    "",
		"findings/a/finding.json": "{}", "findings/a/input": "bug",
		"findings/b/finding.json": "{}", "findings/b/input": "bug",
		"findings/c/finding.json": "{}", "findings/c/input": "fine",
	})
	r := readWhole(out)
	r.judgeFindings(t.Context(), out, filepath.Join(out, "judge"))
	r.keeps(&results{inputs: []string{"gone"}, bugs: []syscall.Signal{syscall.SIGTERM, syscall.SIGFPE}, covered: 1})
	assertFaults(t, r.faults, "b9993e", "cut.xml", "empty.xml", "b repeats", "c is false",
		"lost the input gone", "floating point", "fell from 1 to 0")
}

func TestLeftoversAndPanicsAreNoticed(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, map[string]string{"fizz": "#!/bin/sh\n: > \"$TMPDIR/litter\"\nsleep 60 &\necho 'panic: oh'\n"})
	o := &Ordeal{Fizz: filepath.Join(dir, "fizz")}
	_, faults, err := o.execute(t.Context(), run{dir: dir})
	require.NoError(t, err)
	assert.Regexp(t, `(?s)left the process \d+ .*left the file litter.*panic: oh`, strings.Join(faults, "\n"))
}
