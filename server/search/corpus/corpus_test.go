package corpus_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/corpus"
	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
}

func names(t *testing.T, source trace.Source, paths ...string) (list []string) {
	t.Helper()
	entries, err := corpus.List(source, paths...)
	require.NoError(t, err)
	for _, e := range entries {
		list = append(list, e.Name)
	}
	return list
}

func TestListLeavesOutBookkeeping(t *testing.T) {
	t.Chdir(t.TempDir())
	inputs := strings.Fields(`all/afl/main/crashes/id:0 all/afl/main/crashes.2024-01-01/id:0 all/afl/main/hangs/id:0
		all/afl/main/queue/id:0 all/fizz/corpus/a all/fizz/findings/bug/input all/fizz/test-suite/test-1.xml
		all/lib/README.txt all/lib/deep/er/b all/lib/queue/c`)
	for _, path := range append(strings.Fields(`all/afl/main/fuzzer_stats all/afl/main/cmdline all/afl/main/.cur_input
		all/afl/main/crashes/README.txt all/afl/main/queue/.state/auto_extras/a all/fizz/.fizz all/fizz/target
		all/fizz/summary.json all/fizz/findings/bug/finding.json all/fizz/findings/bug/stderr
		all/fizz/test-suite/metadata.xml all/fizz/test-suite/notes.txt all/lib/.gitkeep`), inputs...) {
		write(t, path, "x")
	}
	require.NoError(t, os.Symlink("..", "all/lib/loop"))
	require.NoError(t, os.Symlink("nowhere", "all/lib/dangling"))
	require.NoError(t, syscall.Mkfifo("all/lib/pipe", 0o666))
	require.Equal(t, inputs, names(t, trace.Nondet, "all"))
	require.Equal(t, inputs[4:6], names(t, trace.Harness, "all/fizz/"))
	require.Equal(t, inputs[:1], names(t, trace.Harness, "all/afl/main/crashes"))

	_, err := corpus.List(trace.Nondet, "missing")
	require.ErrorContains(t, err, "missing")
}

func TestRead(t *testing.T) {
	t.Chdir(t.TempDir())
	const test = "<testcase><input>0x102</input><input>'a'</input></testcase>"
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range []string{"test-suite/metadata.xml", "test-suite/1.xml", "__MACOSX/test-suite/._1.xml"} {
		member, err := archive.Create(name)
		require.NoError(t, err)
		fmt.Fprint(member, test)
	}
	require.NoError(t, archive.Close())
	for name, content := range map[string]string{
		"test.XML": test, "unnamed": test, "raw": "<xyz", "suite.zip": packed.String(), "bad.xml": "<testcase>", "huge": "",
	} {
		write(t, name, content)
	}
	require.NoError(t, os.Truncate("huge", 1<<40))
	read := func(source trace.Source, path string) (string, error) {
		entries, err := corpus.List(source, path)
		require.NoError(t, err)
		require.Len(t, entries, 1)
		runner := &fake.Runner{Program: func(m *fake.Machine) { _, _ = m.Read(trace.Int16), m.Int8() }}
		input, err := corpus.NewReader(source, runner, trace.Limits{}).Read(entries[0])
		return string(input), err
	}
	for path, want := range map[string]string{"test.XML": "\x02\x01a", "unnamed": "\x02\x01a", "suite.zip": "\x02\x01a", "raw": "<xyz"} {
		got, err := read(trace.Nondet, path)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	for path, want := range map[string]string{"test.XML": test, "suite.zip": packed.String()} {
		got, err := read(trace.Stdin, path)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	for path, want := range map[string]string{"bad.xml": "bad.xml is not a Test-Comp test", "huge": "huge is larger than 16 MiB"} {
		_, err := read(trace.Nondet, path)
		require.ErrorAs(t, err, new(corpus.BadInput))
		require.ErrorContains(t, err, want)
	}
}

func take(s *corpus.Sync) (inputs []string) {
	s.Take(func(input []byte) bool {
		inputs = append(inputs, string(input))
		return true
	})
	return inputs
}

func TestSync(t *testing.T) {
	t.Chdir(t.TempDir())
	open := func(owner string) *corpus.Sync {
		s, err := corpus.OpenSync("sync", owner)
		require.NoError(t, err)
		t.Cleanup(func() { s.Close() })
		return s
	}
	a, b := open("a"), open("b")
	require.NotEqual(t, a.Path(), open("a").Path(), "a name that is in use")
	require.NoError(t, a.Give([]byte("one")))
	require.Empty(t, take(a))
	require.Equal(t, []string{"one"}, take(b))
	require.NoError(t, b.Give([]byte("one")))
	require.Empty(t, names(t, trace.File, b.Path()), "an input goes back")

	write(t, "sync/afl/crashes/README.txt", "text")
	write(t, "sync/afl/crashes/id:000000,sig:11", "crash")
	write(t, "sync/afl/queue/id:000000", "ha")
	require.Equal(t, []string{"crash", "ha"}, take(b))
	write(t, "sync/afl/queue/id:000000", "half")
	require.Equal(t, []string{"half"}, take(b))
	require.Empty(t, take(b))

	require.NoError(t, a.Close())
	resumed := open("./a")
	require.NoError(t, resumed.Give([]byte("one")))
	require.NoError(t, resumed.Give([]byte("two")))
	require.Equal(t, []string{a.Path() + "/queue/id:000000", a.Path() + "/queue/id:000001"}, names(t, trace.File, a.Path()))
}
