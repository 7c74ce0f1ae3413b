package replay

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"fizz/server/results/status"
	"fizz/server/results/suite"
	"fizz/server/results/triage"
	"fizz/server/target/trace"
)

// How many of an input's values are shown: normally, and in the brief form that Print describes.
const (
	fullValues, briefValues = 1024, 16
	bytesPerValue           = 4
)

// Print describes the outcome. With brief, an outcome without a bug shows only the start of its input.
func (o *Outcome) Print(w io.Writer, brief bool) {
	var b strings.Builder
	section := func(label, text string) {
		for line := range strings.Lines(text) {
			fmt.Fprintf(&b, "  %-9s%s\n", label, strings.TrimRight(line, "\r\n"))
			label = ""
		}
	}
	most := fullValues
	if brief && len(o.Bugs) == 0 {
		most = briefValues
	}
	for i, input := range o.Earlier[:min(len(o.Earlier), briefValues)] {
		section("earlier", fmt.Sprintf("%d of %d: %s", i+1, len(o.Earlier), dump(input, briefValues*bytesPerValue)))
	}
	switch {
	case o.Arguments != nil:
		section("args", o.arguments(most*bytesPerValue))
	case o.Source.Untyped():
		section("input", o.dump(most*bytesPerValue))
	default:
		section("values", o.values(most))
	}
	for _, a := range o.FailedAllocations {
		section("memory", a.String())
	}
	if len(o.FailedAllocations) < o.SavedFailures {
		section("note", "it was found with a failed allocation, which this run does not make")
	}
	section("ended", o.ending())
	if o.Lacks != "" {
		section("note", "it was found with arguments, which this run lacks; add: "+o.Lacks)
	}
	if o.Unrepeated {
		section("note", "the search saw this finding once; its report is in the files beside the input")
	}
	if o.LeaksUnchecked {
		section("warning", triage.UncheckedLeaks(&o.Result))
	}
	for _, bug := range o.Bugs {
		section("finding", headline(&bug))
		section("id", bug.ID)
		section("source", bug.Source)
		var stack strings.Builder
		for i, f := range bug.Stack {
			fmt.Fprintln(&stack, strings.TrimSpace(fmt.Sprintf("#%d %s %s", i, f.Function, f.Location)))
		}
		section("stack", stack.String())
	}
	section("stderr", string(o.Stderr))
	fmt.Fprintf(w, "%s\n%s", status.Clean(o.Name), status.CleanLines(b.String()))
}

func dump(input []byte, most int) string {
	text := fmt.Sprintf("%d bytes\n%s", len(input), hex.Dump(input[:min(most, len(input))]))
	if len(input) > most {
		text += fmt.Sprintf("and %d more\n", len(input)-most)
	}
	return text
}

func (o *Outcome) dump(most int) string {
	text := dump(o.Given, most)
	if o.Unread && o.Lacks == "" {
		text += "the target did not read it; a file's name goes after --, as @@\n"
	}
	return text
}

func (o *Outcome) arguments(most int) string {
	text := cmp.Or(*o.Arguments, "none")
	if len(text) > most {
		return fmt.Sprintf("%s\nand %d more characters", text[:most], len(text)-most)
	}
	return text
}

// values lists the first values that the run read, written as in a Test-Comp test.
func (o *Outcome) values(most int) string {
	var b strings.Builder
	for _, v := range o.Values[:min(most, len(o.Values))] {
		fmt.Fprintln(&b, suite.TypeName(v.Type), suite.Spell(o.Input, v))
	}
	if len(o.Values) > most {
		fmt.Fprintf(&b, "and %d more\n", len(o.Values)-most)
	}
	return cmp.Or(b.String(), "none")
}

func (o *Outcome) ending() string {
	switch o.Ending {
	case trace.Normal:
		if o.Exited && (o.Status != 0 || o.Source == trace.Harness) {
			return fmt.Sprintf("normally, with exit status %d", o.Status)
		}
		return "normally"
	case trace.Aborted:
		return "by abort"
	case trace.Asserted:
		return "by a failed assert"
	case trace.Crash:
		return "by " + cmp.Or(o.Bugs[len(o.Bugs)-1].Signal, "a signal")
	case trace.Sanitized:
		return "with a sanitizer's report"
	case trace.OutOfMemory:
		return "at the memory limit; --run-memory raises it"
	case trace.Timeout:
		return fmt.Sprintf("at the time limit of %v; --run-time raises it", o.Time)
	}
	if o.Lost {
		return "without a report: the target damaged what it shares with fizz"
	}
	return "when it asked for more values than the input has"
}

func headline(b *triage.Bug) string {
	text := b.Name
	if b.Location != "" {
		text += fmt.Sprintf(": %s at %s", b.Label(), b.Location)
	}
	if b.Known {
		text += " (known)"
	}
	return text
}
