package report

import (
	"fmt"
	"math"
	"slices"

	"fizz/bench/task"
)

// peers are the tools that fizz is judged against.
var peers = []string{reference, "afl"}

// timeTarget is what fizz aims at as the ratio of its median time to the better peer's.
const timeTarget = 0.5

// Bug is a bug that is planted in a library.
type Bug struct {
	Task string `json:"task"`
	Name string `json:"name"`
	Kind string `json:"kind"`
}

// BugTimes has the seconds after which a run first reached a bug, and after which the tool had saved
// an input that triggers it. 0 means never.
type BugTimes struct {
	Reached   float64 `json:"reached,omitempty"`
	Triggered float64 `json:"triggered,omitempty"`
}

func reached(t BugTimes) float64 { return t.Reached }

func triggered(t BugTimes) float64 { return t.Triggered }

// TriggeredBugs counts the planted bugs that the tool reported.
func (r Run) TriggeredBugs() (count int) {
	for _, times := range r.Bugs {
		if times.Triggered > 0 {
			count++
		}
	}
	return count
}

// bugTable is the table of a benchmark with planted bugs.
type bugTable struct {
	*table
	// bugs are those of the libraries that every tool has run.
	bugs []Bug
	// length is that of a run, in seconds.
	length float64
}

// times has one time for each seed, which is infinite for never.
func (t bugTable) times(b Bug, tool string, event func(BugTimes) float64) []float64 {
	return figures(t.cell(task.Task{Name: b.Task}, tool), func(r Run) float64 {
		if seconds := event(r.Bugs[b.Name]); seconds > 0 {
			return seconds
		}
		return math.Inf(1)
	})
}

func isNever(seconds float64) bool { return math.IsInf(seconds, 1) }

// spell gives the median, and how many seeds had the event unless all or none did.
func spell(times []float64) string {
	text := number("%.1f", valueIf(!isNever(median(times)), median(times)))
	if had := len(slices.DeleteFunc(slices.Clone(times), isNever)); had > 0 && had < len(times) {
		text += fmt.Sprintf(" (%d/%d)", had, len(times))
	}
	return text
}

// where returns the bugs that have the event with any of the tools, in most seeds.
func (t bugTable) where(event func(BugTimes) float64, tools ...string) []Bug {
	return slices.DeleteFunc(slices.Clone(t.bugs), func(b Bug) bool {
		return !slices.ContainsFunc(tools, func(tool string) bool { return !isNever(median(t.times(b, tool, event))) })
	})
}

// medianTime counts a bug that the tool does not trigger with the length of a run.
func (t bugTable) medianTime(tool string, bugs []Bug) float64 {
	return median(figures(bugs, func(b Bug) float64 { return min(median(t.times(b, tool, triggered)), t.length) }))
}

// plantedBugs adds the rows, and returns the verdicts.
func (t *table) plantedBugs(r *Results) []string {
	b := bugTable{table: t, length: r.Seconds, bugs: slices.DeleteFunc(slices.Clone(r.Bugs), func(b Bug) bool {
		return !slices.ContainsFunc(t.tasks, func(each task.Task) bool { return each.Name == b.Task })
	})}
	t.heading("Seconds to reach / to trigger, median")
	for _, bug := range b.bugs {
		t.row(fmt.Sprintf("%s %s (%s)", bug.Task, bug.Name, bug.Kind), func(tool string) string {
			return spell(b.times(bug, tool, reached)) + " / " + spell(b.times(bug, tool, triggered))
		})
	}
	t.heading(fmt.Sprintf("Of %d bugs, in most seeds", len(b.bugs)))
	t.row("reached", func(tool string) string { return fmt.Sprint(len(b.where(reached, tool))) })
	t.row("triggered", func(tool string) string { return fmt.Sprint(len(b.where(triggered, tool))) })
	t.row("median seconds, of those that any tool triggers", func(tool string) string {
		return number("%.1f", b.medianTime(tool, b.where(triggered, t.tools...)))
	})
	t.figure("Executions a second, median", cell.rate, "%.0f")
	return b.bugVerdicts()
}

// bugVerdicts judges every fizz against the peers that have run, on the bugs that they trigger.
func (t bugTable) bugVerdicts() (lines []string) {
	present := slices.DeleteFunc(slices.Clone(peers), func(peer string) bool { return !slices.Contains(t.tools, peer) })
	theirs := t.where(triggered, present...)
	if len(theirs) == 0 {
		return nil
	}
	better := slices.Min(figures(present, func(peer string) float64 { return t.medianTime(peer, theirs) }))
	for _, tool := range t.tools {
		if slices.Contains(peers, tool) {
			continue
		}
		count, seconds := len(t.where(triggered, tool)), t.medianTime(tool, theirs)
		lines = append(lines, "",
			fmt.Sprintf("%s triggers %d bugs, and the peers together %d (target: as many; %s)",
				tool, count, len(theirs), Verdict(count >= len(theirs))),
			fmt.Sprintf("On the peers' bugs its median time is %.1fs, %.2f of the better peer's %.1fs (target: %g; %s)",
				seconds, seconds/better, better, timeTarget, Verdict(seconds <= timeTarget*better)))
	}
	return lines
}
