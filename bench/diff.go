package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"fizz/bench/library"
	"fizz/bench/proc"
	"fizz/bench/tool"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name:  "diff",
		Usage: "time fizz to lines of the libraries, with and without --diff",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "filter", Value: "^(libpng|libpcap|libxml2|lua|sqlite)$", Usage: "only libraries whose name matches this `regexp`"},
			timeFlag(time.Minute),
			&cli.DurationFlag{Name: "slow", Value: 10 * time.Second, Usage: "choose lines that an undirected run reaches after this long"},
			&cli.IntFlag{Name: "lines", Value: 4, Usage: "lines to choose in each library"},
			&cli.IntFlag{Name: "seeds", Value: 3, Usage: "runs that time each line"},
			&cli.IntFlag{Name: "first-seed", Value: 1, Usage: "seed of the run that chooses the lines"},
			&cli.IntFlag{Name: "cores", Value: 1, Usage: "runs at once, each on a core of its own"},
			&cli.StringFlag{Name: "flags", Usage: "more `flags` for fizz fuzz"},
			pathFlag("out", "build/bench/diff", "`folder` for the results and each run's output"),
			fizzFlag(), cacheFlag(),
		},
		Action: timeDiffs,
	}
}

func timeDiffs(c *cli.Context) (err error) {
	plan := library.DiffPlan{
		Plan: library.Plan{
			Time: c.Duration("time"), Seeds: c.Int("seeds"), FirstSeed: c.Int("first-seed"),
			Out: c.String("out"), Cache: cache(c), Progress: os.Stderr,
		},
		Fizz:  &tool.Fizz{Label: "fizz", Command: c.String("fizz"), Flags: c.String("flags")},
		Lines: c.Int("lines"), Slow: c.Duration("slow"),
	}
	if plan.Time <= plan.Slow || min(plan.Seeds, plan.FirstSeed, plan.Lines) < 1 {
		return errors.New("--time must be longer than --slow, and --seeds, --first-seed and --lines must be positive")
	}
	if plan.Subjects, err = library.Find(c.String("filter")); err != nil {
		return err
	}
	if plan.Cores, err = proc.Cores(c.Int("cores")); err != nil {
		return err
	}
	results, err := library.RunDiff(c.Context, plan)
	if err != nil {
		return err
	}
	fmt.Printf("\n%s\nResults are in %s\n", results.Table(), plan.Out)
	return nil
}
