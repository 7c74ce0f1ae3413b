package report

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"fizz/bench/task"
)

// libraryTable has one library for each of fizz's figures. The better peer covers 100 of each.
func libraryTable(rate float64, covered ...int) string {
	r := &Results{Seeds: 1, Tools: []string{"fizz", "libfuzzer", "afl"}}
	for i, own := range covered {
		name := fmt.Sprint("library", i)
		r.Tasks = append(r.Tasks, task.Task{Name: name, Library: true})
		r.Runs = append(r.Runs,
			Run{Task: name, Tool: "fizz", Covered: own, Rate: rate},
			Run{Task: name, Tool: "libfuzzer", Covered: 100 - 50*(i%2), Rate: 100},
			Run{Task: name, Tool: "afl", Covered: 50 + 50*(i%2), Rate: 1000})
	}
	return r.Table()
}

func TestVerdictsOnLibraries(t *testing.T) {
	assert.Regexp(t, `on 3 of 4, and is within 3% on 1 more .*; met`, libraryTable(70, 101, 101, 200, 97))
	assert.Regexp(t, `on 3 of 4, and is within 3% on 0 more .*; MISSED`, libraryTable(70, 101, 101, 200, 96))
	assert.Regexp(t, `on 2 of 4, and is within 3% on 2 more .*; MISSED`, libraryTable(70, 101, 101, 100, 100), "a tie is no lead")
	assert.Regexp(t, `rate on 1 of 1 .*; met`, libraryTable(70, 100))
	assert.Regexp(t, `rate on 0 of 1 .*; MISSED`, libraryTable(69, 100))
}
