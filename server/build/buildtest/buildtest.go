// Package buildtest builds targets for tests, with the plugin and runtimes that make left in
// this checkout.
package buildtest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build"
)

// Lib is the checkout's lib/fizz.
func Lib() string {
	_, self, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(self), "..", "..", "..", "lib", "fizz")
}

// Target builds a C file and returns the target's path, which lasts as long as the test.
func Target(t testing.TB, file string, m32 bool) string {
	t.Helper()
	target := filepath.Join(t.TempDir(), "target")
	require.NoError(t, build.Run(t.Context(), build.Options{
		Files: []string{file}, Output: target, M32: m32, Lib: Lib(), Stderr: t.Output(),
	}))
	return target
}

// Source is Target for a program's text.
func Source(t testing.TB, cSource string, m32 bool) string {
	t.Helper()
	return Target(t, File(t, "program.c", cSource), m32)
}

// File writes a file into a new temporary folder and returns its path.
func File(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}
