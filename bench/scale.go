package main

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"fizz/bench/scale"
	"fizz/bench/task"
)

func scaleCommand() *cli.Command {
	return &cli.Command{
		Name:  "scale",
		Usage: "measure one ratio of fizz's speed or size",
		Subcommands: []*cli.Command{
			ratioCommand("rate", "one core against AFL++'s fork server", scale.Lab.Rate),
			ratioCommand("jobs", "two jobs against one", scale.Lab.Jobs),
			ratioCommand("growth", "the cost of a run with ten times the input, and ten times the sites", scale.Lab.Growth),
			ratioCommand("idle", "a small harness with and without much code that never runs", scale.Lab.Idle),
			ratioCommand("snapshot", "a command-line program against a bare fork loop, with and without ASan", scale.Lab.Snapshot),
			{
				Name:   "build",
				Usage:  "fizz build against clang -O0",
				Flags:  labFlags(filterFlag(), &cli.StringFlag{Name: "tasks", Usage: "`folder` of tasks", DefaultText: "a large generated program"}),
				Action: scaleBuild,
			},
			{
				Name:  "soak",
				Usage: "memory and speed over a long run",
				Flags: labFlags(timeFlag(10*time.Minute), extraFlag(),
					&cli.StringFlag{Name: "program", Required: true, Usage: "the C `file` to fuzz"},
					&cli.StringFlag{Name: "strategy", Value: "auto", Usage: "auto or paper"},
					&cli.StringFlag{Name: "max-memory", Value: "2GiB", Usage: "fizz's memory cap"}),
				Action: soak,
			},
		},
	}
}

func ratioCommand(name, usage string, measure func(scale.Lab, context.Context) error) *cli.Command {
	return &cli.Command{
		Name: name, Usage: usage, Flags: labFlags(timeFlag(10*time.Second), extraFlag()),
		Action: func(c *cli.Context) error { return measure(lab(c), c.Context) },
	}
}

func extraFlag() cli.Flag {
	return &cli.StringFlag{Name: "flags", Usage: "more `flags` for fizz fuzz"}
}

func labFlags(more ...cli.Flag) []cli.Flag {
	return append(more, pathFlag("out", "build/bench/scale", "`folder` for programs and runs"), fizzFlag(), cacheFlag())
}

func lab(c *cli.Context) scale.Lab {
	return scale.Lab{
		Fizz: c.String("fizz"), Flags: c.String("flags"), Time: c.Duration("time"),
		Dir: c.String("out"), Cache: cache(c),
	}
}

func scaleBuild(c *cli.Context) (err error) {
	var tasks []task.Task
	if c.IsSet("tasks") {
		if tasks, err = task.Find(c.String("tasks"), c.String("filter")); err != nil {
			return err
		}
	}
	return lab(c).Build(c.Context, tasks)
}

func soak(c *cli.Context) error {
	t, err := task.One(c.String("program"))
	if err != nil {
		return err
	}
	limit, err := humanize.ParseBytes(c.String("max-memory"))
	if err != nil {
		return fmt.Errorf("--max-memory: %w", err)
	}
	l := lab(c)
	l.Flags += fmt.Sprintf(" --strategy %s --max-memory %s", c.String("strategy"), c.String("max-memory"))
	return l.Soak(c.Context, t, limit)
}
