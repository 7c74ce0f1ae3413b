// Command fizz generates tests for C programs and finds their bugs.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"fizz/server/status"
)

const version = "0.1.0"

const (
	statusFindings = 1
	statusFailed   = 2
)

// errFindings is how a command that did its job asks for statusFindings.
var errFindings = errors.New("findings")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends fizz at once

	var ops operands
	app := newApp(&ops)
	err := app.RunContext(ctx, ops.extract(app, os.Args))
	if errors.Is(err, errFindings) {
		os.Exit(statusFindings)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "fizz:", status.CleanLines(err.Error()))
		os.Exit(statusFailed)
	}
}

func newApp(ops *operands) *cli.App {
	app := &cli.App{
		Name:    "fizz",
		Usage:   "generate tests for C programs and find their bugs",
		Version: version,
		Description: `A program takes its input from __VERIFIER_nondet_int() and its relatives.

Examples:
   fizz run program.c                   build, then fuzz for a minute
   fizz build -o target program.c       or in two steps
   fizz fuzz --time 10m target

Exit status: 0 no finding, 1 findings, 2 fizz could not do the job.`,
		Commands: slices.Concat([]*cli.Command{buildCommand(ops), fuzzCommand(ops), runCommand(ops)},
			replayCommands(ops), reportCommands(ops), corpusCommands(ops), networkCommands(ops), ccCommands(ops)),
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return fmt.Errorf("unknown command %q; see fizz --help", c.Args().First())
			}
			return errors.New("no command; try fizz run FILE.c, or see fizz --help")
		},
		OnUsageError:   usageError,
		ExitErrHandler: func(*cli.Context, error) {}, // main picks the status
	}
	for _, command := range app.Commands {
		command.OnUsageError = usageError
		command.HideHelpCommand = true
	}
	return app
}

func usageError(c *cli.Context, err error, _ bool) error {
	return fmt.Errorf("%w; see %s --help", err, c.Command.HelpName)
}
