package status

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"fizz/server/results/output"
)

const escapes = "a\x1b[2J\u009b\x9b\r\u202eb"

var asked = Campaign{Target: "my target", Output: "my out", Args: []string{"@@"}, Time: time.Minute}

// resumed is a summary of a campaign that had run for 100 s, and now makes 500 runs a second.
func resumed(seconds float64) *output.Summary {
	executions := 9_000_000 + uint64(500*seconds)
	return &output.Summary{
		StopReason: "running", Seconds: 100 + seconds, Executions: executions, Strategy: "auto", Executor: "fork",
		Input: "file", Jobs: 2, Workers: 3, Stability: 0.5, LastGain: 20, Working: "solver at 漢字" + escapes,
		Coverage: output.Coverage{Branches: 10, BranchesCovered: 4},
		Findings: []output.Finding{
			{Kind: "sanitizer", Detail: "heap-buffer-overflow", Location: escapes, Input: "findings/a/input", Seconds: 101},
			{Kind: "signal", Signal: "SIGFPE", Location: "p.c:3", Input: "findings/b/input", Known: true, Seconds: 101, Replay: "fizz replay b"},
			{Kind: "abort", Input: "findings/earlier/input", Stale: true, Seconds: 50},
		},
		ResumedAt: output.Point{Seconds: 100, Executions: 9_000_000},
	}
}

func requireInert(t *testing.T, text string) {
	t.Helper()
	for _, control := range []string{"\x1b", "\u009b", "\x9b", "\r", "\u202e"} {
		require.NotContains(t, strings.ReplaceAll(text, "漢字", ""), control)
	}
}

func show(format Format) []string {
	var out strings.Builder
	d := New(&out, format, asked)
	d.Log.Warn(escapes)
	for second := range 4 {
		d.Show(resumed(float64(second + 1)))
	}
	d.Close()
	last := resumed(5)
	last.StopReason = "time"
	d.Show(last)
	return strings.Split(strings.TrimSpace(out.String()), "\n")
}

func TestPlain(t *testing.T) {
	lines := show(Auto)
	requireInert(t, strings.Join(lines, "\n"))
	require.Len(t, lines, 4)
	require.Equal(t, "known finding: SIGFPE at p.c:3: my out/findings/b/input", lines[2])
	require.Contains(t, lines[3], " 103s  branches 4/10 (40.0%)  tests 0  findings 3  executions 9,001,500 (500/s)")
}

func TestPlainSaysWhyNothingRuns(t *testing.T) {
	s := resumed(1)
	require.NotContains(t, progressLine(s, 500), "solver at")
	require.Contains(t, progressLine(s, 0), "solver at")
	requireInert(t, progressLine(s, 0))
}

func TestJSON(t *testing.T) {
	var messages []any
	for _, line := range show(JSON) {
		requireInert(t, line)
		var entry map[string]any
		require.NoError(t, json.Unmarshal([]byte(line), &entry))
		messages = append(messages, entry["msg"])
		if entry["msg"] == "progress" {
			require.EqualValues(t, 500, entry["rate"])
		}
	}
	require.Equal(t, []any{strings.ToValidUTF8(escapes, "\ufffd"), "finding", "finding", "progress", "finished"}, messages)
}

func TestPanelFitsAnyWidth(t *testing.T) {
	p := panel{campaign: asked, start: time.Now(), colour: true, summary: resumed(1), rate: 500}
	for width := range 200 {
		lines := p.lines(width, p.start.Add(18*time.Second))
		for _, line := range lines {
			require.LessOrEqual(t, ansi.StringWidth(line), width)
		}
		if width >= 32 {
			for _, want := range []string{"42s", "4/10 (40.0%)", "3 (1 new)", "500/s", "1m21s ago", "50%", "workers    3", "solver at"} {
				require.Contains(t, ansi.Strip(strings.Join(lines, "\n")), want, width)
			}
		}
	}
	p.colour = false
	requireInert(t, strings.Join(p.lines(200, p.start), "\n"))
}

// onTerminal returns all that a display writes to a real terminal.
func onTerminal(t *testing.T) string {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	require.NoError(t, err)
	defer master.Close()
	require.NoError(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	go func() {
		d := New(terminal, Auto, asked)
		d.Show(resumed(1))
		d.Log.Warn("mind")
		d.Close()
		terminal.Close()
	}()
	written, _ := io.ReadAll(master) // a closed terminal is an error
	return string(written)
}

func TestTerminal(t *testing.T) {
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "")
	written := onTerminal(t)
	require.Contains(t, written, bold.String())
	require.Contains(t, written, erase+"warning: mind\r\n")
	require.True(t, strings.HasSuffix(written, erase))

	t.Setenv("NO_COLOR", "1")
	require.NotRegexp(t, "\x1b\\[[0-9;]*m", onTerminal(t))
	t.Setenv("TERM", "dumb")
	require.NotContains(t, onTerminal(t), "\x1b")
}

func TestSummarySaysWhatToDoNext(t *testing.T) {
	var out strings.Builder
	s := resumed(1)
	s.StopReason, s.Corpus = "time", 3
	PrintSummary(&out, s, asked)
	requireInert(t, out.String())
	for _, want := range []string{
		"sanitizer (heap-buffer-overflow) at", "known; to see it:\n    fizz replay b\n",
		"fizz report 'my out'", "fizz export 'my out'", "fizz fuzz --resume -o 'my out' 'my target' -- @@",
		"stability   50%", "--corpus",
	} {
		require.Contains(t, out.String(), want)
	}

	out.Reset()
	PrintSummary(&out, &output.Summary{StopReason: "covered", Seconds: 60, Stability: 1}, asked)
	require.NotRegexp(t, "resume|stalled|stability|replay", out.String())
}
