package report

import (
	"fmt"
	"slices"

	"fizz/bench/task"
)

// What fizz aims at on libraries: to lead on three in four, to be close on the rest, and to have
// most of libFuzzer's rate on each.
const (
	leadingShare = 0.75
	closeRatio   = 0.97
	rateRatio    = 0.7
)

var peers = []string{"libfuzzer", "afl"}

func (c cell) branches() []float64 {
	return figures(c, func(r Run) float64 { return float64(r.Covered) })
}

func (c cell) medianBranches() float64 { return median(c.branches()) }

func (t *table) libraries() {
	t.byTask("Branches covered, median (range)", func(each task.Task, tool string) string {
		c := t.cell(each, tool)
		return fmt.Sprintf("%g (%g-%g)", c.medianBranches(), slices.Min(c.branches()), slices.Max(c.branches()))
	})
	t.ratios("Branches", cell.medianBranches, "%.3f")
	t.byTask("Executions a second, median", func(each task.Task, tool string) string {
		return number("%.0f", t.cell(each, tool).rate())
	})
	t.ratios("Rate", cell.rate, "%.2f")
	t.byTask("Peak memory, MiB", func(each task.Task, tool string) string {
		return number("%.0f", t.cell(each, tool).mebibytes())
	})
}

func (t *table) byTask(title string, value func(each task.Task, tool string) string) {
	t.heading(title)
	for _, each := range t.tasks {
		t.row(each.Name, func(tool string) string { return value(each, tool) })
	}
}

func (t *table) ratios(what string, figure func(cell) float64, format string) {
	for _, peer := range peers {
		if slices.Contains(t.tools, peer) {
			t.byTask(what+", ratio to "+peer, func(each task.Task, tool string) string {
				return number(format, figure(t.cell(each, tool))/figure(t.cell(each, peer)))
			})
		}
	}
}

// verdicts judges every tool that is not a peer, if both peers have run.
func (t *table) verdicts() []string {
	ours := slices.DeleteFunc(slices.Clone(t.tools), func(tool string) bool { return slices.Contains(peers, tool) })
	if len(t.tasks) == 0 || len(t.tools)-len(ours) < len(peers) {
		return nil
	}
	var lines []string
	for _, tool := range ours {
		var ahead, near, quick int
		for _, each := range t.tasks {
			own, libFuzzer := t.cell(each, tool), t.cell(each, "libfuzzer")
			best := max(libFuzzer.medianBranches(), t.cell(each, "afl").medianBranches())
			if own.medianBranches() > best {
				ahead++
			} else if own.medianBranches() >= closeRatio*best {
				near++
			}
			if own.rate() >= rateRatio*libFuzzer.rate() {
				quick++
			}
		}
		n := len(t.tasks)
		lines = append(lines, "",
			fmt.Sprintf("%s covers more than both peers on %d of %d, and is within 3%% on %d more (target: three in four, and all the rest; %s)",
				tool, ahead, n, near, Verdict(float64(ahead) >= leadingShare*float64(n) && ahead+near == n)),
			fmt.Sprintf("%s has at least %g times libFuzzer's rate on %d of %d (target: all; %s)", tool, rateRatio, quick, n, Verdict(quick == n)))
	}
	return lines
}

// Verdict says whether a target was met, so that a miss stands out.
func Verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
