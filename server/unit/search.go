package unit

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"fizz/server/unit/driver"
	"fizz/server/unit/explore"
	"fizz/server/unit/plan"
	"fizz/server/unit/source"
)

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

// drivers are those of one file. Mutated is nil if it could not be built.
type drivers struct {
	plain, mutated *driver.Driver
	model          *explore.Model
}

func (f *file) buildDrivers(ctx context.Context, jobs int) (d drivers, err error) {
	var builds errgroup.Group
	builds.SetLimit(jobs)
	builds.Go(func() (err error) {
		d.plain, err = f.builder.Build(ctx, f.plan)
		return err
	})
	builds.Go(func() (err error) {
		if d.mutated, err = f.builder.BuildMutated(ctx, f.plan); err != nil {
			d.mutated = nil
			f.report.Notes = append(f.report.Notes, "the tests may be weaker, since the code's mutants do not compile: "+firstError(err))
		}
		return nil
	})
	if err := builds.Wait(); err != nil {
		return d, err
	}
	d.model = explore.NewModel(d.plain)
	return d, nil
}

// explore searches all functions. The result does not depend on which job takes which.
func (f *file) explore(ctx context.Context, functions []*function, budgets *shares) error {
	fmt.Fprintf(f.Progress, "fizz: searching %s of %s\n", english.Plural(len(functions), "function", ""), f.report.Path)
	built, err := f.buildDrivers(ctx, f.Jobs)
	if err != nil {
		return err
	}
	jobs, jobsCtx := errgroup.WithContext(ctx)
	jobs.SetLimit(budgets.jobs)
	for _, each := range functions {
		jobs.Go(func() error {
			return built.plain.With(jobsCtx, func(runner *driver.Runner) error {
				name := fnv.New64a()
				name.Write([]byte(each.Name))
				each.search = explore.New(built.model, each.Function, runner, rand.New(rand.NewPCG(f.Seed, name.Sum64())))
				return f.exploreOne(jobsCtx, each, built.mutated, budgets)
			})
		})
	}
	if err := jobs.Wait(); err != nil {
		return err
	}
	return built.plain.With(ctx, func(runner *driver.Runner) error { return addTestsOfCallees(functions, runner) })
}

func (f *file) exploreOne(ctx context.Context, each *function, mutated *driver.Driver, budgets *shares) (err error) {
	if err := budgets.spend(each.search.Run); err != nil {
		return err
	}
	if each.preconditions, each.findings, err = each.search.Judge(); err != nil || each.asCaller {
		return err
	}
	mutants := f.mutantsFor(each.Function)
	choose := func(runner *driver.Runner) (err error) {
		each.tests, err = each.search.Choose(runner, mutants)
		return err
	}
	if mutated == nil || len(mutants) == 0 {
		return choose(nil)
	}
	return mutated.With(ctx, choose)
}

// mutantsFor returns those of a function, and of its callees that get no tests of their own.
func (f *file) mutantsFor(tested *plan.Function) (mutants []source.Mutant) {
	for _, each := range f.plan.Functions {
		hasOwnTests := each.Unfit == "" && slices.Contains(f.chosen, each)
		if each == tested || !hasOwnTests && tested.Reaches(each.Function) {
			mutants = append(mutants, each.Mutants...)
		}
	}
	return mutants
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
