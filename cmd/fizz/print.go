package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"fizz/server/campaign"
	"fizz/server/output"
)

const progressSeconds = 3

var stopReasons = map[string]string{
	"time":          "the time is up",
	"executions":    "--max-execs is reached",
	"covered":       "every branch is covered",
	"error_reached": "reach_error is reached",
	"depleted":      "the search has nothing left to try",
}

func newLogger(w io.Writer) *zap.Logger {
	encoder := zapcore.NewConsoleEncoder(zapcore.EncoderConfig{
		LevelKey: "level", MessageKey: "message", ConsoleSeparator: ": ",
		EncodeLevel: encodeLevel, EncodeDuration: zapcore.StringDurationEncoder,
	})
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(w)), zap.WarnLevel))
}

// encodeLevel spells "warning" as compilers do.
func encodeLevel(level zapcore.Level, to zapcore.PrimitiveArrayEncoder) {
	if level == zap.WarnLevel {
		to.AppendString("warning")
		return
	}
	to.AppendString(level.String())
}

func progressPrinter(w io.Writer) func(*output.Summary) {
	var last float64
	return func(s *output.Summary) {
		if s.Seconds-last < progressSeconds {
			return
		}
		last = s.Seconds
		fmt.Fprintf(w, "%4.0fs  branches %s  tests %d  findings %d  executions %s\n", s.Seconds,
			share(s.Coverage.BranchesCovered, s.Coverage.Branches), s.Tests, len(s.Findings), executions(s))
	}
}

func statusFlags() []cli.Flag { return nil }

// showStatus sets o.Log and o.Progress.
func showStatus(c *cli.Context, o *campaign.Options) (hide func(), err error) {
	o.Log, o.Progress = newLogger(c.App.ErrWriter), progressPrinter(c.App.ErrWriter)
	return func() {}, nil
}

func printSummary(c *cli.Context, s *output.Summary, o *campaign.Options) {
	w, dir := c.App.Writer, o.Output
	row := func(label, format string, args ...any) {
		fmt.Fprintf(w, "%-12s%s\n", label, fmt.Sprintf(format, args...))
	}
	list := func(label string, findings []output.Finding) {
		row(label, "%d", len(findings))
		for _, f := range findings {
			what := cmp.Or(f.Signal, f.Kind)
			if f.Location != "" {
				what += " at " + f.Location
			}
			fmt.Fprintf(w, "  %s: %s\n", what, filepath.Join(dir.Path(), f.Input))
		}
	}
	row("stopped", "after %.1fs: %s", s.Seconds, cmp.Or(stopReasons[s.StopReason], s.StopReason))
	row("branches", "%s", share(s.Coverage.BranchesCovered, s.Coverage.Branches))
	row("conditions", "%s", share(s.Coverage.ConditionsCovered, s.Coverage.Conditions))
	row("executions", "%s, executor %s", executions(s), s.Executor)
	row("tests", "%d", s.Tests)
	list("findings", s.Findings)
	if len(s.Hangs) > 0 {
		list("hangs", s.Hangs)
	}
	if len(s.MemoryOverruns) > 0 {
		list("overruns", s.MemoryOverruns)
	}
	if s.Unconfirmed > 0 {
		row("unconfirmed", "%d: a fresh process did not repeat these results; is the target deterministic?", s.Unconfirmed)
	}
	row("results", "%s", dir.Path())
}

func share(covered, all int) string {
	if all == 0 {
		return "0/0"
	}
	// Rounded down, so that 100% means all.
	return fmt.Sprintf("%d/%d (%.1f%%)", covered, all, float64(1000*covered/all)/10)
}

func executions(s *output.Summary) string {
	rate := float64(s.Executions) / max(s.Seconds, 1e-3)
	return fmt.Sprintf("%s (%s/s)", humanize.Comma(int64(s.Executions)), humanize.Comma(int64(rate)))
}
