package report

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"fizz/bench/task"
)

// libraryTable has a program, and a library for each of fizz's rates, on which libFuzzer has 100.
func libraryTable(sanitizer string, rates ...float64) string {
	r := &Results{
		Seeds: 1, Tools: []string{"fizz", "libfuzzer"}, Sanitizer: sanitizer,
		Tasks:      []task.Task{{Name: "program", Library: true}},
		RatesAlone: map[string]float64{"program": 4000},
		Runs: []Run{
			{Task: "program", Tool: "fizz", Covered: 7, Rate: 1, FixedRate: 1000},
			{Task: "program", Tool: "libfuzzer", Skipped: true},
		},
	}
	for i, rate := range rates {
		name := fmt.Sprint("library", i)
		r.Tasks = append(r.Tasks, task.Task{Name: name, Library: true})
		r.Runs = append(r.Runs, Run{Task: name, Tool: "fizz", Rate: rate}, Run{Task: name, Tool: "libfuzzer", Rate: 100})
	}
	return r.Table()
}

func TestVerdictsOnLibraries(t *testing.T) {
	assert.Regexp(t, `median 2.50, lowest 1.30 .*; met`, libraryTable("", 130, 250, 900))
	assert.Regexp(t, `median 2.49, lowest 1.30 .*; MISSED`, libraryTable("", 130, 249, 900))
	assert.Regexp(t, `median 2.50, lowest 1.29 .*; MISSED`, libraryTable("", 129, 250, 900))
	assert.Regexp(t, `median 1.50, lowest 1.10 .*; met`, libraryTable("address", 110, 150, 150))
}

func TestSkippedRunHasNoFigures(t *testing.T) {
	table := libraryTable("")
	assert.Regexp(t, `program +7 +-\n`, table)
	assert.Regexp(t, `program, alone 250.0 +1000.0 \(4.00\) +-\n`, table)
	assert.NotContains(t, table, "ratio to")
}
