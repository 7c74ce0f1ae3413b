package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

type jobStep struct {
	Name, Run, If string
	With          map[string]string
}

// runJob runs the shell steps in a new checkout, as GitHub would, and returns those that failed. The
// tests of installing cover the first step.
func runJob(t *testing.T, steps []jobStep, checkout, time string) (failed []string) {
	bin, err := filepath.Abs("../bin")
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(checkout, os.DirFS("../examples/badge")))
	commit := exec.CommandContext(t.Context(), "sh", "-ec", `git init -q
		commit() { git -c user.name=a -c user.email=a@example.org -c commit.gpgSign=false commit -qm "$1"; }
		git add Makefile; commit base; git add badge.c; commit change`)
	commit.Dir = checkout
	log, err := commit.CombinedOutput()
	require.NoError(t, err, "%s", log)
	for _, step := range steps[1:] {
		if step.Run == "" || failed != nil && step.If == "" {
			continue
		}
		shell := exec.CommandContext(t.Context(), "sh", "-ec", step.Run)
		shell.Dir = checkout
		shell.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "MAKEFLAGS=", "FUZZ_TIME="+time, "GITHUB_STEP_SUMMARY=page.md")
		if output, err := shell.CombinedOutput(); err != nil {
			t.Logf("%s: %v\n%s", step.Name, err, output)
			failed = append(failed, step.Name)
		}
	}
	return failed
}

func TestTheJobForPullRequests(t *testing.T) {
	t.Parallel()
	var workflow struct {
		Jobs map[string]struct{ Steps []jobStep }
	}
	text := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(read(t, "ci.md"))[1]
	require.NoError(t, yaml.Unmarshal([]byte(text), &workflow))
	steps := workflow.Jobs["fuzz"].Steps

	first := t.TempDir()
	require.Equal(t, []string{"Fuzz"}, runJob(t, steps, first, "5m"), "the library has a bug")
	require.Contains(t, read(t, filepath.Join(first, "fizz.sarif")), `"uri": "badge.c"`)
	page := read(t, filepath.Join(first, "page.md"))
	require.Contains(t, page, "1 new finding")
	require.Contains(t, page, "Changed lines")
	for _, step := range steps {
		for _, path := range regexp.MustCompile(`\S+`).FindAllString(step.With["path"]+" "+step.With["sarif_file"], -1) {
			_, err := os.Stat(filepath.Join(first, path))
			require.NoError(t, err, step.Name)
		}
	}

	t.Log("the next job has the cached corpus, and knows the bug")
	second := t.TempDir()
	require.NoError(t, os.Rename(filepath.Join(first, "corpus"), filepath.Join(second, "corpus")))
	id := regexp.MustCompile("id `(.*)`").FindStringSubmatch(page)[1]
	require.NoError(t, os.WriteFile(filepath.Join(second, "known.txt"), []byte(id+"\n"), 0o666))
	require.Empty(t, runJob(t, steps, second, "2s"))
	require.Contains(t, read(t, filepath.Join(second, "page.md")), "no new findings")
}
