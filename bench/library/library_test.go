package library

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/bench/harness"
	"fizz/bench/proc"
	"fizz/bench/score"
	"fizz/bench/tool"
)

// tiny returns a subject whose library is one function with that body, and whose seeds are a and b.
func tiny(body string) Subject {
	return Subject{
		Name: "tiny", Sources: "parse.c", Entry: "fuzz.c",
		Configure: `cat >parse.c <<'END'
#include <stdio.h>
#include <sys/socket.h>
void parse(char c) {` + body + `}
END
cat >fuzz.c <<'END'
void parse(char c);
int LLVMFuzzerTestOneInput(const char *data, unsigned long size) {
  if (size > 0) parse(*data);
  return 0;
}
END`,
		Inputs: "printf a >seeds/a; printf b >seeds/b; head -c 4097 /dev/zero >seeds/long",
	}
}

func TestScoreCountsOnlyTheLibraryAndUpToACrash(t *testing.T) {
	t.Parallel()
	cache := harness.Cache(filepath.Join(t.TempDir(), "a cache"))
	s := tiny(`if (c == 'x') *(volatile int *)0 = 0;`)
	for inputs, covered := range map[string]int{"": 0, "x": 1, "x,y": 2} {
		var tests []score.Test
		for input := range strings.SplitSeq(inputs, ",") {
			tests = append(tests, score.Test{Data: []byte(input)})
		}
		coverage, err := Score(t.Context(), cache, s, tests)
		require.NoError(t, err)
		assert.Equal(t, Coverage{Goals: 2, Covered: covered}, coverage, inputs)
	}
}

func TestSubjectThatCouldReachANetworkIsRefused(t *testing.T) {
	t.Parallel()
	_, err := Score(t.Context(), harness.Cache(t.TempDir()), tiny(`socket(AF_UNIX, SOCK_STREAM, 0);`), nil)
	require.ErrorContains(t, err, "it calls socket")
}

func TestFixedCorpusReplacesTheInputsAndBuildsAreCached(t *testing.T) {
	t.Parallel()
	p, err := tiny(`putchar(c ? c : '0');`).prepare(t.Context(), harness.Cache(t.TempDir()))
	require.NoError(t, err)
	clang, err := tool.Clang()
	require.NoError(t, err)
	b := builder{p, clang, []string{"-fsanitize=fuzzer"}}
	fixed, err := b.withDriver(t.Context(), "fixed.c")
	require.NoError(t, err)

	const inputs = "cdefghijklmnopqr"
	dir, command := t.TempDir(), []string{fixed.target}
	for input := range strings.SplitSeq(inputs, "") {
		require.NoError(t, os.WriteFile(filepath.Join(dir, input), []byte(input), 0o644))
		command = append(command, input)
	}
	ran, err := proc.Output(t.Context(), dir, command...)
	require.NoError(t, err)
	assert.Regexp(t, `^[ab]{16}$`, string(ran))
	assert.Regexp(t, `ab|ba`, string(ran))

	b.compiler.C = "false"
	again, err := b.withDriver(t.Context(), "fixed.c")
	require.NoError(t, err)
	assert.Equal(t, fixed, again)
	b.compiler.Hash = "another"
	_, err = b.withDriver(t.Context(), "fixed.c")
	require.Error(t, err, "another compiler must build anew")
}

func TestShareTellsTheSubjectFromTheRuntime(t *testing.T) {
	const profile = `30.00%;30;target;target;[.] parse;-      -
20.00%;20;target;target;[.] fizz_scan
15.00%;15;target;libc.so.6;[.] malloc
14.00%;14;target;[kernel.kallsyms];[k] parse
11.00%;11;fizz;libc.so.6;[.] memcpy
10.00%;10;target;target;[.] __fizz_probe

`
	share, err := shareOf(profile, []string{"parse", "__fizz_probe"})
	require.NoError(t, err)
	assert.InDelta(t, 45, share, 0.01)
}

func TestFind(t *testing.T) {
	usual, err := Find("")
	require.NoError(t, err)
	all, err := Find(".")
	require.NoError(t, err)
	assert.Less(t, len(usual), len(all))
	for _, s := range all {
		_, err := readOwn(strings.Fields(s.Own)...)
		require.NoError(t, err, s.Name)
	}
	_, err = Find("libxslt")
	require.ErrorContains(t, err, "matches none of sqlite, libxml2")
}
