package report

import (
	"cmp"
	"path/filepath"
	"slices"

	"fizz/server/results/output"
	"fizz/server/target/csource"
	"fizz/server/target/trace"
)

// source is a file of the program, with the code that is written in it.
type source struct {
	*output.LedgerSource
	*csource.Code
	// number is its place among those that are shown. Only they have a name.
	number    int
	name      string
	part      part
	sites     []*site // by line and column
	lines     map[int]*line
	functions []*function
	// statements is what hasStatement has found, by line.
	statements []bool
	// renumbered is shared by all sources, and has the lines of those that have markers.
	renumbered map[presumed][]physical
}

// presumed is a line as markers number it.
type presumed struct {
	file string
	line int
}

type physical struct {
	source *source
	line   int
}

// place finds each site in the sources.
func place(l *merged) (sources []*source, sites []*site) {
	renumbered := map[presumed][]physical{}
	for i := range l.Sources {
		s := &source{
			LedgerSource: &l.Sources[i], Code: csource.New(l.Sources[i].Text).Code(), lines: map[int]*line{}, renumbered: renumbered,
		}
		s.renumber()
		sources = append(sources, s)
	}
	for i := range l.Sites {
		s := &site{LedgerSite: &l.Sites[i], source: sources[l.Sites[i].Source], line: l.Sites[i].Line}
		best := 0
		for _, p := range renumbered[presumed{filepath.Base(s.source.Path), s.Line}] {
			fit := s.fit(p)
			if fit > best {
				best, s.source, s.line = fit, p.source, p.line
			}
		}
		s.testLine = s.line
		s.Expression = s.source.Find(s.line, s.Column, s.Role == output.RoleBranch)
		sites = append(sites, s)
		if s.IsShown() {
			s.source.sites = append(s.source.sites, s)
		}
	}
	for _, s := range sources {
		s.placeCases()
		slices.SortStableFunc(s.sites, func(a, b *site) int { return cmp.Or(a.line-b.line, a.Start-b.Start) })
		for i, t := range s.sites {
			t.onLine = 1
			if i > 0 && s.sites[i-1].line == t.line {
				t.onLine += s.sites[i-1].onLine
			}
		}
	}
	pairBuffers(sites)
	return sources, sites
}

// renumber lists the lines of a file that has markers under the numbers that its sites carry.
func (s *source) renumber() {
	// A line that markers repeat more often than this is one of a header or a macro.
	const maxRepeats = 64
	markers := csource.Markers(s.Text)
	if len(markers) == 0 {
		return
	}
	now := presumed{filepath.Base(s.Path), 1}
	for line := 1; line <= s.Lines(); line++ {
		if len(markers) > 0 && markers[0].At == line {
			now = presumed{filepath.Base(cmp.Or(markers[0].File, now.file)), markers[0].Line}
			markers = markers[1:]
			continue
		}
		if len(s.renumbered[now]) < maxRepeats {
			s.renumbered[now] = append(s.renumbered[now], physical{s, line})
		}
		now.line++
	}
}

var operators = [trace.PredicateCount]string{"==", "!=", "<", "<=", ">", ">="}

// fit says how likely it is that the site is on a line.
func (s *site) fit(p physical) int {
	switch word := p.source.Word(p.line, s.Column); {
	case word == operators[s.Predicate] || s.Case && word == "switch":
		return 4
	case p.source.Find(p.line, s.Column, false).End > 0:
		return 3
	case word != "":
		return 2
	default:
		return 1
	}
}

// placeCases moves the tests of a switch, which all have its place, to their labels. Where a macro,
// a range or an #if makes their numbers differ, they stay.
func (s *source) placeCases() {
	type spot struct {
		line, column int
		function     string
	}
	switches := map[spot][]*site{}
	for _, t := range s.sites {
		if t.Case {
			at := spot{t.line, t.Column, t.Function}
			switches[at] = append(switches[at], t)
			t.subject = t.Range
		}
	}
	for at, tests := range switches {
		labels := s.Cases(at.line, at.column)
		if len(labels) == len(tests) {
			for i, t := range tests {
				t.Expression, t.line = csource.Expression{Range: labels[i]}, s.LineAt(labels[i].Start)
			}
		}
	}
}

// pairBuffers pairs each test of a strcmp's result with that call.
func pairBuffers(sites []*site) {
	for i, s := range sites {
		if i > 0 && sites[i-1].Operands == trace.Buffers && s.Operands != trace.Buffers &&
			s.source == sites[i-1].source && s.Contains(sites[i-1].Range) {
			s.buffers, sites[i-1].outer = sites[i-1], s
		}
	}
}
