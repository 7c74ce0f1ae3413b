package unit

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"fizz/server/build/toolchain"
	"fizz/server/unit/driver"
	"fizz/server/unit/explore"
	"fizz/server/unit/plan"
	"fizz/server/unit/testfile"
)

// file is the work on one source.
type file struct {
	*Options
	tools  *toolchain.Toolchain
	temp   string
	report *Report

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

// spell adds a function's tests and preconditions to the file.
func (f *file) spell(each *function) {
	for _, test := range each.tests {
		c := testfile.NewTest(f.plan, test.Value, test.Seen, test.When)
		if !test.Extra || !slices.ContainsFunc(each.cases, func(other *testfile.Case) bool { return slices.Equal(other.Checks, c.Checks) }) {
			f.tests.Add(c)
		}
		each.cases = append(each.cases, c)
	}
	for _, precondition := range each.preconditions {
		f.tests.Preconditions = append(f.tests.Preconditions, each.Name+": "+precondition)
	}
}

// searched lists the chosen functions that can be called, and the callers of those that are static.
func (f *file) searched() (functions []*function) {
	for _, each := range f.plan.Functions {
		isChosen := slices.Contains(f.chosen, each)
		calls := slices.ContainsFunc(f.chosen, func(callee *plan.Function) bool { return callee.Static && each.Reaches(callee.Function) })
		if each.Unfit == "" && (isChosen || calls && !each.Static) {
			functions = append(functions, &function{Function: each, asCaller: !isChosen})
		}
	}
	return functions
}

// explore searches all functions. The result does not depend on which job takes which.
func (f *file) explore(ctx context.Context, functions []*function, budgets *shares) error {
	fmt.Fprintf(f.Progress, "fizz: searching %s of %s\n", english.Plural(len(functions), "function", ""), f.report.Path)
	built, err := driver.Build(ctx, f.tools, f.plan, f.temp)
	if err != nil {
		return err
	}
	model := explore.NewModel(built)
	jobs, jobsCtx := errgroup.WithContext(ctx)
	jobs.SetLimit(budgets.jobs)
	for _, each := range functions {
		jobs.Go(func() error {
			runner, err := built.NewRunner(jobsCtx)
			if err != nil {
				return err
			}
			name := fnv.New64a()
			name.Write([]byte(each.Name))
			each.search = explore.New(model, each.Function, runner, rand.New(rand.NewPCG(f.Seed, name.Sum64())))
			return cmp.Or(each.explore(budgets), runner.Close())
		})
	}
	if err := jobs.Wait(); err != nil {
		return err
	}
	runner, err := built.NewRunner(ctx)
	if err != nil {
		return err
	}
	return cmp.Or(addTestsOfCallees(functions, runner), runner.Close())
}

func (each *function) explore(budgets *shares) (err error) {
	if err := budgets.spend(each.search.Run); err != nil {
		return err
	}
	if each.preconditions, each.findings, err = each.search.Judge(); err != nil || each.asCaller {
		return err
	}
	each.tests, err = each.search.Choose()
	return err
}

// addTestsOfCallees adds the tests by which one function shows more of another than that one's own.
func addTestsOfCallees(functions []*function, runner *driver.Runner) error {
	have := explore.Goals{}
	for _, each := range functions {
		have.Add(each.tests...)
	}
	for _, each := range functions {
		if each.asCaller {
			continue
		}
		each.search.Runner = runner
		more, err := each.search.ChooseMore(have)
		if err != nil {
			return err
		}
		have.Add(more...)
		each.tests = append(each.tests, more...)
	}
	return nil
}
