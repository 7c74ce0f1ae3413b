// Command fizz generates tests for C programs and finds their bugs.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"fizz/server/results/status"
)

const version = "0.1.0"

const (
	statusFindings = 1
	statusFailed   = 2
)

// errFindings makes fizz exit with statusFindings. A command returns it when it did its job and has findings.
var errFindings = errors.New("findings")

// errPrinted makes fizz exit with statusFailed and print nothing. The command has printed its own error.
var errPrinted = errors.New("printed")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends fizz at once

	var ops operands
	app := newApp(&ops)
	cli.VersionPrinter = printVersion
	err := app.RunContext(ctx, ops.extract(app, arguments()))
	if errors.Is(err, errFindings) {
		os.Exit(statusFindings)
	}
	if err != nil {
		if !errors.Is(err, errPrinted) {
			printError(err)
		}
		os.Exit(statusFailed)
	}
}

// arguments returns the command line. If fizz was called through a link named fizz-cc or fizz-c++,
// it inserts the command cc or c++.
func arguments() []string {
	name := filepath.Base(os.Args[0])
	if name == "fizz-cc" || name == "fizz-c++" {
		return slices.Insert(slices.Clone(os.Args), 1, strings.TrimPrefix(name, "fizz-"))
	}
	return os.Args
}

func printError(err error) { fmt.Fprintln(os.Stderr, "fizz:", status.CleanLines(err.Error())) }

func newApp(ops *operands) *cli.App {
	app := &cli.App{
		Name:    "fizz",
		Usage:   "generate tests for C and C++ programs and find their bugs",
		Version: version,
		Description: `A program takes its input from a libFuzzer harness (LLVMFuzzerTestOneInput), from standard
input, from a file that @@ stands for, or from __VERIFIER_nondet_int() and its relatives.

Examples:
   fizz run program.c                         build, then fuzz for a minute
   fizz build -o target harness.c library.c   or in two steps
   fizz fuzz --time 10m target
   CC=fizz-cc ./configure && make             a project with its own build
   fizz fuzz ./tool -- --check @@             a program that reads a file
   fizz unit code.c                           unit tests for the functions of a file
   fizz report fizz-out                       why each branch was missed

See fizz COMMAND --help for its flags and more examples.
Exit status: 0 no finding, 1 findings, 2 fizz could not do the job.`,
		Commands: []*cli.Command{
			buildCommand(ops), fuzzCommand(ops), runCommand(ops), replayCommand(ops), reportCommand(ops), exportCommand(ops),
			unitCommand(ops), mergeCommand(ops), workerCommand(ops), wrapperCommand("cc", "clang", false), wrapperCommand("c++", "clang++", true),
			flagsCommand(ops), doctorCommand(ops), testCompCommand(ops), completionCommand(ops), libFuzzerCommand(),
		},
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				name := c.Args().First()
				return fmt.Errorf("unknown command %q; see fizz --help. %s", name, cli.SuggestCommand(c.App.Commands, name))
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
	hint := ""
	if name, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); ok {
		nearest := cli.SuggestFlag(c.Command.VisibleFlags(), name, true)
		if nearest != "" {
			hint = fmt.Sprintf(". Did you mean %q?", nearest)
		}
	}
	return fmt.Errorf("%w; see %s --help%s", err, c.Command.HelpName, hint)
}
