package report

import (
	"math"
	"slices"

	"fizz/bench/task"
)

// cell is the runs of one tool on one task, one for each seed.
type cell []Run

// grid is the results by task and tool. It has only the tasks that every tool has run, so that
// the columns of an unfinished benchmark can be compared.
type grid struct {
	tasks []task.Task
	cells map[[2]string]cell
}

func (r *Results) grid() grid {
	g := grid{cells: map[[2]string]cell{}}
	for _, run := range r.Runs {
		key := [2]string{run.Task, run.Tool}
		g.cells[key] = append(g.cells[key], run)
	}
	for _, t := range r.Tasks {
		if !slices.ContainsFunc(r.Tools, func(tool string) bool { return g.cell(t, tool) == nil }) {
			g.tasks = append(g.tasks, t)
		}
	}
	return g
}

func (g grid) cell(t task.Task, tool string) cell { return g.cells[[2]string{t.Name, tool}] }

func (g grid) where(keep func(task.Task) bool) grid {
	g.tasks = slices.DeleteFunc(slices.Clone(g.tasks), func(t task.Task) bool { return !keep(t) })
	return g
}

// perTask returns a figure for each of the tool's cells, but for those where it is NaN.
func (g grid) perTask(tool string, figure func(cell) float64) []float64 {
	return figures(g.tasks, func(t task.Task) float64 { return figure(g.cell(t, tool)) })
}

// coverage is the mean percentage, in which every task weighs the same.
func (g grid) coverage(tool string) float64 {
	return mean(g.perTask(tool, func(c cell) float64 { return mean(figures(c, Run.Percent)) }))
}

// errors is the number of reachable errors that one seed reaches on average.
func (g grid) errors(tool string) float64 {
	return sum(g.where(reachable).perTask(tool, cell.errorShare))
}

// rateRatio is the median over the tasks of one tool's rate divided by another's.
func (g grid) rateRatio(tool, other string) float64 {
	return median(figures(g.tasks, func(t task.Task) float64 {
		return g.cell(t, tool).rate() / g.cell(t, other).rate()
	}))
}

func reachable(t task.Task) bool { return t.Reachable }

func (c cell) errorTimes() []float64 {
	return figures(c, func(r Run) float64 { return valueIf(r.ErrorReached, r.ErrorSeconds) })
}

func (c cell) errorShare() float64 { return float64(len(c.errorTimes())) / float64(len(c)) }

func (c cell) errorTime() float64 { return median(c.errorTimes()) }

func (c cell) rate() float64 {
	return median(figures(c, func(r Run) float64 { return valueIf(r.Rate > 0, r.Rate) }))
}

func (c cell) mebibytes() float64 {
	return highest(figures(c, func(r Run) float64 { return valueIf(r.Memory.Total > 0, float64(r.Memory.Total)/(1<<20)) }))
}

// NaN stands for a figure that does not exist.
func valueIf(exists bool, value float64) float64 {
	if !exists {
		return math.NaN()
	}
	return value
}

func figures[T any](items []T, figure func(T) float64) []float64 {
	var values []float64
	for _, item := range items {
		value := figure(item)
		if !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	return values
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

func mean(values []float64) float64 { return sum(values) / float64(len(values)) }

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func highest(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return slices.Max(values)
}
