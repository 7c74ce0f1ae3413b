package report

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"fizz/bench/task"
)

// table has a column for each tool.
type table struct {
	grid
	tools []string
	lines []string
}

// Table returns the results as text.
func (r *Results) Table() string {
	t := &table{grid: r.grid(), tools: r.Tools}
	var verdicts []string
	switch {
	case len(r.Bugs) > 0:
		verdicts = t.plantedBugs(r)
	case slices.ContainsFunc(r.Tasks, func(each task.Task) bool { return each.Library }):
		t.libraries(r.RatesAlone)
		verdicts = t.verdicts(r.Sanitizer)
	default:
		t.programs()
	}
	t.executors(r.Runs)

	var text bytes.Buffer
	aligned := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(aligned, strings.Join(t.lines, "\n")) // a buffer cannot fail
	_ = aligned.Flush()
	lines := []string{fmt.Sprintf("Tasks: %d. Seeds: %d. Each run has %gs on one core.", len(t.tasks), r.Seeds, r.Seconds)}
	if r.Sanitizer != "" {
		lines[0] += " Sanitizer: " + r.Sanitizer + "."
	}
	for line := range strings.Lines(text.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return strings.Join(slices.Concat(lines, verdicts, r.problems()), "\n") + "\n"
}

func (t *table) programs() {
	t.byFamily("Branch coverage, mean %", func(g grid, tool string) string { return number("%.1f", g.coverage(tool)) })
	t.byFamily("Errors reached / reachable", func(g grid, tool string) string {
		return fmt.Sprintf("%.3g/%d", g.errors(tool), len(g.where(reachable).tasks))
	})
	t.errorTimes()
	t.byFamily("Executions a second, median", func(g grid, tool string) string {
		return number("%.0f", median(g.perTask(tool, cell.rate)))
	})
	t.rateRatios()
	t.byFamily("Peak memory, MiB", func(g grid, tool string) string {
		return number("%.0f", highest(g.perTask(tool, cell.mebibytes)))
	})
}

func (t *table) heading(title string) {
	t.lines = append(t.lines, strings.Repeat("\t", len(t.tools)), title+"\t"+strings.Join(t.tools, "\t"))
}

func (t *table) row(label string, value func(tool string) string) {
	fields := []string{"  " + label}
	for _, tool := range t.tools {
		fields = append(fields, value(tool))
	}
	t.lines = append(t.lines, strings.Join(fields, "\t"))
}

func (t *table) byFamily(title string, value func(g grid, tool string) string) {
	t.heading(title)
	var families []string
	for _, each := range t.tasks {
		families = append(families, each.Family)
	}
	slices.Sort(families)
	for _, family := range slices.Compact(families) {
		members := t.where(func(each task.Task) bool { return each.Family == family })
		t.row(family, func(tool string) string { return value(members, tool) })
	}
	t.row("all", func(tool string) string { return value(t.grid, tool) })
}

func (t *table) errorTimes() {
	const widest = 44
	t.heading("Seconds to the error, median")
	for _, each := range t.where(reachable).tasks {
		t.row(each.Name[:min(len(each.Name), widest)], func(tool string) string {
			c := t.cell(each, tool)
			reached := len(c.errorTimes())
			if reached > 0 && reached < len(c) {
				return fmt.Sprintf("%.2f (%d/%d)", c.errorTime(), reached, len(c))
			}
			return number("%.2f", c.errorTime())
		})
	}
}

func (t *table) rateRatios() {
	if len(t.tools) < 2 {
		return
	}
	t.heading("Ratio of rates, median over tasks")
	for _, other := range t.tools {
		t.row("to "+other, func(tool string) string { return number("%.2f", t.rateRatio(tool, other)) })
	}
}

func (t *table) executors(runs []Run) {
	counts := map[string]map[string]int{}
	for _, run := range runs {
		if run.Executor == "" {
			continue
		}
		if counts[run.Executor] == nil {
			counts[run.Executor] = map[string]int{}
		}
		counts[run.Executor][run.Tool]++
	}
	if len(counts) > 0 {
		t.heading("Runs by fizz's executor")
	}
	for _, executor := range slices.Sorted(maps.Keys(counts)) {
		t.row(executor, func(tool string) string {
			n := counts[executor][tool]
			return number("%.0f", valueIf(n > 0, float64(n)))
		})
	}
}

func (r *Results) problems() []string {
	var lines []string
	for name, why := range r.Unscored {
		lines = append(lines, fmt.Sprintf("  %s is left out: %s", name, why))
	}
	for _, run := range r.Runs {
		for _, problem := range run.Problems() {
			lines = append(lines, fmt.Sprintf("  %s, %s, seed %d: %s", run.Task, run.Tool, run.Seed, problem))
		}
	}
	if len(lines) == 0 {
		return []string{"", "Every run ended on time, and the replay confirmed every error or bug that was claimed."}
	}
	slices.Sort(lines)
	return append([]string{"", "Problems"}, lines...)
}

// Problems returns the run's warnings and its failure.
func (r Run) Problems() []string {
	if r.Failure == "" {
		return r.Warnings
	}
	return append(slices.Clone(r.Warnings), "failed: "+r.Failure)
}

func number(format string, value float64) string {
	if math.IsNaN(value) {
		return "-"
	}
	return fmt.Sprintf(format, value)
}
