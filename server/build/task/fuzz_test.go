package task_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"fizz/server/build/buildtest"
	"fizz/server/build/task"
	"fizz/server/results/suite"
)

// asPowerShell is how its > saves text.
func asPowerShell(t testing.TB, text string) string {
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(asOnWindows(text))
	require.NoError(t, err)
	return encoded
}

func TestUTF16(t *testing.T) {
	got, err := task.Load(buildtest.File(t, "task.yml", asPowerShell(t, definition)))
	require.NoError(t, err)
	require.True(t, got.M32)
	property, err := task.LoadProperty(buildtest.File(t, "p.prp", asPowerShell(t, suite.CoverError+"\n")))
	require.NoError(t, err)
	require.Equal(t, suite.CoverError, property)
}

func fuzzFile(f *testing.F, check func(t *testing.T, path string), seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
		f.Add([]byte(asPowerShell(f, seed)))
	}
	path := filepath.Join(f.TempDir(), "file")
	f.Fuzz(func(t *testing.T, data []byte) {
		require.NoError(t, os.WriteFile(path, data, 0o666))
		check(t, path)
	})
}

func FuzzLoad(f *testing.F) {
	fuzzFile(f, func(t *testing.T, path string) {
		if got, err := task.Load(path); err != nil {
			require.ErrorContains(t, err, path)
		} else {
			require.NotEmpty(t, got.Files)
		}
	}, definition, "a: &a [x.c, y.c]\nb: &b {language: C}\ninput_files: *a\noptions: {<<: *b}\n")
}

func FuzzLoadProperty(f *testing.F) {
	fuzzFile(f, func(t *testing.T, path string) {
		if got, err := task.LoadProperty(path); err != nil {
			require.ErrorContains(t, err, path)
		} else {
			require.Contains(t, []string{suite.CoverBranches, suite.CoverError}, got)
		}
	}, suite.CoverBranches, suite.CoverError)
}
