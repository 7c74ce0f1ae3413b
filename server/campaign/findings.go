package campaign

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"al.essio.dev/pkg/shellescape"

	"fizz/server/results/output"
	"fizz/server/results/triage"
	"fizz/server/search/auto"
)

// backlogOvertime is how long after Options.LastStart the search's last inputs may still get a full run.
const backlogOvertime = 3 * time.Second

// keeperOptions has the first new finding call stop, if the user asked for that.
func (c *campaign) keeperOptions(stop context.CancelCauseFunc) triage.Options {
	o := triage.Options{
		Jobs: c.Jobs, Limits: c.raisedLimits(), FailOn: c.FailOn, Start: c.start, Known: c.Known, Replay: c.replayCommand,
		Warn: func(message string) { c.Log.Warn(message) }, OnFinding: c.OnFinding, FailsAllocations: c.FailAllocations,
		Invocation:     output.Invocation{Args: c.Args, Cwd: c.Cwd, InputName: c.InputName, InputArgs: c.InputArgs},
		WithoutGuesses: slices.Contains(c.Without, auto.Guesses),
	}
	if !c.LastStart.IsZero() {
		o.LastStart = c.LastStart.Add(c.LeastSearch + backlogOvertime)
	}
	if c.StopAtFirst {
		o.OnFailure = func() { stop(errFinding) }
	}
	return o
}

// replayCommand works from any folder, and repeats the limits that a finding may depend on.
func (c *campaign) replayCommand(f *output.Finding) string {
	words := []string{cmp.Or(c.Command, "fizz"), "replay"}
	if f.FailOn {
		words = append(words, "--fail-on", f.Kind)
	}
	_, priming := c.target.Primers()
	if f.Kind == output.KindHang || c.Limits.Time != 0 || priming > time.Second {
		words = append(words, "--run-time", (c.raisedLimits().Time + 2*priming).Round(time.Millisecond).String())
	}
	if c.Cwd != "" {
		words = append(words, "--cwd", c.Cwd)
	}
	if c.InputName != "" {
		words = append(words, "--input-name", c.InputName)
	}
	if c.InputArgs {
		words = append(words, "--input-args")
	}
	if c.Limits.Memory != 0 {
		words = append(words, "--run-memory", strconv.FormatInt(c.Limits.Memory, 10))
	}
	words = append(words, c.target.Path(), c.Output.Reproducer(f))
	if len(c.Args) > 0 {
		words = slices.Concat(words, []string{"--"}, c.Args)
	}
	return shellescape.QuoteCommand(words)
}
