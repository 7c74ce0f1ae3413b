package status

import (
	"fmt"
	"io"
	"strings"

	"fizz/server/results/output"
)

// mostChangedLines is about a screen of them.
const mostChangedLines = 50

func printDiff(w io.Writer, d *output.Diff) {
	if d.Lines == 0 {
		Row(w, "changed", "no line with code in the target")
	} else {
		Row(w, "changed", "%s lines reached", Share(d.Reached, d.Lines))
	}
	printLines(w, "unreached", "that no input reached", d.Unreached)
	printLines(w, "unknown", "that may or may not have run", d.Unknown)
	if len(d.Absent) > 0 {
		Row(w, "absent", "not in the target: %s", strings.Join(d.Absent, ", "))
	}
	if len(d.Unmatched) > 0 {
		Row(w, "unmatched", "not built as the diff has them: %s", strings.Join(d.Unmatched, ", "))
	}
}

func printLines(w io.Writer, label, what string, lines []output.ChangedLine) {
	if len(lines) == 0 {
		return
	}
	Row(w, label, "%s %s", plural(len(lines), "changed line"), what)
	for _, line := range lines[:min(len(lines), mostChangedLines)] {
		fmt.Fprintf(w, "  %s: %s\n", Clean(line.Location), Clean(strings.Join(strings.Fields(line.Source), " ")))
	}
	if len(lines) > mostChangedLines {
		fmt.Fprintf(w, "  and %d more, which %s lists\n", len(lines)-mostChangedLines, output.SummaryFile)
	}
}
