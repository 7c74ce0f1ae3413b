package task

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, tree))
	return dir
}

func TestFind(t *testing.T) {
	dir := folder(t, map[string]string{
		"Loops/deep/a.c": "",
		"Loops/deep/a.i": "",
		"Loops/deep/a.yml": `input_files: ['a.i']
properties: [{property_file: ../unreach-call.prp, expected_verdict: false}]
options: {data_model: ILP32}`,
		"Loops/b.cil.c": "",
		"Loops/b.cil.yml": `input_files: b.cil.c
properties:
  - {property_file: ../coverage-error-call.prp}
  - {property_file: ../unreach-call-1.prp, expected_verdict: false}
  - {property_file: ../unreach-call.prp, expected_verdict: true}
options: {data_model: LP64}`,
		"Heap/c.c":   "",
		"Heap/c.yml": "{input_files: c.c, properties: [{property_file: coverage-error-call.prp}]}",
		"bare.c":     "",
		"notes.txt":  "",
	})
	tasks, err := Find(dir, "")
	require.NoError(t, err)
	assert.Equal(t, []Task{
		{Name: "Heap/c.c", Family: "Heap", Path: dir + "/Heap/c.c", Reachable: true},
		{Name: "Loops/b.cil.c", Family: "Loops", Path: dir + "/Loops/b.cil.c"},
		{Name: "Loops/deep/a.i", Family: "Loops", Path: dir + "/Loops/deep/a.i", M32: true, Reachable: true},
		{Name: "bare.c", Family: "bare.c", Path: dir + "/bare.c"},
	}, tasks)

	filtered, err := Find(dir, "^Heap|cil")
	require.NoError(t, err)
	assert.Equal(t, tasks[:2], filtered)

	one, err := One(filepath.Join(dir, "Loops/deep/a.i"))
	require.NoError(t, err)
	assert.Equal(t, "a.i", one.Name)
	assert.True(t, one.M32)
}

func TestFindSaysWhatIsWrong(t *testing.T) {
	dir := folder(t, map[string]string{"a.c": "", "a.yml": "input_files: ["})
	for filter, message := range map[string]string{"": "a.yml", "other": "no .c or .i task", "(": "filter"} {
		_, err := Find(dir, filter)
		assert.ErrorContains(t, err, message)
	}
}
