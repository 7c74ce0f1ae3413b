package library

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"fizz/server/results/output"
	"fizz/server/target/csource"
)

// contextLines is what git diff writes on each side of a change.
const contextLines = 3

// lateLine is a line that runs exactly when one outcome of a branch does.
type lateLine struct {
	file    string
	number  int
	outcome int
	text    *csource.File
}

func (l lateLine) String() string { return fmt.Sprintf("%s:%d", l.file, l.number) }

// chooseLines takes the lines of the library that a run first reached after so many seconds. It sorts
// them by a hash of their place, and returns the first few that are in different functions.
func chooseLines(ledger *output.Ledger, root string, after float64, count int) (chosen []lateLine) {
	type place struct{ source, line int }
	owners := stepOwners(ledger)
	sourceOf := func(step int) int { return cmp.Or(ledger.Steps[step].Source, ledger.Functions[owners[step]].Source) }
	waysIn, stepsOn := make([]int, len(ledger.Steps)), map[place]int{}
	for number, step := range ledger.Steps {
		for _, next := range slices.Concat(step.Targets, step.Next, step.Unwatched) {
			waysIn[next]++
		}
		for _, line := range step.Lines {
			stepsOn[place{sourceOf(number), line}]++
		}
	}

	var late []lateLine
	functions, texts := map[string]int{}, map[int]*csource.File{}
	for _, step := range ledger.Steps {
		for side, target := range step.Targets {
			o, lines, source := ledger.Sites[step.Site-1].Outcomes[side], ledger.Steps[target].Lines, sourceOf(target)
			if !o.Covered || float64(o.Seconds) <= after || waysIn[target] != 1 || len(lines) == 0 || source == 0 {
				continue
			}
			if texts[source] == nil {
				texts[source] = csource.New(ledger.Sources[source-1].Text)
			}
			file, err := filepath.Rel(root, ledger.Sources[source-1].Path)
			l := lateLine{file, lines[0], 2*(step.Site-1) + side, texts[source]}
			saysSomething := strings.ContainsFunc(l.text.Line(l.number), unicode.IsLetter)
			if err == nil && filepath.IsLocal(file) && saysSomething && stepsOn[place{source, l.number}] == 1 {
				late, functions[l.String()] = append(late, l), owners[target]
			}
		}
	}

	hash := func(l lateLine) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(l.String()))) }
	slices.SortFunc(late, func(a, b lateLine) int { return cmp.Compare(hash(a), hash(b)) })
	taken := map[int]bool{}
	for _, l := range late {
		function := functions[l.String()]
		if !taken[function] && len(chosen) < count {
			taken[function], chosen = true, append(chosen, l)
		}
	}
	return chosen
}

// stepOwners gives each step its function.
func stepOwners(ledger *output.Ledger) []int {
	owners := make([]int, len(ledger.Steps))
	for number, f := range ledger.Functions {
		owners[f.Entry] = number
	}
	for step := 1; step < len(owners); step++ {
		owners[step] = max(owners[step], owners[step-1])
	}
	return owners
}

// diff returns a diff that adds the line.
func (l lateLine) diff() string {
	first, last := max(l.number-contextLines, 1), min(l.number+contextLines, l.text.Lines())
	text := fmt.Sprintf("--- a/%[1]s\n+++ b/%[1]s\n@@ -%[2]d,%[3]d +%[2]d,%[4]d @@\n", l.file, first, last-first, last-first+1)
	for number := first; number <= last; number++ {
		mark := " "
		if number == l.number {
			mark = "+"
		}
		text += mark + l.text.Line(number) + "\n"
	}
	return text
}
