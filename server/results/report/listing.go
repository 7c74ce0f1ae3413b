package report

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"slices"
	"strings"

	"fizz/server/results/output"
	"fizz/server/target/csource"
)

const (
	// The browser lays out only the chunks that are in view. style.css knows this number.
	chunkLines = 100
	// Colours take an element for each word, so larger programs go without.
	maxColoured = 512 << 10
	maxNotes    = 2
	// On a line with several sites, a note names its own if that is this short.
	maxNamed = 24
)

var colours = [...]string{
	csource.Keyword: "k", csource.Number: "n", csource.Literal: "q", csource.Comment: "c", csource.Directive: "d",
}

// paint says, for each byte of a source, which site it belongs to and which colour it has.
type paint struct {
	owners []int32 // from 1, in source.sites
	kinds  []csource.Kind
}

var urgency = map[string]int{unreached: 0, covered: 1, partial: 2, faulted: 3}

func (s *source) paint(coloured bool) paint {
	p := paint{make([]int32, len(s.Code.Text)), make([]csource.Kind, len(s.Code.Text))}
	for _, t := range s.Tokens() {
		for i := t.Start; coloured && colours[t.Kind] != "" && i < t.End; i++ {
			p.kinds[i] = t.Kind
		}
	}
	var order []int32
	for i, t := range s.sites {
		if t.state() != harmless {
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
	for i, t := range s.sites {
		for at := t.Start; t.buffers != nil && t.state() == t.buffers.state() && at < t.End; at++ {
			p.owners[at] = int32(i + 1) // strcmp(a, b) == 0 reads as one condition
		}
	}
	return p
}

func escape(text string) string { return html.EscapeString(visible(text)) }

// listing returns the source as HTML. Without its text, it has a row for each line that has sites.
func (s *source) listing(coloured bool) template.HTML {
	p, onLine := s.paint(coloured), map[int][]*site{}
	lines := make([]int, s.Lines())
	for i := range lines {
		lines[i] = i + 1
	}
	for _, t := range s.sites {
		if onLine[t.line] == nil && (t.line < 1 || t.line > s.Lines()) {
			lines = append(lines, t.line)
		}
		onLine[t.line] = append(onLine[t.line], t)
	}
	var b strings.Builder
	for chunk := range slices.Chunk(lines, chunkLines) {
		if len(chunk) == chunkLines {
			b.WriteString(`<div class="chunk">`)
		} else {
			b.WriteString(`<div>`)
		}
		for _, line := range chunk {
			fmt.Fprintf(&b, `<p id="f%d-%d"%s><a href="#f%[1]d-%[2]d" tabindex="-1">%[2]d</a><code>`, s.number, line, lineClass(onLine[line]))
			s.writeCode(&b, p, s.Bounds(line))
			writeNotes(&b, onLine[line])
			b.WriteString("</code></p>")
		}
		b.WriteString("</div>\n")
	}
	return template.HTML(b.String())
}

func lineClass(sites []*site) string {
	has := map[string]bool{}
	for _, s := range sites {
		has[s.state()] = true
	}
	has[partial] = has[partial] || has[covered] && has[unreached]
	for _, state := range []string{faulted, partial, covered, unreached} {
		if has[state] {
			return ` class="` + state + `"`
		}
	}
	return ""
}

func (s *source) writeCode(b *strings.Builder, p paint, r csource.Range) {
	text := s.Code.Text
	if r.Start == 0 && strings.HasPrefix(text[:r.End], csource.BOM) {
		r.Start = len(csource.BOM)
	}
	for at := r.Start; at < r.End; {
		owner := p.owners[at]
		if owner > 0 {
			fmt.Fprintf(b, `<a class="%s" href="#s%d">`, s.sites[owner-1].state(), s.sites[owner-1].number)
		}
		for at < r.End && p.owners[at] == owner {
			end := at
			for end < r.End && p.owners[end] == owner && p.kinds[end] == p.kinds[at] {
				end++
			}
			colour := colours[p.kinds[at]]
			if colour != "" {
				fmt.Fprintf(b, `<i class="%s">%s</i>`, colour, escape(text[at:end]))
			} else {
				b.WriteString(escape(text[at:end]))
			}
			at = end
		}
		if owner > 0 {
			b.WriteString("</a>")
		}
	}
}

// writeNotes says at a line's end what was missed in it, and stands in for marks that have no text.
func writeNotes(b *strings.Builder, sites []*site) {
	notes := 0
	for i, s := range sites {
		side, missed := s.missed()
		toldByOuter := slices.ContainsFunc(sites[max(i-1, 0):min(i+2, len(sites))], func(outer *site) bool {
			return outer.buffers == s && outer.state() == partial
		})
		var note string
		switch {
		case missed && !toldByOuter:
			note = s.verdict(side)
			text := s.text()
			if len(sites) > 1 && s.buffers == nil && len(text) <= maxNamed {
				note = text + " " + note
			}
			brief, comparison := s.closest(side)
			if brief != "" {
				note += ": " + s.nearness(side, brief, comparison) + " " + brief
			}
		case s.state() == faulted:
			note = s.verdict(1)
		case s.End == 0 && s.Role != output.RoleFault && s.source.Lines() < s.line:
			note = s.text()
		default:
			continue
		}
		notes++
		if notes > maxNotes {
			note = "…"
		}
		fmt.Fprintf(b, `<a class="note %s" href="#s%d">%s</a>`, s.state(), s.number, escape(note))
		if notes > maxNotes {
			return
		}
	}
}
