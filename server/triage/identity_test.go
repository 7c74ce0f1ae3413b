package triage

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/symbols"
)

func TestNewAbortDoesNotTakeAnothersID(t *testing.T) {
	idAt := func(source string, line int) string {
		path := filepath.Join(t.TempDir(), "p.c")
		require.NoError(t, os.WriteFile(path, []byte(source), 0o666))
		_, id := identify("abort", symbols.Frame{Function: "f", Path: path, Line: line, Column: 3})
		require.NotEmpty(t, id)
		return id
	}
	const old, added = " if (n == 7) {\n  abort();\n }\n", " if (n > 9) {\n  abort();\n }\n"
	require.Equal(t, idAt(old, 2), idAt(added+old, 5))
	require.NotEqual(t, idAt(old, 2), idAt(added+old, 2))
	require.NotEqual(t, idAt(old+old, 2), idAt(old+old, 5))
}
