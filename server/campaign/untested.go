package campaign

import (
	"fmt"
	"strings"

	"fizz/server/results/output"
	"fizz/server/results/triage"
)

const maxStderrQuoted = 2000

// untested says why a campaign that has found nothing is no pass either, or returns "".
func (c *campaign) untested(s *output.Summary) string {
	obstacle, lastWords := c.keeper.Obstacle(s.Executions > c.history.Executions)
	limits := c.raisedLimits()
	var why string
	switch obstacle {
	case triage.NoRun:
		why = "no run took place; " + c.noRunRemedy(s)
	case triage.GaveUp:
		why = "the target gave up at once on every input; check its arguments" + c.folderRemedy()
	case triage.Rejected:
		why = "the harness rejected every input by returning -1; give it valid ones with --corpus" + c.folderRemedy()
	case triage.Hung:
		why = fmt.Sprintf("every run took longer than %v; raise --run-time, or see what the target waits for", limits.Time)
	case triage.Overran:
		why = "every run needed more memory than it may have; raise --run-memory"
	case triage.Crashed:
		why = "every run ended in a known finding; mend that one first"
	default:
		why = c.blindness()
	}
	if why == "" {
		return ""
	}
	return "nothing was tested: " + why + quoteStderr(lastWords)
}

func (c *campaign) noRunRemedy(s *output.Summary) string {
	switch {
	case c.Jobs == 0:
		return "--jobs 0 leaves all runs to workers, so start one with fizz worker"
	case s.StopReason == output.StopInterrupted:
		return "let the campaign run longer"
	default:
		return "raise --time, which includes the target's start"
	}
}

func (c *campaign) folderRemedy() string {
	if c.Cwd != "" {
		return ", and that --cwd holds the files that it needs"
	}
	return ", and if it needs files of its own, run it in their folder with --cwd DIR"
}

// blindness is not empty if all that ran, but for a line or two, was built without fizz.
func (c *campaign) blindness() string {
	if c.keeper.Reached() || !c.target.Source.Untyped() || c.target.EntryInstrumented && !c.callsUninstrumented {
		return ""
	}
	return "no run reached instrumented code; compile the code under test with fizz-cc, and check any list that leaves code out"
}

// quoteStderr returns the end of what the target wrote, to go at the end of a message.
func quoteStderr(stderr []byte) string {
	text := strings.TrimSpace(string(stderr))
	if text == "" {
		return ""
	}
	return "; it wrote:\n" + text[max(len(text)-maxStderrQuoted, 0):]
}
