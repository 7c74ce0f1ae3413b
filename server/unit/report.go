package unit

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"fizz/server/unit/explore"
)

// Report says what became of one source.
type Report struct {
	Path string
	// Err says why the work on it could not be finished.
	Err error
	// Tests and Reproducers are the paths of the files that were written, if any. Command runs the former.
	Tests, Reproducers, Command string
	Functions                   []FunctionReport
	Findings                    []Finding
	Notes                       []string
}

// FunctionReport says how well one function is tested.
type FunctionReport struct {
	Name  string
	Tests int
	// Skipped says why it has no test.
	Skipped string
	explore.Coverage
}

// Finding is a fault that no precondition explains.
type Finding struct{ Function, Place, Message, Test string }

// summarise counts only the tests that are in the file.
func (f *file) summarise(functions []*function) {
	have, counts := explore.Goals{}, map[*function]int{}
	for _, each := range functions {
		for i, test := range each.tests {
			if slices.Contains(f.tests.Cases, each.cases[i]) {
				have.Add(test)
				counts[each]++
			}
		}
	}
	for _, chosen := range f.chosen {
		report := FunctionReport{Name: chosen.Name, Skipped: chosen.Unfit}
		if at := slices.IndexFunc(functions, func(each *function) bool { return each.Function == chosen }); at >= 0 {
			each := functions[at]
			report.Tests, report.Coverage = counts[each], each.search.Coverage(have)
			if report.Tests == 0 {
				report.Skipped = cmp.Or(each.search.WhyUntested(), "its tests varied between runs or compilers")
			}
		}
		f.report.Functions = append(f.report.Functions, report)
	}
}

// Print writes the report for a person.
func (r *Report) Print(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s\tbranches\tMC/DC\ttests\n", r.Path)
	for _, f := range r.Functions {
		if f.Skipped != "" {
			fmt.Fprintf(table, "  %s\t%s\t%s\tskipped: %s\n", f.Name, share(f.Branches), share(f.Conditions), f.Skipped)
		} else {
			fmt.Fprintf(table, "  %s\t%s\t%s\t%d\n", f.Name, share(f.Branches), share(f.Conditions), f.Tests)
		}
	}
	table.Flush()
	for _, f := range r.Functions {
		for _, miss := range f.Misses {
			fmt.Fprintf(w, "missed: %s:%d: %s: %s: %s\n", r.Path, miss.Line, f.Name, miss.What, miss.Why)
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintf(w, "note: %s\n", note)
	}
	for _, found := range r.Findings {
		fmt.Fprintf(w, "finding: %s: %s: %s\n", found.Place, found.Function, found.Message)
	}
	if r.Reproducers != "" {
		fmt.Fprintf(w, "wrote %s, which reproduces the findings\n", r.Reproducers)
	}
	if r.Tests != "" {
		fmt.Fprintf(w, "wrote %s; run it with: %s\n", r.Tests, r.Command)
	}
}

func share(s explore.Share) string {
	if s.Of == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d", s.Count, s.Of)
}
