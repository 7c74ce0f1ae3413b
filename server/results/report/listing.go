package report

import (
	"cmp"
	"slices"
	"strings"

	"fizz/server/results/output"
	"fizz/server/results/reach"
	"fizz/server/target/csource"
)

const (
	// Colours take an element for each word, so a larger file goes without.
	maxColoured = 1 << 20
	maxNotes    = 2
	// On a line with several sites, a note names its own if that is this short.
	maxNamed = 24
)

// listing is what the page's script needs to draw a file.
type listing struct {
	Note  string        `json:"note,omitempty"`
	Rows  []row         `json:"rows"`
	Sites []siteDetails `json:"sites"`
	// Reasons say why code did not run. Rows and sites name them by number, from 1.
	Reasons []phrase `json:"reasons"`
}

// row is a line of a listing. Its keys are short, as there is one for each line of the program.
type row struct {
	// Number is left out if it follows the one before.
	Number int    `json:"n,omitempty"`
	State  string `json:"s,omitempty"`
	Why    int    `json:"w,omitempty"`
	// Texts are the pieces of the line. Each has a number in Colours and one in Sites, or 0 for none.
	// Either list is left out if it has only zeros.
	Texts   []string `json:"t,omitempty"`
	Colours []int    `json:"c,omitempty"`
	Sites   []int32  `json:"m,omitempty"`
	Notes   []note   `json:"notes,omitempty"`
}

// note stands at a line's end. Its Site counts from 1.
type note struct {
	Text string `json:"text"`
	Site int    `json:"site"`
}

// colours are numbered as the page's script names them.
var colours = [...]int{csource.Keyword: 1, csource.Number: 2, csource.Literal: 2, csource.Comment: 3, csource.Directive: 3}

// paint says, for each byte of a source, which site it belongs to and which colour it has.
type paint struct {
	owners []int32 // from 1, in source.sites
	kinds  []csource.Kind
}

var urgency = map[string]int{unknown: 0, unreached: 0, covered: 1, partial: 2, faulted: 3}

func (s *source) paint() paint {
	coloured := len(s.Code.Text) <= maxColoured
	p := paint{make([]int32, len(s.Code.Text)), make([]csource.Kind, len(s.Code.Text))}
	for _, t := range s.Tokens() {
		for i := t.Start; coloured && colours[t.Kind] != 0 && i < t.End; i++ {
			p.kinds[i] = t.Kind
		}
	}
	var order []int32
	for i, t := range s.sites {
		if t.state() != harmless && !t.isToldByOuter() {
			order = append(order, int32(i))
		}
	}
	// A part is painted over the whole, and of equals the one that matters most comes last.
	slices.SortStableFunc(order, func(i, j int32) int {
		a, b := s.sites[i], s.sites[j]
		return cmp.Or((b.End-b.Start)-(a.End-a.Start), urgency[a.state()]-urgency[b.state()])
	})
	for _, i := range order {
		t := s.sites[i]
		for at := t.Start; at < t.End; at++ {
			p.owners[at] = i + 1
		}
	}
	return p
}

// lister makes the listing of a source.
type lister struct {
	*Report
	listing
	reasonNumbers map[string]int
}

// list has a row for each line of the text. Without the text, it has one for each line with code.
func (r *Report) list(s *source) listing {
	l := lister{Report: r, listing: listing{Note: s.Note, Sites: []siteDetails{}, Rows: []row{}}, reasonNumbers: map[string]int{}}
	firstOnLine := map[int]int{}
	for i, t := range s.sites {
		details := r.explainSite(t)
		if !t.Reached() {
			details.Why = l.why(t.step)
		}
		l.Sites = append(l.Sites, details)
		if t.onLine == 1 {
			firstOnLine[t.line] = i
		}
	}
	p, previous := s.paint(), 0
	for _, number := range s.shownLines() {
		var sites []*site
		first, hasSites := firstOnLine[number]
		for i := first; hasSites && i < len(s.sites) && s.sites[i].line == number; i++ {
			sites = s.sites[first : i+1]
		}
		row := s.pieces(p, s.Bounds(number))
		row.State, row.Notes = lineState(s.lines[number], sites), notes(sites, first)
		if line := s.lines[number]; line != nil && line.state != reach.Ran {
			row.Why = l.why(line.step)
		}
		if number != previous+1 {
			row.Number = number
		}
		l.Rows, previous = append(l.Rows, row), number
	}
	return l.listing
}

func (l *lister) why(step int) int {
	reason := l.reasonFor(step)
	var key strings.Builder
	for _, p := range reason {
		key.WriteString(p.Text + p.Address)
	}
	if l.reasonNumbers[key.String()] == 0 {
		l.Reasons = append(l.Reasons, reason)
		l.reasonNumbers[key.String()] = len(l.Reasons)
	}
	return l.reasonNumbers[key.String()]
}

func (s *source) shownLines() (numbers []int) {
	for number := range s.Lines() {
		numbers = append(numbers, number+1)
	}
	for _, t := range s.sites {
		numbers = append(numbers, t.line)
	}
	for number := range s.lines {
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// lineState takes a line's own state, unless its sites have more to say.
func lineState(l *line, sites []*site) string {
	has := map[string]bool{}
	if l != nil {
		has[[]string{reach.Never: unreached, reach.Unknown: unknown, reach.Ran: covered}[l.state]] = true
	}
	for _, s := range sites {
		// A label has no code, so its site says nothing of whether its line ran.
		if s.line == s.testLine {
			has[s.state()] = true
		}
	}
	has[partial] = has[partial] || has[covered] && has[unreached]
	for _, state := range []string{faulted, partial, covered, unknown, unreached} {
		if has[state] {
			return state
		}
	}
	return ""
}

func (s *source) pieces(p paint, r csource.Range) (row row) {
	text := s.Code.Text
	if r.Start == 0 && strings.HasPrefix(text[:r.End], csource.BOM) {
		r.Start = len(csource.BOM)
	}
	for at, end := r.Start, r.Start; at < r.End; at = end {
		for end < r.End && p.owners[end] == p.owners[at] && p.kinds[end] == p.kinds[at] {
			end++
		}
		row.Texts = append(row.Texts, visible(text[at:end]))
		row.Colours, row.Sites = append(row.Colours, colours[p.kinds[at]]), append(row.Sites, p.owners[at])
	}
	row.Colours, row.Sites = unlessZeros(row.Colours), unlessZeros(row.Sites)
	return row
}

func unlessZeros[N int | int32](numbers []N) []N {
	if slices.ContainsFunc(numbers, func(n N) bool { return n != 0 }) {
		return numbers
	}
	return nil
}

// notes say what was missed in a line, and stand in for marks that have no text. First is the number
// of the line's first site in its source.
func notes(sites []*site, first int) (list []note) {
	for i, s := range sites {
		text := s.note(len(sites) > 1)
		if text == "" || s.isToldByOuter() {
			continue
		}
		if len(list) == maxNotes {
			return append(list, note{"…", first + i + 1})
		}
		list = append(list, note{text, first + i + 1})
	}
	return list
}

func (s *site) note(hasNeighbours bool) string {
	side, missed := s.missed()
	switch {
	case s.state() == faulted:
		return s.verdict(1)
	case !missed && s.End == 0 && s.Role != output.RoleFault && s.source.Lines() < s.line:
		return s.fullText()
	case !missed:
		return ""
	}
	text := s.verdict(side)
	switch {
	case s.inMacro:
		text = strings.TrimSuffix(s.lead(), " in") + " " + text
	case s.buffers == nil && (s.isNegated() || hasNeighbours && len(s.fullText()) <= maxNamed):
		text = s.fullText() + " " + text
	}
	if brief, comparison := s.closest(side); brief != "" {
		text += ": " + s.nearness(side, brief, comparison) + " " + brief
	}
	return text
}

// isNegated reports whether a ! stands before the site, so that a bare "never true" would be misread.
func (s *site) isNegated() bool {
	return strings.HasSuffix(strings.TrimRight(s.source.Code.Text[:s.Start], "( \t"), "!")
}
