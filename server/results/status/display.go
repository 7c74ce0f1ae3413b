// Package status shows a campaign to its user: as a panel, plain lines or JSON while it runs, and
// as a summary at its end.
package status

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"go.uber.org/zap"
	"golang.org/x/term"

	"fizz/server/results/output"
)

// Format says how progress is shown.
type Format string

// Auto is the panel on a terminal that can show it, and Plain elsewhere.
const (
	Auto  Format = "auto"
	Plain Format = "plain"
	JSON  Format = "json"
)

// The time between progress lines is a tenth of the time that has passed, within these bounds.
const (
	firstLineSeconds   = 3
	longestLineSeconds = 60
)

// Campaign is what the user asked for.
type Campaign struct {
	Target, Output string
	Args           []string
	// Flags are those that a command to go on with the campaign must repeat.
	Flags []string
	Time  time.Duration // 0 means no limit
	// HasSeeds and HasDictionary keep the advice from suggesting what the user has done.
	HasSeeds, HasDictionary bool
}

// Display shows a running campaign.
type Display struct {
	// Log writes in the display's format, above its panel. It may be used concurrently.
	Log *zap.Logger

	campaign Campaign
	format   Format
	lines    io.Writer
	screen   *screen // nil without a panel

	announced map[string]bool
	// A resumed campaign's counters do not start at zero, so the rate is measured between two summaries.
	last, lastLine float64
	executions     uint64
	rate           float64
}

// New starts a display on w.
func New(w io.Writer, format Format, c Campaign) *Display {
	d := &Display{campaign: c, format: format, announced: map[string]bool{}}
	file, isFile := w.(*os.File)
	if isFile && format == Auto && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		d.screen = newScreen(file, panel{campaign: c, start: time.Now(), colour: os.Getenv("NO_COLOR") == ""})
		w = d.screen
	}
	d.lines = locked(w)
	if format == JSON {
		d.Log = newJSONLogger(d.lines)
	} else {
		d.Log = NewLogger(d.lines)
	}
	return d
}

// Close removes the panel. The display may still be given the last summary.
func (d *Display) Close() {
	if d.screen != nil {
		d.screen.close()
	}
}

// Show takes each summary in turn, from one goroutine.
func (d *Display) Show(s *output.Summary) {
	d.measure(s)
	running := s.StopReason == output.Running
	if d.screen != nil && !running {
		return // the summary follows on the same terminal
	}
	d.announce(s)
	due := s.Seconds-d.lastLine >= min(max(firstLineSeconds, (s.Seconds-s.ResumedAt.Seconds)/10), longestLineSeconds)-0.1
	switch {
	case d.screen != nil:
		d.screen.show(s, d.rate)
	case d.format == JSON && !running:
		d.Log.Info("finished", append(progressFields(s, d.rate), zap.String("stop_reason", s.StopReason))...)
	case !running || !due:
	case d.format == JSON:
		d.lastLine = s.Seconds
		d.Log.Info("progress", progressFields(s, d.rate)...)
	default:
		d.lastLine = s.Seconds
		fmt.Fprintln(d.lines, progressLine(s, d.rate))
	}
}

func (d *Display) measure(s *output.Summary) {
	if d.last == 0 {
		d.last, d.lastLine, d.executions = s.ResumedAt.Seconds, s.ResumedAt.Seconds, s.ResumedAt.Executions
	}
	if s.Seconds > d.last && s.Executions >= d.executions {
		d.rate = float64(s.Executions-d.executions) / (s.Seconds - d.last)
	}
	d.last, d.executions = s.Seconds, s.Executions
}

func (d *Display) announce(s *output.Summary) {
	for _, f := range s.All() {
		if inherited(s, &f) || d.announced[f.Input] {
			continue
		}
		d.announced[f.Input] = true
		input := filepath.Join(d.campaign.Output, f.Input)
		switch {
		case d.format == JSON && f.IsBug():
			d.Log.Info("finding", findingFields(&f, input)...)
		case d.format == JSON:
			d.Log.Info(f.Kind, findingFields(&f, input)...)
		case f.IsBug():
			fmt.Fprintf(d.lines, "%s finding: %s: %s\n", standing(&f), headline(&f), Clean(input))
		default:
			fmt.Fprintf(d.lines, "%s: %s\n", headline(&f), Clean(input))
		}
	}
}

func progressLine(s *output.Summary, rate float64) string {
	line := fmt.Sprintf("%4.0fs  branches %s  tests %d  findings %d  executions %s (%s/s)  corpus %d  last gain %s ago  stability %s",
		s.Seconds, Share(s.Coverage.BranchesCovered, s.Coverage.Branches), s.Tests, len(s.Findings),
		count(s.Executions), count(uint64(rate)), s.Corpus, span(s.Seconds-s.LastGain), percent(s.Stability))
	if s.Workers > 0 {
		line += fmt.Sprintf("  workers %d", s.Workers)
	}
	if s.Members > 0 {
		line += fmt.Sprintf("  members %d", s.Members)
	}
	if rate == 0 && s.Working != "" { // the figures stand still, so say why
		line += "  " + Clean(s.Working)
	}
	return line
}
