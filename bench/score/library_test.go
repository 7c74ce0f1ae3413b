package score

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/bench/harness"
	"fizz/bench/task"
)

func TestLibraryCountsOnlyItsHeaderAndUpToACrash(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, source := range map[string]string{
		"tiny.h": `static void parse(char c) {
			if (c == 'x') *(volatile int *)0 = 0;
			if (c == 'y') return;
		}`,
		"tiny.c": `#include "tiny.h"
		int LLVMFuzzerTestOneInput(const char *data, unsigned long size) {
			if (size > 0) parse(*data);
			return 0;
		}`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(source), 0o644))
	}
	tiny := task.Task{Name: "tiny", Path: filepath.Join(dir, "tiny.c"), Library: true}
	scorer, err := New(t.Context(), harness.Cache(t.TempDir()), tiny)
	require.NoError(t, err)

	assert.Equal(t, 4, scorer.Goals)
	assert.Empty(t, replay(t, scorer, Test{}).Found)
	assert.Len(t, replay(t, scorer, Test{Data: []byte("x")}).Found, 1)
	assert.Len(t, replay(t, scorer, Test{Data: []byte("x")}, Test{Data: []byte("y")}).Found, 3)
}
