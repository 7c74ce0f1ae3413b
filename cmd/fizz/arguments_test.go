package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOtherArgumentsMendNoBug(t *testing.T) {
	inFolder(t, map[string]string{"p.c": strictOnly})
	fizz(t, 0, "build p.c")
	fizz(t, statusFindings, "fuzz p.fizz"+budget+"3000 -- it's so")
	found := readSummary(t, "fizz-out").Findings[0]

	const resume = "fuzz p.fizz --resume" + budget + "10"
	_, stderr := fizz(t, statusFindings, resume+" -- other")
	require.Regexp(t, `warning: the target's arguments were .* so and are now other;`, stderr)
	require.Equal(t, []string{"other"}, readSummary(t, "fizz-out").Args)
	fizz(t, statusFindings, resume)
	_, stderr = fizz(t, statusFindings, resume+" --")
	require.Contains(t, stderr, "were other and are now none")
	require.Equal(t, found, readSummary(t, "fizz-out").Findings[0])

	require.NoError(t, os.WriteFile("p.c", []byte(strings.Replace(strictOnly, "abort()", "return 1", 1)), 0o666))
	fizz(t, 0, "build p.c")
	fizz(t, 0, resume)
	require.True(t, readSummary(t, "fizz-out").Findings[0].Stale)
}

func TestResumeGoesOnInTheSameFolder(t *testing.T) {
	inFolder(t, map[string]string{"marker": "", "p.c": `#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) { if (getchar() == 'X' && access("marker", F_OK) == 0) abort(); }`})
	fizz(t, statusFindings, "run p.c --cwd ."+budget+"3000")
	const resume = "fuzz fizz-out/target --resume" + budget + "10"
	stdout, _ := fizz(t, statusFindings, resume)
	require.Regexp(t, `--resume .*--cwd /.*# go on`, stdout)
	_, stderr := fizz(t, statusFindings, resume+" --cwd "+t.TempDir())
	require.Contains(t, stderr, "and now runs in")
}
