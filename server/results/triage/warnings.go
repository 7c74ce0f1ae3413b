package triage

import (
	"slices"
	"strings"

	"fizz/server/results/output"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// withWarnings puts a bug for each of UBSan's warnings before the bugs of the run's ending.
func withWarnings(t *executor.Target, resolve Resolver, warnings []trace.Warning, ending []Bug) []Bug {
	var bugs []Bug
	for _, w := range warnings {
		b := blame(t.Program, output.Finding{Kind: output.KindSanitizer, Detail: nameable(w.Check)}, resolve.stack(w.Stack))
		isSame := func(other Bug) bool { return other.Same(&b) }
		if !slices.ContainsFunc(bugs, isSame) && !slices.ContainsFunc(ending, isSame) {
			b.Recovered = true
			bugs = append(bugs, b)
		}
	}
	if len(bugs) == 0 || len(ending) != 1 || t.Command().Harness.WarningsPass {
		return append(bugs, ending...)
	}
	// A division by zero draws a warning and then crashes, which is one bug.
	last := &bugs[len(bugs)-1]
	isFault := ending[0].Kind == output.KindSignal || ending[0].Kind == output.KindSanitizer && ending[0].Detail != detailLeak
	if isFault && last.Location != "" && withoutColumn(last.Location) == withoutColumn(ending[0].Location) {
		last.Recovered = false
		return bugs
	}
	return append(bugs, ending...)
}

func withoutColumn(location string) string {
	file, place, _ := strings.Cut(location, ":")
	line, _, _ := strings.Cut(place, ":")
	return file + ":" + line
}
