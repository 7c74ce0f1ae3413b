// Package report holds the results of a comparison, and writes them as tables, JSON and a plot.
package report

import (
	"fizz/bench/proc"
	"fizz/bench/task"
)

// Results is the content of results.json.
type Results struct {
	Seconds float64     `json:"seconds"`
	Seeds   int         `json:"seeds"`
	Tools   []string    `json:"tools"`
	Tasks   []task.Task `json:"tasks"`
	// Unscored says for each task that is left out why it has no replay build.
	Unscored map[string]string `json:"unscored"`
	Runs     []Run             `json:"runs"`

	// Sanitizer is what all builds of libraries have.
	Sanitizer string `json:"sanitizer,omitempty"`
	// RatesAlone has each library's rate on its fixed corpus, without a fuzzer.
	RatesAlone map[string]float64 `json:"rates_alone,omitempty"`
	// Bugs are those that are planted in the libraries.
	Bugs []Bug `json:"bugs,omitempty"`
}

// Run is one tool on one task with one seed.
type Run struct {
	Task string `json:"task"`
	Tool string `json:"tool"`
	Seed int    `json:"seed"`
	// Skipped says that the tool does not take such a task.
	Skipped bool `json:"skipped,omitempty"`
	// Failure says why there was nothing to score. Such a run covers nothing.
	Failure  string   `json:"failure,omitempty"`
	Warnings []string `json:"warnings,omitempty"`

	Goals        int     `json:"goals"`
	Covered      int     `json:"covered"`
	Tests        int     `json:"tests"`
	ErrorReached bool    `json:"error_reached"`
	ErrorSeconds float64 `json:"error_seconds,omitempty"`
	Curve        []Point `json:"curve"`

	Executions uint64      `json:"executions"`
	Seconds    float64     `json:"seconds"`
	Rate       float64     `json:"rate"`
	Memory     proc.Memory `json:"peak_memory"`
	// Executor and StopReason are fizz's own words, and empty for a peer.
	Executor   string `json:"executor,omitempty"`
	StopReason string `json:"stop_reason,omitempty"`

	// These are measured on libraries: the CPU time of the build, the rate on the fixed corpus, and
	// the percentage of the CPU that went to the library's own code and libc.
	BuildSeconds float64 `json:"build_seconds,omitempty"`
	FixedRate    float64 `json:"fixed_rate,omitempty"`
	OwnShare     float64 `json:"own_share,omitempty"`
	// Bugs has the times of the library's planted bugs, by their names.
	Bugs map[string]BugTimes `json:"bugs,omitempty"`
}

// Point is the number of goals covered from a moment on.
type Point struct {
	Seconds float64 `json:"seconds"`
	Covered int     `json:"covered"`
}

// Percent returns the run's coverage.
func (r Run) Percent() float64 { return r.percentOf(r.Covered) }

func (r Run) percentAt(seconds float64) float64 {
	covered := 0
	for _, p := range r.Curve {
		if p.Seconds <= seconds {
			covered = p.Covered
		}
	}
	return r.percentOf(covered)
}

func (r Run) percentOf(covered int) float64 {
	switch {
	case r.Failure != "":
		return 0
	case r.Goals == 0:
		return 100
	}
	return 100 * float64(covered) / float64(r.Goals)
}
