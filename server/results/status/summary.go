package status

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"fizz/server/results/output"
)

const (
	lowStability = 0.9
	// A search has stalled when it has gained nothing for half of its time, and for at least this long.
	stallSeconds = 10
)

var stopReasons = map[string]string{
	output.StopTime:       "the time is up",
	output.StopExecutions: "--max-execs is reached",
	output.StopCovered:    "every branch is covered",
	output.StopError:      "reach_error is reached",
	output.StopFinding:    "there is a finding",
	output.StopDepleted:   "the search has nothing left to try",
}

func incomplete(s *output.Summary) bool { return s.Coverage.BranchesCovered < s.Coverage.Branches }

func stalled(s *output.Summary) bool {
	return incomplete(s) && s.Seconds-s.LastGain >= max(stallSeconds, s.LastGain)
}

func inherited(s *output.Summary, f *output.Finding) bool {
	return s.ResumedAt.Seconds > 0 && f.Seconds <= s.ResumedAt.Seconds
}

func unstable(s *output.Summary) bool { return s.Stability < lowStability }

// PrintSummary prints a campaign's result, and what to do next.
func PrintSummary(w io.Writer, s *output.Summary, c Campaign) {
	rate := float64(s.Executions) / max(s.Seconds, 1e-3)
	Row(w, "stopped", "after %.1fs: %s", s.Seconds, cmp.Or(stopReasons[s.StopReason], s.StopReason))
	if s.ResumedAt.Seconds > 0 {
		Row(w, "resumed", "at %.1fs; all figures include the earlier campaigns", s.ResumedAt.Seconds)
	}
	Row(w, "branches", "%s", Share(s.Coverage.BranchesCovered, s.Coverage.Branches))
	Row(w, "conditions", "%s", Share(s.Coverage.ConditionsCovered, s.Coverage.Conditions))
	if s.Diff != nil {
		printDiff(w, s.Diff)
	}
	if s.Allocations != nil {
		Row(w, "allocations", "places that failed: %d; branches that ran only then: %d", s.Allocations.Places, s.Allocations.Branches)
	}
	Row(w, "executions", "%s (%s/s), executor %s", count(s.Executions), count(uint64(rate)), s.Executor)
	Row(w, "tests", "%d", s.Tests)
	Row(w, "corpus", "%d", s.Corpus)
	Row(w, "findings", "%d", len(s.Findings))
	c.list(w, s, s.Findings)
	c.listIfAny(w, s, "hangs", s.Hangs)
	c.listIfAny(w, s, "overruns", s.MemoryOverruns)
	c.listIfAny(w, s, "exits", s.Exits)
	if s.Uncertain > 0 {
		Row(w, "uncertain", "%d more branches: the suite has tests for them, but those read uninitialised variables", s.Uncertain)
	}
	if s.Unjudged > 0 {
		Row(w, "unjudged", "%d: inputs that were cut short, and that there was no time to run in full", s.Unjudged)
	}
	if s.Unconfirmed > 0 {
		Row(w, "unconfirmed", "%d: a fresh process did not repeat these results; is the target deterministic?", s.Unconfirmed)
	}
	if unstable(s) {
		Row(w, "stability", "%s: an input does not always cover the same, which misleads the search", percent(s.Stability))
		Row(w, "", "look for threads, clocks, random numbers and state kept between runs")
	}
	if stalled(s) {
		Row(w, "stalled", "nothing new in the last %s; %s", span(s.Seconds-s.LastGain), c.remedy(s))
	}
	Row(w, "results", "%s", c.Output)
	c.printNext(w, s)
}

func (c Campaign) listIfAny(w io.Writer, s *output.Summary, label string, findings []output.Finding) {
	if len(findings) > 0 {
		Row(w, label, "%d", len(findings))
		c.list(w, s, findings)
	}
}

func (c Campaign) list(w io.Writer, s *output.Summary, findings []output.Finding) {
	for _, f := range findings {
		fmt.Fprintf(w, "  %s: %s\n", headline(&f), Clean(filepath.Join(c.Output, f.Input)))
		for _, condition := range f.Conditions() {
			fmt.Fprintf(w, "    %s\n", Clean(condition))
		}
		switch {
		case !f.IsBug() && !f.FailOn:
		case f.Unrepeated:
			fmt.Fprintf(w, "    %s, and no new process has repeated it; see its stderr and finding.json; to try again:\n", standing(&f))
		case f.Stale:
			fmt.Fprintf(w, "    %s; to check:\n", standing(&f))
		case f.Fails() && inherited(s, &f):
			fmt.Fprintln(w, "    found earlier; to see it:")
		default:
			fmt.Fprintf(w, "    %s; to see it:\n", standing(&f))
		}
		fmt.Fprintf(w, "    %s\n", Clean(f.Replay))
	}
}

func (c Campaign) remedy(s *output.Summary) string {
	switch {
	case s.Strategy == "paper":
		return "try --strategy auto"
	case s.Input != "nondet" && !c.HasSeeds:
		return "give real inputs with --corpus"
	case s.Input != "nondet" && !c.HasDictionary:
		return "give the format's words with --dict"
	default:
		return "the report shows what is in the way"
	}
}

func (c Campaign) printNext(w io.Writer, s *output.Summary) {
	label := "next"
	// The purpose is a comment, so that the line can be pasted whole.
	suggest := func(command, purpose string) {
		Row(w, label, "%s  # %s", command, purpose)
		label = ""
	}
	folder := shellescape.Quote(c.Output)
	if incomplete(s) {
		suggest("fizz report "+folder, "why each branch was missed")
	} else {
		suggest("fizz report "+folder, "which test covers each branch")
	}
	if (s.Tests > 0 || s.Corpus > 0) && s.Input != "args" { // fizz export refuses command lines
		suggest("fizz export "+folder, "a regression test in plain C")
	}
	if slices.Contains([]string{output.StopTime, output.StopExecutions, output.StopInterrupted, output.StopFinding}, s.StopReason) {
		words := slices.Concat([]string{"fizz", "fuzz", "--resume", "-o", c.Output}, c.Flags, []string{c.Target})
		if len(c.Args) > 0 {
			words = slices.Concat(words, []string{"--"}, c.Args)
		}
		suggest(shellescape.QuoteCommand(words), "go on")
	}
}
