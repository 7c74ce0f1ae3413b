package library

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// arrival is when a run first came to a line. If it did not, the run's end stands for that.
type arrival struct {
	seconds, executions float64
	missed              bool
}

// lineResult has one arrival for each seed.
type lineResult struct {
	subject              string
	line                 lateLine
	undirected, directed []arrival
}

// DiffResults are the times of the lines.
type DiffResults struct {
	slow  time.Duration
	lines []*lineResult
}

func (a arrival) String() string {
	if a.missed {
		return fmt.Sprintf(">%.0fs", a.seconds)
	}
	return fmt.Sprintf("%.1fs", a.seconds)
}

// middle is the median. Of an even number it is the later of the two in the middle.
func middle(arrivals []arrival) arrival {
	sorted := slices.SortedFunc(slices.Values(arrivals), func(a, b arrival) int { return cmp.Compare(a.seconds, b.seconds) })
	return sorted[len(sorted)/2]
}

// Table has a row for each line, and the median speed-ups.
func (r *DiffResults) Table() string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "library\tline\tundirected\twith --diff\ttimes sooner\tin executions")
	var all, slow []float64
	for _, l := range r.lines {
		undirected, directed := middle(l.undirected), middle(l.directed)
		ratio := undirected.seconds / directed.seconds
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%.1f\t%.1f\n", l.subject, l.line, undirected, directed, ratio,
			undirected.executions/max(directed.executions, 1))
		all = append(all, ratio)
		if undirected.seconds > r.slow.Seconds() {
			slow = append(slow, ratio)
		}
	}
	_ = w.Flush() // a Builder does not fail
	writeMedian(&b, fmt.Sprintf("that the undirected runs also took over %v for", r.slow), slow)
	writeMedian(&b, "that were chosen", all)
	return b.String()
}

func writeMedian(w io.Writer, which string, ratios []float64) {
	if len(ratios) == 0 {
		return
	}
	slices.Sort(ratios)
	median := (ratios[(len(ratios)-1)/2] + ratios[len(ratios)/2]) / 2
	fmt.Fprintf(w, "The %d lines %s: %.1f times sooner, as the median.\n", len(ratios), which, median)
}
