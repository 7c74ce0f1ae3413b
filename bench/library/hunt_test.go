package library

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/bench/harness"
	"fizz/bench/report"
	"fizz/bench/score"
	"fizz/bench/tool"
)

func TestEveryPatchIsRead(t *testing.T) {
	all, err := Find("")
	require.NoError(t, err)
	planted, err := WithBugs(all)
	require.NoError(t, err)
	require.Len(t, planted, 5)
	for _, s := range planted {
		for i, bug := range s.Bugs {
			assert.Equal(t, i+1, bug.Number, bug.Name)
			assert.Regexp(t, `\n\+.*bug_if_\w+\(`+bug.Name[:1]+`,`, bug.Patch, "its canary must have its number")
		}
	}
}

// countedFuzzer is libFuzzer with a budget of executions. Each run begins without artifacts.
type countedFuzzer struct{ tool.LibFuzzer }

func (countedFuzzer) Run(ctx context.Context, target string, job tool.Job) (tool.Outcome, error) {
	const script = `rm -rf artifacts; mkdir artifacts; "$@" -seed=1 -runs=1000 -print_funcs=0 -artifact_prefix=artifacts/ || :`
	return tool.Outcome{}, shell(ctx, job.Dir, script, append(job.Bytes.Wrapper, target)...)
}

func TestBugIsCheckedReportedAndMended(t *testing.T) {
	t.Parallel()
	s := tiny("\nint size = c;\n")
	s.Bugs = []Bug{{
		Bug: report.Bug{Task: s.Name, Name: "1-size"}, Number: 1, Witness: "printf z",
		Patch: "--- a/parse.c\n+++ b/parse.c\n@@ -4 +4 @@\n-int size = c;\n+int size = bug_if_above(1, c, 'b');\n",
	}}
	p, err := s.prepare(t.Context(), harness.Cache(t.TempDir()))
	require.NoError(t, err)
	require.NoError(t, p.checkBugs(t.Context()))
	harmless, err := p.triggeredBy(t.Context(), score.Test{Data: []byte("b")})
	require.NoError(t, err)
	assert.Empty(t, harmless)

	job := tool.Job{Dir: t.TempDir(), Bytes: &tool.Bytes{}}
	target, _, err := Plan{}.builds(t.Context(), p, tool.LibFuzzer{})
	require.NoError(t, err)
	var run report.Run
	_, err = p.runTool(t.Context(), countedFuzzer{}, target.target, job, &run)
	require.NoError(t, err)
	times := run.Bugs["1-size"]
	assert.Positive(t, times.Reached)
	assert.Greater(t, times.Triggered, times.Reached)
	_, err = countedFuzzer{}.Run(t.Context(), target.target, job)
	require.NoError(t, err)
	crashes, err := os.ReadDir(filepath.Join(job.Dir, "artifacts"))
	require.NoError(t, err)
	assert.Empty(t, crashes, "the bug is mended")

	p.Bugs[0].Witness = "printf a"
	require.ErrorContains(t, p.checkBugs(t.Context()), "1-size has no witness")
}
