package report

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/bench/task"
)

func example() *Results {
	return &Results{
		Seconds: 10, Seeds: 2, Tools: []string{"fizz", "afl"},
		Tasks: []task.Task{
			{Name: "A/small.c", Family: "A", Reachable: true},
			{Name: "B/large.c", Family: "B"},
			{Name: "B/unfinished.c", Family: "B"},
		},
		Runs: []Run{
			{Task: "A/small.c", Tool: "fizz", Goals: 4, Covered: 4, Rate: 100, ErrorReached: true, Curve: []Point{{1, 2}, {5, 4}}},
			{Task: "A/small.c", Tool: "fizz", Goals: 4, Covered: 2, Rate: 300},
			{Task: "A/small.c", Tool: "afl", Goals: 4, Covered: 2, Rate: 10},
			{Task: "B/large.c", Tool: "fizz", Goals: 1000, Covered: 250, Rate: 50, ErrorReached: true},
			{Task: "B/large.c", Tool: "afl", Goals: 1000, Failure: "no build"},
			{Task: "B/unfinished.c", Tool: "fizz", Goals: 2, Covered: 2, Rate: 1},
		},
	}
}

func TestStatistics(t *testing.T) {
	g := example().grid()
	assert.InDelta(t, 50, g.coverage("fizz"), 1e-9, "tasks weigh the same, and only those that every tool ran")
	assert.InDelta(t, 25, g.coverage("afl"), 1e-9, "a failed run covers nothing")
	assert.InDelta(t, 0.5, g.errors("fizz"), 1e-9, "only reachable errors count")
	assert.InDelta(t, 20, g.rateRatio("fizz", "afl"), 1e-9, "a failed run has no rate")
	assert.InDelta(t, 12.5, g.coverageAt("fizz", 2), 1e-9)
}

func TestMedian(t *testing.T) {
	assert.InDelta(t, 2, median([]float64{9, 1, 2}), 0)
	assert.InDelta(t, 3, median([]float64{9, 1, 2, 4}), 0)
	assert.True(t, math.IsNaN(median(nil)))
}

func TestFiles(t *testing.T) {
	dir, results := t.TempDir(), example()
	require.NoError(t, results.Write(dir))
	require.NoError(t, results.Plot(filepath.Join(dir, "plot.svg")))
	for name, part := range map[string]string{
		"fizz.tsv":     "A/small.c\t3\tFalse\t4\t200\t\nB/large.c\t250\tTrue\t",
		"table.txt":    "B/large.c, afl, seed 0: failed: no build",
		"results.json": `"failure":"no build"`,
		"plot.svg":     ">afl</text>",
	} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Contains(t, string(content), part)
	}
}
