package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"fizz/bench/compare"
	"fizz/bench/proc"
	"fizz/bench/task"
	"fizz/bench/tool"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:  "run",
		Usage: "run the tools side by side on a folder of tasks",
		Flags: comparisonFlags(10*time.Second, "fizz,libfuzzer,afl", "build/bench/out", filterFlag(),
			&cli.StringFlag{Name: "tasks", Value: "bench/programs", Usage: "`folder` of Test-Comp tasks, or one program"}),
		Action: func(c *cli.Context) error {
			tasks, err := task.Find(c.String("tasks"), c.String("filter"))
			if err != nil {
				return err
			}
			return compareOn(c, tasks)
		},
	}
}

func comparisonFlags(length time.Duration, tools, out string, first ...cli.Flag) []cli.Flag {
	return append(first,
		&cli.StringFlag{
			Name: "tools", Value: tools,
			Usage: "`list` of fizz, fizz-paper, fizz-spawn, fizz-error, libfuzzer, afl, NAME=FLAGS for fizz fuzz, or NAME=FOLDER for the fizz there",
		},
		timeFlag(length),
		&cli.IntFlag{Name: "seeds", Value: 3, Usage: "runs of each tool on each task"},
		&cli.IntFlag{Name: "first-seed", Value: 1, Usage: "seed of the first of them"},
		&cli.IntFlag{Name: "cores", Value: 1, Usage: "runs at once, each on a core of its own"},
		pathFlag("out", out, "`folder` for the results and each run's output"),
		fizzFlag(), cacheFlag())
}

func compareOn(c *cli.Context, tasks []task.Task) (err error) {
	plan := compare.Plan{
		Tasks: tasks, Time: c.Duration("time"), Seeds: c.Int("seeds"), FirstSeed: c.Int("first-seed"),
		Out: c.String("out"), Cache: cache(c), Progress: os.Stderr,
	}
	if plan.Time <= 0 || plan.Seeds < 1 || plan.FirstSeed < 1 {
		return errors.New("--time, --seeds and --first-seed must be positive")
	}
	if plan.Tools, err = tool.Parse(c.String("tools"), c.String("fizz"), plan.Cache); err != nil {
		return err
	}
	if plan.Cores, err = proc.Cores(c.Int("cores")); err != nil {
		return err
	}
	results, err := compare.Run(c.Context, plan)
	fmt.Printf("\n%s\nResults are in %s\n", results.Table(), plan.Out)
	return err
}
