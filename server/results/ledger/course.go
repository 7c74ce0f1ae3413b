package ledger

import (
	"slices"

	"fizz/server/results/output"
	"fizz/server/results/reach"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// addCourse adds the functions and steps to a file that has its sources.
func addCourse(file *output.Ledger, course *program.Course) {
	numbers := map[string]int{}
	for i, source := range file.Sources {
		numbers[source.Path] = i + 1
	}
	isHarness := file.Input == trace.Harness.String()
	file.Functions = make([]output.LedgerFunction, len(course.Functions))
	for i, f := range course.Functions {
		file.Functions[i] = output.LedgerFunction{
			Name: f.FullName, Source: numbers[f.Path], First: f.First, Last: f.Last,
			Entry: f.Entry, Type: f.Type, Starts: starts(&f, isHarness), Stored: f.Stored,
		}
	}
	file.Steps = make([]output.LedgerStep, len(course.Steps))
	owner := 0
	for i, s := range course.Steps {
		if owner+1 < len(course.Functions) && course.Functions[owner+1].Entry == i {
			owner++
		}
		file.Steps[i] = output.LedgerStep{
			Lines: s.Lines, Site: s.Site + 1, Callees: s.Callees, Pointer: s.Pointer, Takes: s.Takes,
			Targets: s.Targets, Next: s.Next, Unwatched: s.Unwatched, Returns: s.Returns,
		}
		if s.Path != course.Functions[owner].Path {
			file.Steps[i].Source = numbers[s.Path]
		}
	}
}

// harnessFunctions are those that the runtime calls in a harness.
var harnessFunctions = []string{
	"LLVMFuzzerTestOneInput", "LLVMFuzzerInitialize", "LLVMFuzzerCustomMutator", "LLVMFuzzerCustomCrossOver",
}

func starts(f *program.CourseFunction, isHarness bool) string {
	isOfHarness := slices.Contains(harnessFunctions, f.FullName)
	switch {
	case f.FullName == "main" && isHarness, isOfHarness && !isHarness:
		return ""
	case f.FullName == "main", f.FullName == "LLVMFuzzerTestOneInput":
		return output.StartsEachRun
	case f.Starts, isOfHarness:
		return output.StartsUncounted
	default:
		return ""
	}
}

// addGuards gives each site that no run reached the nearest missed outcome that leads to it.
func addGuards(file *output.Ledger) {
	analysis := reach.Analyse(file, nil)
	for number, step := range file.Steps {
		reason := analysis.Reason(number)
		if step.Site > 0 && reason.Cause == reach.Behind {
			site := &file.Sites[step.Site-1]
			site.Guard, site.GuardCertain = 1+reason.Number, !reason.Uncertain
		}
	}
}
