package report

import (
	"cmp"
	"path/filepath"
	"slices"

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
		if site.IsShown() && site.testLine >= 1 {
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
	isOfSketch := func(s int) bool { return isSketched(r.ledger.Functions[r.reach.Owner(s)]) }
	if isOfSketch(step) != isOfSketch(other) {
		return isOfSketch(other)
	}
	a, b := r.reach.Reason(step), r.reach.Reason(other)
	if a.Cause == reach.NoWay || b.Cause == reach.NoWay {
		return a.Cause != reach.NoWay
	}
	return cmp.Or(cmp.Compare(a.Cause, b.Cause), count(a.Uncertain)-count(b.Uncertain)) < 0
}
