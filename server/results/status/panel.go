package status

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"fizz/server/results/output"
)

const (
	labelWidth  = 11
	columnWidth = 36
	maxColumns  = 3
	barWidth    = 30
)

var (
	bold    = ansi.Style{}.Bold()
	faint   = ansi.Style{}.Faint()
	alarm   = ansi.Style{}.Bold().ForegroundColor(ansi.Red)
	warning = ansi.Style{}.ForegroundColor(ansi.Yellow)
)

// panel lays out a campaign's figures.
type panel struct {
	campaign Campaign
	start    time.Time
	colour   bool

	summary *output.Summary // nil for the first second
	rate    float64
}

type figure struct {
	label, value string
	style        ansi.Style
}

// lines returns the panel, with no line wider than width.
func (p *panel) lines(width int, now time.Time) []string {
	title := p.paint(bold, "fizz "+Clean(filepath.Base(p.campaign.Target)))
	lines, working := []string{title, p.clock(width, now)}, "starting"
	s := p.summary
	if s != nil {
		lines[0] += p.paint(faint, fmt.Sprintf("  %s, %s, %s", s.Strategy, s.Executor, plural(s.Jobs, "job")))
		lines, working = append(lines, p.grid(width)...), cmp.Or(s.Working, "waiting for a run")
	}
	lines = append(lines, p.cell(figure{label: "working on", value: working}))
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, width, "~")
	}
	return lines
}

func (p *panel) clock(width int, now time.Time) string {
	passed, all := now.Sub(p.start), p.campaign.Time
	if all == 0 {
		return p.cell(figure{label: "time left", value: "no limit; ran " + span(passed.Seconds())})
	}
	line := p.cell(figure{label: "time left", value: fmt.Sprintf("%-9s", span((all - passed).Seconds()))})
	room := min(barWidth, width-ansi.StringWidth(line)-3)
	if room >= 8 {
		done := int(float64(room) * min(float64(passed)/float64(all), 1))
		line += " [" + strings.Repeat("=", done) + strings.Repeat(" ", room-done) + "]"
	}
	return strings.TrimRight(line, " ")
}

func (p *panel) grid(width int) (lines []string) {
	columns := min(max(width/columnWidth, 1), maxColumns)
	for i, f := range p.figures() {
		if i%columns == 0 {
			lines = append(lines, p.cell(f))
			continue
		}
		line := &lines[len(lines)-1]
		*line += strings.Repeat(" ", max(i%columns*columnWidth-ansi.StringWidth(*line), 2)) + p.cell(f)
	}
	return lines
}

// figures come in order of importance, since a terminal with few rows shows only the first ones.
func (p *panel) figures() []figure {
	s := p.summary
	findings := figure{label: "findings", value: strconv.Itoa(len(s.Findings))}
	fresh := failing(s)
	if fresh < len(s.Findings) {
		findings.value += fmt.Sprintf(" (%d new)", fresh)
	}
	if len(s.Hangs) > 0 {
		findings.value += ", " + plural(len(s.Hangs), "hang")
	}
	if len(s.MemoryOverruns) > 0 {
		findings.value += ", " + plural(len(s.MemoryOverruns), "overrun")
	}
	kept := plural(s.Corpus, "input")
	if s.Tests > 0 {
		kept += ", " + plural(s.Tests, "test")
	}
	findings.style = styleIf(fresh > 0, alarm)
	figures := []figure{
		{"branches", Share(s.Coverage.BranchesCovered, s.Coverage.Branches), bold},
		findings,
		{"rate", count(uint64(p.rate)) + "/s", nil},
		{"last gain", span(s.Seconds-s.LastGain) + " ago", styleIf(stalled(s), warning)},
		{"executions", count(s.Executions), nil},
		{"stability", percent(s.Stability), styleIf(unstable(s), warning)},
		{"corpus", kept, nil},
	}
	if s.Workers > 0 {
		figures = append(figures, figure{"workers", strconv.Itoa(s.Workers), nil})
	}
	if s.Members > 0 {
		figures = append(figures, figure{"members", strconv.Itoa(s.Members), nil})
	}
	return figures
}

func styleIf(condition bool, style ansi.Style) ansi.Style {
	if condition {
		return style
	}
	return nil
}

func (p *panel) cell(f figure) string {
	return p.paint(faint, fmt.Sprintf("%-*s", labelWidth, f.label)) + p.paint(f.style, Clean(f.value))
}

func (p *panel) paint(style ansi.Style, text string) string {
	if !p.colour || style == nil {
		return text
	}
	return style.Styled(text)
}
