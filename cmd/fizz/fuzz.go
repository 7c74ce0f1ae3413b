package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"fizz/server/campaign"
	"fizz/server/output"
)

func fuzzCommand(ops *operands) *cli.Command {
	return &cli.Command{
		Name:      "fuzz",
		Usage:     "search for tests and bugs in a target from fizz build",
		UsageText: "fizz fuzz [flags] TARGET [-- ARGS]",
		Description: `Examples:
   fizz fuzz program.fizz
   fizz fuzz program.fizz --goal error --time 15m -o results
   fizz fuzz program.fizz --jobs 1 --seed 7 --time 0 --max-execs 1000000`,
		Flags: campaignFlags(),
		Action: func(c *cli.Context) error {
			o, err := campaignOptions(c)
			if err != nil {
				return err
			}
			if len(ops.files) != 1 {
				return fmt.Errorf("fizz fuzz takes one target, not %d; "+
					"the target's own arguments go after --", len(ops.files))
			}
			o.Target, o.Args = ops.files[0], ops.rest
			if o.Output, err = openOutput(c, o.Target); err != nil {
				return err
			}
			return fuzz(c, o)
		},
	}
}

// openOutput touches the output folder only when the target is fit to be fuzzed.
func openOutput(c *cli.Context, target string) (*output.Dir, error) {
	if err := campaign.Check(target); err != nil {
		return nil, err
	}
	return output.Create(c.String("output"), c.Bool("overwrite"))
}

// fuzz runs the campaign, closes its output folder and prints the result.
func fuzz(c *cli.Context, o campaign.Options) (err error) {
	// A bare name would be looked up on PATH.
	if o.Target, err = filepath.Abs(o.Target); err != nil {
		return errors.Join(err, o.Output.Abandon())
	}
	hideStatus, err := showStatus(c, &o)
	if err != nil {
		return errors.Join(err, o.Output.Abandon())
	}
	summary, err := campaign.Run(c.Context, o)
	hideStatus()
	if err != nil {
		return errors.Join(err, o.Output.Abandon())
	}
	if err := o.Output.Close(); err != nil {
		return err
	}
	printSummary(c, summary, &o)
	if len(summary.Findings) > 0 {
		return errFindings
	}
	return nil
}
