package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"fizz/server/results/status"
	"fizz/server/search/corpus"
	"fizz/server/search/merge"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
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
			cwdFlag(), inputNameFlag(), inputArgsFlag(),
		},
		Action: func(c *cli.Context) error {
			r := valueReader{c: c}
			limits := trace.Limits{
				Bytes: corpus.MaxInputSize, Time: r.duration("run-time", time.Millisecond), Memory: r.memory("run-memory"),
			}
			cwd, err := targetFolder(c)
			if err := cmp.Or(r.err, err); err != nil {
				return err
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
			beside, err := readTargetOptions(ops.files[0])
			if err != nil {
				return err
			}
			beside.printNotes(c)
			limits.Bytes = cmp.Or(beside.limits.Bytes, limits.Bytes)
			if !c.IsSet("run-time") {
				limits.Time = cmp.Or(beside.limits.Time, limits.Time)
			}
			if !c.IsSet("run-memory") {
				limits.Memory = cmp.Or(beside.limits.Memory, limits.Memory)
			}
			merged, err := merge.Run(c.Context, merge.Options{
				Command: executor.Command{
					Path: ops.files[0], Args: ops.rest, Folder: cwd, InputName: c.String("input-name"),
					InputArgs: c.Bool("input-args"), Harness: beside.harness,
				},
				Output: out, Sources: ops.files[1:], Limits: limits,
				LeftOut:  func(why error) { fmt.Fprintln(c.App.ErrWriter, "left out:", status.Clean(why.Error())) },
				Progress: mergeProgress(c),
			})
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

func mergeProgress(c *cli.Context) func(done, all int) {
	last := time.Now()
	return func(done, all int) {
		if time.Since(last) >= mergeProgressInterval {
			last = time.Now()
			fmt.Fprintf(c.App.ErrWriter, "ran %d of %d inputs\n", done, all)
		}
	}
}

func printMerged(c *cli.Context, m merge.Result) {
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
