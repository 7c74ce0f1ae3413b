// Package unit writes unit tests for the functions of C files. docs/unit.md describes it for users.
//
// For each file, source learns what it has and plan decides how to call its functions. The driver
// runs such calls, explore searches for good ones, and testfile spells them. This package puts those
// together, and checks what they wrote with real compilers.
package unit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fizz/server/build/toolchain"
	"fizz/server/unit/driver"
	"fizz/server/unit/plan"
	"fizz/server/unit/source"
)

// DefaultRuns is the budget of one function if the user gives none. Most searches end well before it.
const DefaultRuns = 120_000

// timedRuns is the budget of one function if the user gives only a time. A search gives up long before it.
const timedRuns = 1_000_000

// Options say what to test.
type Options struct {
	Files []string
	// Functions, unless empty, are the only ones to test.
	Functions []string
	Rules     map[string]plan.Rules
	// BuildFolder, unless empty, has a compile_commands.json. Flags come after its own.
	BuildFolder string
	Flags       []string
	Output      string
	Overwrite   bool

	// Time and MaxExecs are for all the searches together; 0 is no limit.
	Time     time.Duration
	MaxExecs uint64
	Seed     uint64
	Jobs     int

	// Clang and Lib are as for toolchain.Find; empty means the default.
	Clang, Lib string
	// Progress hears of each stage of the work.
	Progress io.Writer
}

// Run writes the tests of all files. An error of one file is in its report, and the others go on.
func Run(ctx context.Context, o Options) ([]*Report, error) {
	files, err := newFiles(&o)
	if err != nil {
		return nil, err
	}
	tools, err := toolchain.FindCompiler(ctx, o.Clang, o.Lib)
	if err != nil {
		return nil, err
	}
	temp, err := os.MkdirTemp("", "fizz-unit-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)

	builder, err := driver.NewBuilder(ctx, tools, temp)
	if err != nil {
		return nil, err
	}
	functions := 0
	for i, f := range files {
		f.tools, f.builder, f.temp = tools, builder, filepath.Join(temp, fmt.Sprint(i))
		f.report.Err = f.load(ctx)
		functions += len(f.chosen)
	}
	if err := checkNames(&o, files); err != nil {
		return nil, err
	}
	shares := newShares(&o, functions)
	var reports []*Report
	for _, f := range files {
		if f.report.Err == nil {
			f.report.Err = f.explainClash(f.test(ctx, shares))
		}
		if ctx.Err() != nil {
			return reports, errors.New("interrupted; the files that were not finished are as they were")
		}
		reports = append(reports, f.report)
	}
	return reports, nil
}

// load reads a file, and chooses its functions.
func (f *file) load(ctx context.Context) (err error) {
	var flags []string
	if f.BuildFolder != "" {
		if flags, err = source.BuildFlags(f.BuildFolder, f.report.Path); err != nil {
			return err
		}
	}
	if err := os.Mkdir(f.temp, 0o700); err != nil {
		return err
	}
	code, err := source.Load(ctx, source.Clang(f.tools.Clang), f.report.Path, append(flags, source.UserFlags(f.Flags)...), f.temp)
	if err != nil {
		return err
	}
	f.plan = plan.New(code, f.Rules)
	for _, each := range f.plan.Functions {
		if slices.Contains(f.Functions, each.Name) || len(f.Functions) == 0 && each.Own {
			f.chosen = append(f.chosen, each)
		}
	}
	return nil
}

// checkNames refuses a name of a function or a parameter that means nothing.
func checkNames(o *Options, files []*file) error {
	find := func(name string) (found *plan.Function, err error) {
		for _, f := range files {
			if f.plan == nil {
				return nil, f.report.Err // the function may be in there
			}
			if found = f.plan.Function(name); found != nil {
				return found, nil
			}
		}
		return nil, fmt.Errorf("no file defines a function %q; check its spelling, and the macros that it depends on", name)
	}
	for _, name := range o.Functions {
		if _, err := find(name); err != nil {
			return err
		}
	}
	for name, rules := range o.Rules {
		function, err := find(name)
		if err != nil {
			return err
		}
		for _, allowed := range rules.Allowed {
			if function.Unfit == "" && !slices.Contains(function.Subjects(), allowed) {
				return fmt.Errorf("--allow %s:%s names nothing that the function depends on; choose from %q", name, allowed, function.Subjects())
			}
		}
	}
	return nil
}
