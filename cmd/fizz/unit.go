package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"fizz/server/results/status"
	"fizz/server/unit"
	"fizz/server/unit/plan"
)

// unitGarbage is how many percent of garbage the heap may have. A search keeps little, and copies a test for each run.
const unitGarbage = 400

func unitCommand(ops *operands) *cli.Command {
	jobs := valueFlag("jobs", strconv.Itoa(runtime.NumCPU()), "use up to `N` cores")
	jobs.Aliases = []string{"j"}
	list := func(name, usage string) cli.Flag {
		return &cli.GenericFlag{Name: name, Usage: usage, Value: new(textList)}
	}
	return &cli.Command{
		Name:      "unit",
		Usage:     "write unit tests in plain C for the functions of a file",
		UsageText: "fizz unit [flags] FILE.c... [-- CLANG_FLAGS]",
		Description: `For code.c it writes DIR/test_code.c, and any reproducers of faults to DIR/findings_code.c.

Examples:
   fizz unit src/ring.c -p build
   fizz unit fee.c --function fee -o tests -- -Iinclude -DLIMIT=8
   fizz unit fee.c --assume 'total: cents < 1000000' --allow parse:text`,
		Flags: []cli.Flag{
			list("function", "test only the function `NAME`; may be repeated"),
			&cli.StringFlag{Name: "build-dir", Aliases: []string{"p"}, Usage: "take the flags from the compile_commands.json in `DIR`"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: ".", DefaultText: ".", Usage: "write the tests to `DIR`"},
			&cli.BoolFlag{Name: "overwrite", Usage: "replace a test file that has been edited", DisableDefaultText: true},
			list("assume", "state a precondition, as `FUNCTION:CONDITION` in C; may be repeated"),
			list("allow", "deny the preconditions on a parameter, as `FUNCTION:NAME`; may be repeated"),
			valueFlag("time", "0", "search for at most `TIME` in all; a bare number is seconds, 0 is no limit"),
			&cli.StringFlag{
				Name: "max-execs", Usage: "search with at most `N` executions in all",
				DefaultText: fmt.Sprintf("%d a function, unless --time is given", unit.DefaultRuns),
			},
			valueFlag("seed", "0", "seed the random choices with `N`"),
			jobs,
		},
		Action: func(c *cli.Context) error {
			o, err := unitOptions(c, ops)
			if err != nil {
				return err
			}
			debug.SetGCPercent(unitGarbage)
			reports, err := unit.Run(c.Context, o)
			return cmp.Or(err, printUnitReports(c, reports))
		},
	}
}

// textList is a flag that can be repeated, and whose values may have commas.
type textList []string

func (l *textList) String() string { return strings.Join(*l, " ") }

func (l *textList) Set(text string) error {
	*l = append(*l, text)
	return nil
}

func unitOptions(c *cli.Context, ops *operands) (unit.Options, error) {
	r := valueReader{c: c}
	list := func(name string) []string { return *c.Generic(name).(*textList) }
	o := unit.Options{
		Files: ops.files, Flags: ops.rest, Functions: list("function"), Rules: map[string]plan.Rules{},
		BuildFolder: c.String("build-dir"), Output: c.String("output"), Overwrite: c.Bool("overwrite"),
		Time: r.duration("time", 0), MaxExecs: r.number("max-execs", 0, math.MaxUint64), Seed: r.number("seed", 0, math.MaxUint64),
		Jobs: cmp.Or(int(r.number("jobs", 0, maxJobs)), runtime.NumCPU()), Progress: c.App.ErrWriter,
	}
	for _, flag := range []string{"assume", "allow"} {
		for _, text := range list(flag) {
			name, rule, _ := strings.Cut(text, ":")
			name, rule = strings.TrimSpace(name), strings.TrimSpace(rule)
			if rule == "" {
				return o, fmt.Errorf("--%s cannot be %q; give a function's name, a colon and the rest, "+
					"as in --assume 'fee: cents >= 0' or --allow parse:text", flag, text)
			}
			rules := o.Rules[name]
			if flag == "assume" {
				rules.Assumed = append(rules.Assumed, rule)
			} else {
				rules.Allowed = append(rules.Allowed, rule)
			}
			o.Rules[name] = rules
		}
	}
	if len(o.Files) == 0 {
		return o, errors.New("fizz unit takes C files; try fizz unit code.c")
	}
	if o.Output == "" {
		return o, errors.New("-o is empty; give it a folder")
	}
	return o, r.err
}

// printUnitReports returns the error that gives fizz its status.
func printUnitReports(c *cli.Context, reports []*unit.Report) error {
	var failed, found, tested bool
	for _, r := range reports {
		if len(r.Functions) > 0 {
			var text strings.Builder
			r.Print(&text)
			fmt.Fprint(c.App.Writer, status.CleanLines(text.String()))
		}
		if r.Err != nil {
			printError(r.Err)
		}
		failed, found, tested = failed || r.Err != nil, found || len(r.Findings) > 0, tested || r.Tests != ""
	}
	switch {
	case found:
		return errFindings
	case failed:
		return errPrinted
	case !tested:
		return errors.New("no function could be tested, so no file was written")
	default:
		return nil
	}
}
