package output_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/results/output"
	"fizz/server/results/suite"
)

func create(t *testing.T) *output.Dir {
	t.Helper()
	d, err := output.Create(filepath.Join(t.TempDir(), "new", "out"), false)
	require.NoError(t, err)
	return d
}

// files returns the content of every file under a folder, but for the marker.
func files(t *testing.T, folder string) map[string]string {
	t.Helper()
	all := map[string]string{}
	root := os.DirFS(folder)
	require.NoError(t, fs.WalkDir(root, ".", func(path string, e fs.DirEntry, err error) error {
		if err != nil || !e.Type().IsRegular() || path == output.MarkerFile {
			return err
		}
		data, err := fs.ReadFile(root, path)
		all[path] = string(data)
		return err
	}))
	return all
}

func TestFolderInUseIsRefused(t *testing.T) {
	d := create(t)
	defer d.Close()
	_, err := output.Create(d.Path(), true)
	require.ErrorContains(t, err, "in use")
}

func TestForeignFolderIsRefused(t *testing.T) {
	path := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(path, "corpus"), 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(path, "corpus", "seed"), []byte("mine"), 0o666))
	_, err := output.Create(path, true)
	require.ErrorContains(t, err, "did not write, such as corpus")
	require.Equal(t, map[string]string{"corpus/seed": "mine"}, files(t, path))

	_, err = output.Create(filepath.Join(path, "corpus", "seed"), true)
	require.ErrorContains(t, err, "not a directory")
}

func TestOverwriteReplacesOnlyResults(t *testing.T) {
	d := create(t)
	require.NoError(t, d.AddInput([]byte("x")))
	require.NoError(t, d.StartSuite(suite.Metadata{}))
	require.NoError(t, d.AddFinding(&output.Finding{Name: "h", Kind: "hang"}, nil, nil, nil))
	require.NoError(t, d.WriteSummary(&output.Summary{}))
	require.NoError(t, d.Close())
	for _, name := range []string{"notes", "target"} {
		require.NoError(t, os.WriteFile(filepath.Join(d.Path(), name), []byte("kept"), 0o666))
	}

	before := files(t, d.Path())
	_, err := output.Create(d.Path(), false)
	require.ErrorContains(t, err, "--overwrite")
	require.Equal(t, before, files(t, d.Path()))

	d, err = output.Create(d.Path(), true)
	require.NoError(t, err)
	require.NoError(t, d.Close())
	require.Equal(t, map[string]string{"notes": "kept", "target": "kept"}, files(t, d.Path()))
}

func TestAbandonKeepsOnlyWhatWasFound(t *testing.T) {
	source := filepath.Join(t.TempDir(), "program")
	require.NoError(t, os.WriteFile(source, []byte("code"), 0o666))
	d := create(t)
	target, err := d.KeepTarget(source)
	require.NoError(t, err)
	require.FileExists(t, target)
	require.NoError(t, d.StartSuite(suite.Metadata{}))
	require.NoError(t, d.WriteSummary(&output.Summary{}))
	require.NoError(t, d.Abandon())

	d, err = output.Create(d.Path(), false)
	require.NoError(t, err)
	require.NoError(t, d.AddInput([]byte("abc")))
	require.NoError(t, d.AddInput([]byte("abc")))
	require.NoError(t, d.Abandon())
	require.Equal(t, map[string]string{"corpus/a9993e364706816aba3e25717850c26c9cd0d89d": "abc"},
		files(t, d.Path()))
}

func TestSuiteOrder(t *testing.T) {
	d := create(t)
	defer d.Close()
	require.NoError(t, d.StartSuite(suite.Metadata{}))
	var names []string
	for i := range 12 {
		name, err := d.AddTest([]byte(strconv.Itoa(i)))
		require.NoError(t, err)
		names = append(names, name)
	}
	require.True(t, slices.IsSorted(names))

	require.NoError(t, d.KeepTests([]string{names[5], names[2]}))
	got := files(t, filepath.Join(d.Path(), "test-suite"))
	require.Contains(t, got, "metadata.xml")
	delete(got, "metadata.xml")
	require.Equal(t, map[string]string{"test-00000013.xml": "5", "test-00000014.xml": "2"}, got)
}

func TestFailedOrderingKeepsOldTests(t *testing.T) {
	d := create(t)
	defer d.Close()
	require.NoError(t, d.StartSuite(suite.Metadata{}))
	name, err := d.AddTest([]byte("old"))
	require.NoError(t, err)
	folder := filepath.Join(d.Path(), "test-suite")
	require.ErrorContains(t, d.KeepTests([]string{"deleted.xml"}), "cannot order")
	require.Equal(t, "old", files(t, folder)[name])
}

func TestFindings(t *testing.T) {
	d := create(t)
	defer d.Close()
	for kind, parent := range map[string]string{"assert": "findings", "hang": "hangs", "memory": "memory"} {
		f := output.Finding{Name: "one", Kind: kind}
		require.NoError(t, d.AddFinding(&f, []byte("in"), []byte("xml"), []byte("err")))
		require.Equal(t, parent+"/one/input", f.Input)

		got := files(t, filepath.Join(d.Path(), parent, "one"))
		var described output.Finding
		require.NoError(t, json.Unmarshal([]byte(got["finding.json"]), &described))
		require.Equal(t, f, described)
		delete(got, "finding.json")
		require.Equal(t, map[string]string{"input": "in", "test.xml": "xml", "stderr": "err"}, got)
	}
	require.NoError(t, d.AddFinding(&output.Finding{Name: "raw"}, nil, nil, nil))
	require.NoFileExists(t, filepath.Join(d.Path(), "findings", "raw", "test.xml"))
	for _, name := range []string{"one", "", "..", "a/b"} {
		require.Error(t, d.AddFinding(&output.Finding{Name: name}, nil, nil, nil), name)
	}
}

func TestSummaryHasNoNulls(t *testing.T) {
	d := create(t)
	defer d.Close()
	require.NoError(t, d.WriteSummary(&output.Summary{Executions: 7}))
	text := files(t, d.Path())["summary.json"]
	require.NotContains(t, text, "null")
	var s output.Summary
	require.NoError(t, json.Unmarshal([]byte(text), &s))
	require.Equal(t, output.Format, s.Format)
	require.EqualValues(t, 7, s.Executions)
}
