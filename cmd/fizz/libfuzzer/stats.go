package libfuzzer

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"fizz/server/results/output"
)

// stats are the figures of libFuzzer's progress lines and of its stat:: lines.
type stats struct {
	// runs counts those of given inputs, and searched those of the search.
	runs, searched uint64
	// slowest is the time of one of the former, and afterFirst that of all but the first.
	slowest, afterFirst time.Duration
	branches, corpus    int
	added               int
	// shown is the total at the last progress line.
	shown uint64
}

func (s *stats) total() uint64 { return s.runs + s.searched }

func (s *stats) noteRun(took time.Duration) {
	if s.runs > 0 {
		s.afterFirst += took
	}
	s.runs++
	s.slowest = max(s.slowest, took)
}

func (s *stats) noteSummary(summary *output.Summary) {
	s.searched, s.branches, s.corpus = summary.Executions, summary.Coverage.BranchesCovered, summary.Corpus
}

// showProgress prints a line if the corpus has grown, or the number of runs has doubled.
func (j *job) showProgress(summary *output.Summary) {
	before := j.stats.corpus
	j.stats.noteSummary(summary)
	switch {
	case j.stats.corpus > before:
		j.printProgress("NEW   ")
	case j.stats.total() > 2*j.stats.shown:
		j.printProgress("pulse ")
	}
}

func (j *job) printProgress(event string) {
	j.stats.shown = j.stats.total()
	coverage := ""
	if j.stats.branches > 0 { // only the search measures it
		coverage = fmt.Sprintf(" cov: %d", j.stats.branches)
	}
	if j.number("verbosity") > 0 { // not by tell, which would replace the tab
		fmt.Fprintf(os.Stderr, "#%d\t%s%s corp: %d exec/s: %d\n", j.stats.total(), event, coverage, j.stats.corpus, j.rate())
	}
}

func (j *job) seconds() int { return int(time.Since(j.start).Seconds()) }

func (j *job) rate() int { return int(float64(j.stats.total()) / time.Since(j.start).Seconds()) }

// printFinalStats comes after the target's processes have ended, since only then is their size known.
func (j *job) printFinalStats() {
	if !j.isOn("print_final_stats") || j.number("jobs") > 0 {
		return
	}
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // it fails only for a bad argument
	j.printf("stat::number_of_executed_units: %d", j.stats.total())
	j.printf("stat::average_exec_per_sec:     %d", j.rate())
	j.printf("stat::new_units_added:          %d", j.stats.added)
	j.printf("stat::slowest_unit_time_sec:    %d", int(j.stats.slowest.Seconds()))
	j.printf("stat::peak_rss_mb:              %d", usage.Maxrss>>10)
}
