package unit

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"fizz/server/build/toolchain"
	"fizz/server/unit/driver"
	"fizz/server/unit/explore"
	"fizz/server/unit/plan"
	"fizz/server/unit/testfile"
)

// file is the work on one source.
type file struct {
	*Options
	tools   *toolchain.Toolchain
	builder *driver.Builder
	temp    string
	report  *Report

	plan   *plan.Plan
	chosen []*plan.Function
	// tests and faults are the files to write.
	tests, faults testfile.File
}

// function is the work on one function.
type function struct {
	*plan.Function
	search *explore.Search
	// asCaller says that it gets no tests. It is searched for what it may pass to a chosen static function.
	asCaller      bool
	tests         []*explore.Test
	cases         []*testfile.Case
	preconditions []string
	findings      []explore.Finding
}

func (f *file) test(ctx context.Context, budgets *shares) error {
	f.tests.Plan, f.faults.Plan, f.faults.Faults = f.plan, f.plan, true
	functions := f.searched()
	if len(functions) > 0 {
		if err := f.explore(ctx, functions, budgets); err != nil {
			return err
		}
	}
	functions, all := slices.DeleteFunc(slices.Clone(functions), func(each *function) bool { return each.asCaller }), functions
	for _, each := range functions {
		f.spell(each)
	}
	checks := verifier{ctx: ctx, clang: f.tools.Clang, temp: f.temp, report: f.report}
	if err := checks.keepPassing(&f.tests); err != nil {
		return err
	}
	if err := f.reproduce(checks, all); err != nil {
		return err
	}
	f.summarise(functions)
	if len(f.tests.Cases) > 0 {
		if err := f.write(&f.tests); err != nil {
			return err
		}
		f.report.Tests, f.report.Command = f.tests.Path, f.tests.Command()
	}
	if len(f.faults.Cases) == 0 {
		return f.removeOldFaults()
	}
	f.report.Reproducers = f.faults.Path
	return f.write(&f.faults)
}

// clash matches clang's error for a name that both the code and fizz's helpers declare.
var clash = regexp.MustCompile(`error: (?:conflicting types for|redefinition of|\S+ declaration of) '(unit_\w+)'`)

// explainClash names the cause of an error, if that is such a name.
func (f *file) explainClash(err error) error {
	if match := clash.FindStringSubmatch(fmt.Sprint(err)); match != nil {
		return fmt.Errorf("%s gets no tests, since they need the name %s for a helper; rename it in the code", f.report.Path, match[1])
	}
	return err
}

// longestQuote keeps a comment to one line.
const longestQuote = 64

// spell adds a function's tests and preconditions to the file.
func (f *file) spell(each *function) {
	for _, test := range each.tests {
		c := testfile.NewTest(f.plan, test.Value, test.Seen, test.When)
		if test.Catches != "" && len(test.Catches) <= longestQuote {
			c.Comment = fmt.Sprintf("This shows that `%s` matters.", test.Catches)
		}
		f.tests.Add(c)
		each.cases = append(each.cases, c)
	}
	const width = 90
	for i, precondition := range each.preconditions {
		lines := f.tests.Preconditions
		if i > 0 && len(lines[len(lines)-1])+len(precondition) < width {
			lines[len(lines)-1] += "; " + precondition
		} else {
			f.tests.Preconditions = append(f.tests.Preconditions, each.Name+": "+precondition)
		}
	}
}
