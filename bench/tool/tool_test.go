package tool

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/bench/harness"
	"fizz/bench/proc"
	"fizz/bench/task"
)

func TestParse(t *testing.T) {
	tools, err := Parse("fizz-paper, lean=--without a,b,--seed=1,afl", "bin/fizz", "cache")
	require.NoError(t, err)
	assert.Equal(t, []Tool{
		&Fizz{Label: "fizz-paper", Command: "bin/fizz", Flags: "--strategy paper"},
		&Fizz{Label: "lean", Command: "bin/fizz", Flags: "--without a,b,--seed=1"},
		AFL{Cache: "cache"},
	}, tools)

	_, err = Parse("fizz,alf", "", "")
	require.ErrorContains(t, err, `unknown tool "alf"`)
	_, err = Parse("fizz,fizz=--goal error", "", "")
	require.ErrorContains(t, err, "two tools")
}

func TestParseAnotherFizz(t *testing.T) {
	bin := filepath.Join(t.TempDir(), "old bin")
	_, err := Parse("old="+bin, "bin/fizz", "")
	require.ErrorContains(t, err, "a folder with a fizz")

	require.NoError(t, os.Mkdir(bin, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(bin, "fizz"), nil, 0o755))
	tools, err := Parse("fizz,old="+bin+" --without a,b", "bin/fizz", "")
	require.NoError(t, err)
	assert.Equal(t, &Fizz{Label: "old", Command: filepath.Join(bin, "fizz"), Flags: "--without a,b"}, tools[1])
	assert.NotEqual(t, tools[0].Kind(), tools[1].Kind(), "each builds its own targets")
}

func TestLibFuzzerHarnessResetsAndSurvives(t *testing.T) {
	const source = `#include <stdio.h>
#include <stdlib.h>
char __VERIFIER_nondet_char(void);
int data = 7, bss;
int dive(int depth) { return dive(depth + 1) + 1; }
int main(void) {
	int *heap = calloc(1, sizeof *heap);
	printf("%d%d%d ", data++, bss++, (*heap)++);
	fflush(stdout);
	switch (__VERIFIER_nondet_char()) {
	case 'a': abort();
	case 'e': exit(1);
	case 'c': *(volatile int *)0 = 0;
	case 'd': dive(0);
	case 'h': for (;;) {}
	case 'p': for (;;) __VERIFIER_nondet_char();
	}
}`
	dir := t.TempDir()
	program := task.Task{Path: filepath.Join(dir, "task.c"), M32: true}
	require.NoError(t, os.WriteFile(program.Path, []byte(source), 0o644))
	target, err := LibFuzzer{harness.Cache(t.TempDir())}.Build(t.Context(), program, dir)
	require.NoError(t, err)

	args := append([]string{target}, libFuzzerFlags...)
	args = append(args, "-close_fd_mask=0")
	const endings = "aecdhpr"
	for _, ending := range endings {
		require.NoError(t, os.WriteFile(filepath.Join(dir, string(ending)), []byte{byte(ending)}, 0o644))
		args = append(args, string(ending))
	}
	out, err := proc.Output(t.Context(), dir, args...)
	require.NoError(t, err)
	assert.Equal(t, string(bytes.Repeat([]byte("700 "), len(endings))), string(out))
}
