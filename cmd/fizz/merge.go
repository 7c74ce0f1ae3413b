package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"fizz/server/corpus"
	"fizz/server/executor"
	"fizz/server/status"
	"fizz/server/trace"
)

const mergeProgressInterval = 5 * time.Second

func mergeCommand(ops *operands) *cli.Command {
	return &cli.Command{
		Name:      "merge",
		Usage:     "merge corpora into a small one with the same coverage",
		UsageText: "fizz merge -o OUT TARGET DIR... [-- ARGS]",
		Description: `Inputs that are in OUT stay there, and only what adds to their coverage joins them.
The DIRs are only read. Inputs that crash or hang are named and left out.

Examples:
   fizz merge -o small parser.fizz fizz-out afl-out libfuzzer-corpus
   fizz merge -o small program.fizz seeds -- @@`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "add the chosen inputs to the folder `OUT`"},
			valueFlag("run-time", "1s", "leave out an input that runs longer than `TIME`"),
			valueFlag("run-memory", "1GiB", "leave out an input that takes more than `SIZE`"),
		},
		Action: func(c *cli.Context) error {
			r := valueReader{c: c}
			limits := trace.Limits{
				Bytes: corpus.MaxInputSize, Time: r.duration("run-time", time.Millisecond), Memory: r.memory("run-memory"),
			}
			if r.err != nil {
				return r.err
			}
			out := c.String("output")
			if out == "" || len(ops.files) < 2 {
				return errors.New("fizz merge needs an output folder, a target and inputs; try fizz merge -o OUT TARGET DIR")
			}
			for _, source := range ops.files[1:] {
				if corpus.Within(out, source) {
					return fmt.Errorf("the output folder %s is in the source %s, which fizz only reads; "+
						"merge into a new folder, or leave that source out to add to it", out, source)
				}
			}
			merged, err := merge(c, ops, limits)
			if errors.Is(err, context.Canceled) {
				return errors.New("interrupted; nothing was added to " + out)
			} else if err != nil {
				return err
			}
			printMerged(c, merged)
			return nil
		},
	}
}

func merge(c *cli.Context, ops *operands, limits trace.Limits) (corpus.Merged, error) {
	target, err := executor.Load(c.Context, ops.files[0], ops.rest)
	named := map[string]bool{}
	leftOut := func(why error) {
		if !named[why.Error()] {
			named[why.Error()] = true
			fmt.Fprintln(c.App.ErrWriter, "left out:", status.Clean(why.Error()))
		}
	}
	last := time.Now()
	progress := func(done, all int) {
		if time.Since(last) >= mergeProgressInterval {
			last = time.Now()
			fmt.Fprintf(c.App.ErrWriter, "ran %d of %d inputs\n", done, all)
		}
	}
	for err == nil {
		var runner *executor.Executor
		if runner, err = executor.New(c.Context, target, executor.Fork); err != nil {
			break
		}
		m := corpus.Merger{
			Program: target.Program, Source: target.Source, Runner: runner, Limits: limits,
			LeftOut: leftOut, Progress: progress,
		}
		merged, mergeErr := m.Merge(c.String("output"), ops.files[1:])
		if mergeErr = errors.Join(mergeErr, runner.Close()); !errors.Is(mergeErr, executor.ErrNewLibrary) {
			return merged, mergeErr
		}
		target, err = target.Reload(c.Context)
	}
	return corpus.Merged{}, err
}

func printMerged(c *cli.Context, m corpus.Merged) {
	w := c.App.Writer
	status.Row(w, "read", "%d", m.Read)
	if m.Failures > 0 {
		status.Row(w, "left out", "%d, of which %d show a bug; see them with fizz replay", m.LeftOut, m.Failures)
	} else if m.LeftOut > 0 {
		status.Row(w, "left out", "%d", m.LeftOut)
	}
	status.Row(w, "added", "%d (%s)", m.Added, humanize.IBytes(uint64(m.AddedBytes)))
	status.Row(w, "branches", "%s", status.Share(m.BranchesCovered, m.Branches))
	status.Row(w, "corpus", "%d in %s", m.Present+m.Added, c.String("output"))
}
