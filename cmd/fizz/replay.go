package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"fizz/server/results/replay"
	"fizz/server/results/status"
	"fizz/server/search/corpus"
)

func replayCommand(ops *operands) *cli.Command {
	return &cli.Command{
		Name:      "replay",
		Usage:     "run saved inputs, and show their values and how each run ends",
		UsageText: "fizz replay [flags] TARGET TEST... [-- ARGS]",
		Description: `A TEST is a raw input, a Test-Comp test, or a folder of them: a finding, a corpus,
a suite or a whole output folder. The exit status is 1 if one shows a finding.

Examples:
   fizz replay program.fizz fizz-out/findings/assert-main.c-8-3
   fizz replay --gdb parser.fizz crash.bin -- --strict @@
   fizz replay program.fizz fizz-out --known known.txt`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "gdb", Usage: "then run the one TEST under gdb", DisableDefaultText: true},
			knownFlag(), failOnFlag(), cwdFlag(), inputNameFlag(), inputArgsFlag(),
			&cli.StringFlag{Name: "run-time", Usage: "count a run longer than `TIME` as a hang", DefaultText: "10s"},
			&cli.StringFlag{Name: "run-memory", Usage: "count a run larger than `SIZE` as a memory overrun", DefaultText: "1GiB"},
		},
		Action: func(c *cli.Context) error {
			err := replayAll(c, ops)
			if c.Err() != nil && errors.Is(err, c.Err()) {
				return errors.New("interrupted before all was replayed")
			}
			return err
		},
	}
}

func replayAll(c *cli.Context, ops *operands) (err error) {
	if len(ops.files) < 2 {
		return errors.New("fizz replay takes a target and its inputs; try fizz replay TARGET fizz-out/findings")
	}
	r := valueReader{c: c}
	o := replay.Options{
		Target: ops.files[0], Args: ops.rest, InputName: c.String("input-name"), InputArgs: c.Bool("input-args"),
		Time: r.duration("run-time", time.Millisecond), Memory: r.memory("run-memory"),
	}
	var knownErr, failOnErr, cwdErr error
	o.Known, knownErr = knownFindings(c)
	o.FailOn, failOnErr = failOn(c)
	o.Cwd, cwdErr = targetFolder(c)
	if err := cmp.Or(r.err, knownErr, failOnErr, cwdErr); err != nil {
		return err
	}
	beside, err := readTargetOptions(o.Target)
	if err != nil {
		return err
	}
	beside.printNotes(c)
	o.Time, o.Memory = cmp.Or(o.Time, beside.limits.Time), cmp.Or(o.Memory, beside.limits.Memory)
	o.Harness = beside.harness
	player, err := replay.Open(c.Context, o)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(player.Close(), err) }()
	entries, err := player.List(ops.files[1:])
	if err != nil {
		return err
	}
	if c.Bool("gdb") && len(entries) != 1 {
		return fmt.Errorf("--gdb takes one input, not %d; name one file, or one finding's folder", len(entries))
	}
	return play(c, player, entries)
}

// play replays the entries. It continues past an unreadable input, since a later one may show a finding.
func play(c *cli.Context, player *replay.Player, entries []corpus.Entry) error {
	var failed, bad int
	for _, entry := range entries {
		outcome, err := player.Play(c.Context, entry)
		_, isBad := errors.AsType[corpus.BadInput](err)
		if isBad && len(entries) > 1 {
			fmt.Fprintln(c.App.ErrWriter, "fizz:", status.Clean(err.Error()))
			bad++
			continue
		} else if err != nil {
			return err
		}
		outcome.Print(c.App.Writer, len(entries) > 1)
		if outcome.Fails() {
			failed++
		}
		if c.Bool("gdb") {
			if err := player.Debug(outcome); err != nil {
				return err
			}
		}
	}
	if len(entries) != 1 {
		fmt.Fprintf(c.App.Writer, "%d inputs replayed, %d with a new finding\n", len(entries)-bad, failed)
	}
	switch {
	case failed > 0:
		return errFindings
	case bad > 0:
		return fmt.Errorf("%d of the inputs could not be read; see above", bad)
	default:
		return nil
	}
}
