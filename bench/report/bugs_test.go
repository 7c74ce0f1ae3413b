package report

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"fizz/bench/task"
)

func TestTableOfBugs(t *testing.T) {
	r := &Results{
		Seconds: 60, Seeds: 3, Tools: []string{"fizz", "libfuzzer", "afl"}, Tasks: []task.Task{{Name: "lib", Library: true}},
		Bugs: []Bug{{"lib", "0", "kind"}, {"lib", "1", "kind"}, {"lib", "2", "kind"}},
	}
	// By tool, seed and bug.
	for tool, seeds := range map[string][3][3]float64{
		"fizz":      {{2, 0, 9}, {4, 0, 0}, {0, 7, 0}},
		"libfuzzer": {{10, 0, 0}, {10, 0, 0}, {10, 0, 0}},
		"afl":       {{0, 30, 0}, {0, 30, 0}, {0, 30, 0}},
	} {
		for _, times := range seeds {
			run := Run{Task: "lib", Tool: tool, Bugs: map[string]BugTimes{}}
			for bug, seconds := range times {
				run.Bugs[fmt.Sprint(bug)] = BugTimes{Reached: 1, Triggered: seconds}
			}
			r.Runs = append(r.Runs, run)
		}
	}
	table := r.Table()
	assert.Regexp(t, `lib 0 \(kind\) +1.0 / 4.0 \(2/3\) +1.0 / 10.0 +1.0 / -\n`, table)
	assert.Regexp(t, `lib 2 \(kind\) +1.0 / - \(1/3\) `, table)
	assert.Contains(t, table, "fizz triggers 1 bugs, and the peers together 2 (target: as many; MISSED)")
	assert.Contains(t, table, "median time is 32.0s, 0.91 of the better peer's 35.0s (target: 0.5; MISSED)")
}
