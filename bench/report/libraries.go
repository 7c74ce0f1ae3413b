package report

import (
	"fmt"
	"math"
	"slices"

	"fizz/bench/task"
)

// reference is the tool that the others are measured against on libraries.
const reference = "libfuzzer"

// rateTargets has, by sanitizer, what fizz aims at as the ratio of its rate to the reference's.
var rateTargets = map[string]struct{ median, lowest float64 }{
	"":        {2.5, 1.3},
	"address": {1.5, 1.1},
}

func (c cell) branches() []float64 {
	return figures(c, func(r Run) float64 { return valueIf(!r.Skipped, float64(r.Covered)) })
}

func (c cell) medianBranches() float64 { return median(c.branches()) }

// measured is the median of a figure over the runs that have it.
func (c cell) measured(figure func(Run) float64) float64 {
	return median(figures(c, func(r Run) float64 { return valueIf(figure(r) > 0, figure(r)) }))
}

func (c cell) fixedRate() float64 { return c.measured(func(r Run) float64 { return r.FixedRate }) }

func (c cell) ownShare() float64 { return c.measured(func(r Run) float64 { return r.OwnShare }) }

func (c cell) buildSeconds() float64 {
	return c.measured(func(r Run) float64 { return r.BuildSeconds })
}

func (t *table) libraries(ratesAlone map[string]float64) {
	t.byTask("Branches covered, median (range)", func(each task.Task, tool string) string {
		c := t.cell(each, tool)
		if len(c.branches()) < 2 {
			return number("%g", c.medianBranches())
		}
		return fmt.Sprintf("%g (%g-%g)", c.medianBranches(), slices.Min(c.branches()), slices.Max(c.branches()))
	})
	t.ratios("Branches", cell.medianBranches, "%.3f")
	t.figure("Executions a second, median", cell.rate, "%.0f")
	t.ratios("Rate", cell.rate, "%.2f")
	if len(ratesAlone) > 0 {
		t.fixedCorpus(ratesAlone)
	}
	t.figure("CPU in own code and libc, %", cell.ownShare, "%.0f")
	t.figure("Peak memory, MiB", cell.mebibytes, "%.0f")
	t.figure("Build, CPU seconds", cell.buildSeconds, "%.1f")
	t.ratios("Build", cell.buildSeconds, "%.2f")
}

func (t *table) fixedCorpus(ratesAlone map[string]float64) {
	const microseconds = 1e6
	t.heading("Fixed corpus, µs a run (times the cost alone)")
	for _, each := range t.tasks {
		alone, ok := ratesAlone[each.Name]
		if !ok {
			continue
		}
		t.row(fmt.Sprintf("%s, alone %.1f", each.Name, microseconds/alone), func(tool string) string {
			rate := t.cell(each, tool).fixedRate()
			if math.IsNaN(rate) {
				return "-"
			}
			return fmt.Sprintf("%.1f (%.2f)", microseconds/rate, alone/rate)
		})
	}
}

func (t *table) byTask(title string, value func(each task.Task, tool string) string) {
	t.heading(title)
	for _, each := range t.tasks {
		t.row(each.Name, func(tool string) string { return value(each, tool) })
	}
}

// figure adds a figure of each cell, unless no tool has it.
func (t *table) figure(title string, figure func(cell) float64, format string) {
	if slices.ContainsFunc(t.tools, func(tool string) bool { return len(t.perTask(tool, figure)) > 0 }) {
		t.byTask(title, func(each task.Task, tool string) string { return number(format, figure(t.cell(each, tool))) })
	}
}

func (t *table) ratio(each task.Task, tool string, figure func(cell) float64) float64 {
	return figure(t.cell(each, tool)) / figure(t.cell(each, reference))
}

// ratiosOf leaves out the tasks that the tool or the reference has not run.
func (t *table) ratiosOf(tool string, figure func(cell) float64) []float64 {
	return figures(t.tasks, func(each task.Task) float64 { return t.ratio(each, tool, figure) })
}

func (t *table) ratios(what string, figure func(cell) float64, format string) {
	if len(t.tools) < 2 || len(t.ratiosOf(reference, figure)) == 0 {
		return
	}
	t.byTask(what+", ratio to "+reference, func(each task.Task, tool string) string {
		return number(format, t.ratio(each, tool, figure))
	})
	t.row("median", func(tool string) string { return number(format, median(t.ratiosOf(tool, figure))) })
}

// verdicts judges the rate of every fizz, if the reference has run.
func (t *table) verdicts(sanitizer string) (lines []string) {
	target, ok := rateTargets[sanitizer]
	for _, tool := range t.tools {
		ratios := t.ratiosOf(tool, cell.rate)
		if !ok || len(ratios) == 0 || tool == reference || tool == "afl" {
			continue
		}
		middle, lowest := median(ratios), slices.Min(ratios)
		lines = append(lines, "", fmt.Sprintf("%s's rate to libFuzzer's: median %.2f, lowest %.2f (target: %g and %g; %s)",
			tool, middle, lowest, target.median, target.lowest, Verdict(middle >= target.median && lowest >= target.lowest)))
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
