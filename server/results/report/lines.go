package report

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"fizz/server/results/output"
	"fizz/server/results/reach"
	"fizz/server/target/csource"
)

// line is a line that has code.
type line struct {
	source *source
	number int
	state  reach.State
	// step has the line. If no run came there, it is one with the best reason for that.
	step int
	// counted is the number of the latest count that took it in, and claimed says that a blocker has it.
	counted int
	claimed bool
}

// function is a function of the source, which the targets may have several copies of.
type function struct {
	name   string
	source *source
	first  int
	state  reach.State
	// entry is the first step of a copy, chosen as a line's step is.
	entry int
	// sketched says that only its sites are known.
	sketched bool
	lines    []*line
	sites    []*site
}

// physicalLine returns where the text has a line that the compiler knows by a source, from 1, and a
// number. It fails if line markers give that number to several lines with code.
func (r *Report) physicalLine(source, number int) (p physical, ok bool) {
	s := r.origins[source-1]
	candidates := s.renumbered[presumed{filepath.Base(s.Path), number}]
	if len(candidates) == 0 {
		return physical{s, number}, true
	}
	found := 0
	for _, c := range candidates {
		if c.source.hasStatement(c.line) {
			p, found = c, found+1
		}
	}
	return p, found == 1
}

// hasStatement reports whether a line has more than braces, which compilers count in different ways.
// Without the text, every line has.
func (s *source) hasStatement(line int) bool {
	if s.statements == nil {
		s.statements = make([]bool, s.Lines()+1)
		for _, t := range s.Tokens() {
			word := s.Code.Text[t.Start:t.End]
			if t.Kind < csource.Comment && !slices.Contains([]string{"{", "}", ";", "else"}, word) {
				s.statements[s.LineAt(t.Start)] = true
			}
		}
	}
	return line >= 1 && (s.Lines() == 0 || line <= s.Lines() && s.statements[line])
}

func (r *Report) findLines() {
	r.stepLines = make([][]*line, len(r.ledger.Steps))
	for step, s := range r.ledger.Steps {
		source := r.reach.SourceOf(step)
		for i, number := range s.Lines {
			if source == 0 {
				break
			}
			p, ok := r.physicalLine(source, number)
			if ok && p.source.hasStatement(p.line) {
				r.addLine(p, step, r.reach.LineState(step, i))
			}
		}
		// The C++ library's functions have sites, but no lines.
		if s.Site == 0 || source == 0 {
			continue
		}
		site := r.sites[s.Site-1]
		if site.Role != output.RoleLoop && site.testLine >= 1 {
			state := min(r.reach.State(step), reach.Unknown)
			if site.Reached() {
				state = reach.Ran
			}
			r.addLine(physical{site.source, site.testLine}, step, state)
		}
	}
}

func (r *Report) addLine(p physical, step int, state reach.State) {
	l := p.source.lines[p.line]
	if l == nil {
		l = &line{source: p.source, number: p.line, step: step}
		p.source.lines[p.line] = l
	}
	if state > l.state || l.state == reach.Never && r.hasBetterReason(step, l.step) {
		l.state, l.step = state, step
	}
	if !slices.Contains(r.stepLines[step], l) {
		r.stepLines[step] = append(r.stepLines[step], l)
	}
}

// hasBetterReason reports whether there is more to say of why no run came to one step than to another.
func (r *Report) hasBetterReason(step, other int) bool {
	a, b := r.reach.Reason(step), r.reach.Reason(other)
	if a.Cause == reach.NoWay || b.Cause == reach.NoWay {
		return a.Cause != reach.NoWay
	}
	return cmp.Or(cmp.Compare(a.Cause, b.Cause), count(a.Uncertain)-count(b.Uncertain)) < 0
}

func (r *Report) findFunctions() {
	type key struct {
		physical
		name string
	}
	known := map[key]*function{}
	r.functionOf = make([]*function, len(r.ledger.Functions))
	for number, f := range r.ledger.Functions {
		// A function that the user left out of the instrumentation has no lines.
		isInstrumented := len(r.ledger.Steps[f.Entry].Lines) > 0 || f.Last == 0
		if f.Source == 0 || f.First < 1 || !isInstrumented || isCompilersOwn(f.Name) {
			continue
		}
		p, _ := r.physicalLine(f.Source, f.First)
		if p.source == nil {
			continue
		}
		shown := known[key{p, f.Name}]
		if shown == nil {
			shown = &function{name: visible(f.Name), source: p.source, first: p.line, entry: f.Entry, sketched: f.Last == 0}
			known[key{p, f.Name}] = shown
			r.functions, p.source.functions = append(r.functions, shown), append(p.source.functions, shown)
		}
		state := r.reach.State(f.Entry)
		if state > shown.state || shown.state == reach.Never && r.hasBetterReason(f.Entry, shown.entry) {
			shown.state, shown.entry = state, f.Entry
		}
		r.functionOf[number] = shown
	}
	for step, lines := range r.stepLines {
		if f := r.functionAt(step); f != nil {
			f.lines = append(f.lines, lines...)
		}
	}
	for _, f := range r.functions {
		slices.SortFunc(f.lines, func(a, b *line) int {
			return cmp.Or(a.number-b.number, cmp.Compare(a.source.Path, b.source.Path))
		})
		f.lines = slices.Compact(f.lines)
	}
}

// isCompilersOwn reports whether clang wrote a function, to set up the variables of a C++ file.
func isCompilersOwn(name string) bool {
	return strings.HasPrefix(name, "__cxx_global_") || strings.HasPrefix(name, "_GLOBAL__")
}

// functionAt returns the function that a step is in, or nil if that is not shown.
func (r *Report) functionAt(step int) *function { return r.functionOf[r.reach.Owner(step)] }

// share is how many of some things were covered.
type share struct{ Covered, Total int }

func (s *share) add(covered bool) {
	s.Covered += count(covered)
	s.Total++
}

func (s share) plus(other share) share {
	return share{s.Covered + other.Covered, s.Total + other.Total}
}

// coverage is that of a function, a file or more.
type coverage struct{ Lines, Functions, Branches share }

func (c coverage) plus(other coverage) coverage {
	return coverage{c.Lines.plus(other.Lines), c.Functions.plus(other.Functions), c.Branches.plus(other.Branches)}
}

func branchesOf(sites []*site) (s share) {
	for _, site := range sites {
		if site.Branches {
			s.add(site.Outcomes[0].Covered)
			s.add(site.Outcomes[1].Covered)
		}
	}
	return s
}

func (f *function) coverage() coverage {
	c := coverage{Branches: branchesOf(f.sites)}
	c.Functions.add(f.state == reach.Ran)
	for _, l := range f.lines {
		c.Lines.add(l.state == reach.Ran)
	}
	return c
}

func (s *source) coverage() coverage {
	c := coverage{Branches: branchesOf(s.sites)}
	for _, f := range s.functions {
		c.Functions.add(f.state == reach.Ran)
	}
	for _, l := range s.lines {
		c.Lines.add(l.state == reach.Ran)
	}
	return c
}

// partCoverage is a row of the table of totals.
type partCoverage struct {
	Name string
	coverage
}

// totals has the coverage of each part that has code, the library's first.
func (r *Report) totals() (list []partCoverage) {
	var sums [parts]coverage
	for _, s := range r.sources {
		sums[s.part] = sums[s.part].plus(s.coverage())
	}
	for p, sum := range sums {
		if part(p) == library || sum != (coverage{}) {
			list = append(list, partCoverage{partNames[p], sum})
		}
	}
	if len(list) == 1 {
		list[0].Name = "Program"
	}
	return list
}
