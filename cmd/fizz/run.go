package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"fizz/server/build"
	"fizz/server/build/task"
	"fizz/server/campaign"
	"fizz/server/results/suite"
)

func runCommand(ops *operands) *cli.Command {
	property := &cli.StringFlag{Name: "property", Usage: "take the goal from a Test-Comp property `FILE`"}
	return &cli.Command{
		Name:      "run",
		Usage:     "build a C program or a Test-Comp task, then fuzz it",
		UsageText: "fizz run [flags] FILE.c|FILE.i|TASK.yml [-- CLANG_FLAGS]",
		Description: `The target is kept as DIR/target. --time does not count the build.

Examples:
   fizz run program.c --time 10s
   fizz run task.yml --property coverage-error-call.prp -o results`,
		Flags: slices.Concat([]cli.Flag{property}, compilerFlags(), campaignFlags()),
		Action: func(c *cli.Context) error {
			b, o, err := runOptions(c, ops)
			if err != nil {
				return err
			}
			if err := buildIntoOutput(c, b, &o); err != nil {
				return err
			}
			return fuzz(c, o)
		},
	}
}

func runOptions(c *cli.Context, ops *operands) (b build.Options, o campaign.Options, err error) {
	if o, err = campaignOptions(c); err != nil {
		return b, o, err
	}
	o.Task = c.IsSet("property")
	if o.Task {
		if o.Goal, err = propertyGoal(c); err != nil {
			return b, o, err
		}
	}
	b = buildOptions(c, ops)
	switch {
	case len(b.Files) == 0:
		err = errors.New("no program to run; try fizz run FILE.c")
	case slices.ContainsFunc(b.Files, task.IsDefinition):
		o.Task, err = true, applyTask(&b)
	}
	b.Task = o.Task
	return b, o, err
}

func propertyGoal(c *cli.Context) (campaign.Goal, error) {
	property, err := task.LoadProperty(c.String("property"))
	if err != nil {
		return "", err
	}
	goal := campaign.Branches
	if property == suite.CoverError {
		goal = campaign.Error
	}
	if c.IsSet("goal") && c.String("goal") != string(goal) {
		return "", fmt.Errorf("--goal %s contradicts %s, whose goal is %s; leave out one of them",
			c.String("goal"), c.String("property"), goal)
	}
	return goal, nil
}

// applyTask replaces a task definition in b.Files with what it defines.
func applyTask(b *build.Options) error {
	if len(b.Files) > 1 {
		return errors.New("a task definition names its own sources; give it as the only file, and a property with --property FILE")
	}
	t, err := task.Load(b.Files[0])
	if err != nil {
		return err
	}
	if b.M32 && !t.M32 {
		return fmt.Errorf("--m32 contradicts %s, whose data model is LP64; leave out --m32", b.Files[0])
	}
	b.Files, b.M32 = t.Files, t.M32
	return nil
}

// buildIntoOutput sets o.Output and o.Target. It builds in the output folder's temporary directory.
// So a compile error leaves the earlier results alone, and a kill leaves no files outside the folder.
func buildIntoOutput(c *cli.Context, b build.Options, o *campaign.Options) (err error) {
	if o.Output, err = openOutput(c); err != nil {
		return err
	}
	b.Output = filepath.Join(o.Output.Temp(), "target")
	if err = buildTarget(c, b); err == nil {
		o.Target, err = o.Output.KeepTarget(b.Output)
	}
	if err != nil {
		return errors.Join(err, o.Output.Abandon())
	}
	return nil
}
