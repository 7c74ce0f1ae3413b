package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"fizz/server/results/output"
)

// The plot's area in the units of the SVG. Its time axis is logarithmic from firstMoment on, as most
// is covered at once.
const (
	plotLeft, plotWidth = 44, 420
	plotTop, plotHeight = 12, 170
	firstMoment         = 0.01
)

type chart struct {
	Line, Area    string
	Times, Counts []tick
	Findings      []tick
}

type tick struct {
	X, Y  int
	Label string
}

// progress is coverage against time. The ledger's times are finer than the summary's.
func progress(s *output.Summary, sites []output.LedgerSite) []output.Point {
	var times []float64
	for _, t := range sites {
		for _, o := range t.Outcomes {
			if t.Branches && o.Covered {
				times = append(times, float64(o.Seconds))
			}
		}
	}
	if len(times) == 0 {
		return s.Timeline
	}
	slices.Sort(times)
	points := make([]output.Point, len(times))
	for i, seconds := range times {
		points[i] = output.Point{Seconds: seconds, BranchesCovered: i + 1}
	}
	return points
}

func draw(s *output.Summary, points []output.Point, branches int) *chart {
	if len(points) == 0 || branches <= 0 {
		return nil
	}
	const longest = 1e9
	end := min(max(s.Seconds, points[len(points)-1].Seconds, 10*firstMoment), longest)
	x := func(seconds float64) int {
		return plotLeft + int(plotWidth*math.Log(min(max(seconds, firstMoment), end)/firstMoment)/math.Log(end/firstMoment))
	}
	y := func(count int) int { return plotTop + plotHeight - plotHeight*count/branches }
	var line strings.Builder
	fmt.Fprintf(&line, "M%d %d", plotLeft, y(0))
	for i, p := range points {
		if i+1 == len(points) || x(points[i+1].Seconds) != x(p.Seconds) {
			fmt.Fprintf(&line, "H%dV%d", x(p.Seconds), y(p.BranchesCovered))
		}
	}
	fmt.Fprintf(&line, "H%d", x(end))
	c := &chart{Line: line.String(), Area: fmt.Sprintf("%sV%dZ", &line, y(0))}
	for seconds := firstMoment; x(seconds) < x(end)-50; seconds *= 10 {
		c.Times = append(c.Times, tick{X: x(seconds), Label: duration(seconds)})
	}
	c.Times = append(c.Times, tick{X: x(end), Label: duration(end)})
	for _, count := range slices.Compact([]int{0, branches / 2, branches}) {
		c.Counts = append(c.Counts, tick{Y: y(count), Label: fmt.Sprint(count)})
	}
	for _, f := range s.Findings {
		c.Findings = append(c.Findings, tick{X: x(f.Seconds), Y: y(0), Label: visible(f.Name)})
	}
	return c
}

type analysis struct {
	output.Analysis
	Name string
	// Most is the largest Goals of all.
	Most int
}

func analyses(s *output.Summary) (list []analysis) {
	for _, name := range slices.Sorted(maps.Keys(s.Analyses)) {
		list = append(list, analysis{Analysis: s.Analyses[name], Name: name})
	}
	slices.SortStableFunc(list, func(a, b analysis) int {
		return cmp.Or(cmp.Compare(b.Goals, a.Goals), cmp.Compare(b.Executions, a.Executions))
	})
	for i := range list {
		list[i].Most = max(list[0].Goals, 1)
	}
	return list
}
