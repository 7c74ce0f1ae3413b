package task_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/build/task"
	"fizz/server/results/suite"
)

const definition = `format_version: '2.0'
# a comment
input_files: 'my program.c'
properties:
  - property_file: ../properties/unreach-call.prp
    expected_verdict: true
options:
  language: C
  data_model: ILP32
`

func asOnWindows(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

func TestLoad(t *testing.T) {
	for _, text := range []string{definition, asOnWindows(definition), strings.Replace(definition, "'2.0'", "2.0", 1)} {
		path := buildtest.File(t, "my task.yml", text)
		got, err := task.Load(path)
		require.NoError(t, err)
		require.Equal(t, &task.Task{Files: []string{filepath.Dir(path) + "/my program.c"}, M32: true}, got)
	}

	list := strings.NewReplacer("'my program.c'", "[../a.c, /b.i]", "ILP32", "LP64").Replace(definition)
	path := buildtest.File(t, "task.yml", list)
	got, err := task.Load(path)
	require.NoError(t, err)
	require.Equal(t, &task.Task{Files: []string{filepath.Dir(path) + "/../a.c", "/b.i"}}, got)
}

func TestSuffixInAnyCase(t *testing.T) {
	for name, want := range map[string]bool{"a.yml": true, "A.YML": true, "a.Yaml": true, "yml": false, "a.yml.c": false} {
		require.Equal(t, want, task.IsDefinition(name), name)
	}
}

func TestLoadRefuses(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"'2.0'", "'1.0'", `format_version is "1.0"`},
		{"'my program.c'", "[]", "set input_files"},
		{"'my program.c'", "{a: b}", "line 3"},
		{"language: C", "language: Java", `"Java"`},
		{"ILP32", "LLP64", `"LLP64"`},
		{"# a comment", "#" + strings.Repeat("x", 1<<20), "larger than 1 MiB"},
		{definition, "", "format_version"},
	} {
		_, err := task.Load(buildtest.File(t, "task.yml", strings.Replace(definition, c.old, c.new, 1)))
		require.ErrorContains(t, err, c.want)
		require.ErrorContains(t, err, "task.yml")
	}
}

func TestLoadProperty(t *testing.T) {
	for text, want := range map[string]string{
		suite.CoverBranches + "\n\n":                                    suite.CoverBranches,
		asOnWindows(suite.CoverError + "\n"):                            suite.CoverError,
		"COVER(init(main()),FQL(COVER EDGES(@CALL(__VERIFIER_error))))": suite.CoverError,
	} {
		got, err := task.LoadProperty(buildtest.File(t, "p.prp", text))
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err := task.LoadProperty(buildtest.File(t, "p.prp", "CHECK( init(main()), LTL(G valid-free) )\n"))
	require.ErrorContains(t, err, `unsupported property "CHECK( init(main()), LTL(G valid-free) )"`)
}
