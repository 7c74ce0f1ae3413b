package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"fizz/server/campaign"
	"fizz/server/results/output"
)

func fuzzCommand(ops *operands) *cli.Command {
	return &cli.Command{
		Name:      "fuzz",
		Usage:     "search for tests and bugs in a target from fizz build or fizz-cc",
		UsageText: "fizz fuzz [flags] TARGET [-- ARGS]",
		Description: `Examples:
   fizz fuzz program.fizz
   fizz fuzz program.fizz --goal error --time 15m -o results
   fizz fuzz parser.fizz --resume --known known.txt --stop-at-first -- @@
   fizz fuzz program.fizz --jobs 1 --seed 7 --time 0 --max-execs 1000000`,
		Flags: campaignFlags(),
		Action: func(c *cli.Context) error {
			o, err := campaignOptions(c)
			if err != nil {
				return err
			}
			if len(ops.files) == 0 {
				return errors.New("fizz fuzz takes one target; make one with fizz build or fizz-cc, or try fizz run FILE.c")
			}
			if len(ops.files) > 1 {
				return fmt.Errorf("fizz fuzz takes one target, not %d; give seeds with --corpus DIR; "+
					"the target's own arguments go after --", len(ops.files))
			}
			o.Target, o.Args = ops.files[0], ops.rest
			if err := campaign.Check(o.Target); err != nil {
				return err
			}
			if err := useCompanions(&o); err != nil {
				return err
			}
			if o.Output, err = openOutput(c); err != nil {
				return err
			}
			return fuzz(c, o)
		},
	}
}

// openOutput locks the output folder. Even with --overwrite it deletes nothing yet; begin does that.
func openOutput(c *cli.Context) (*output.Dir, error) {
	mode := output.Refuse
	if c.Bool("overwrite") {
		mode = output.Overwrite
	} else if c.Bool("resume") {
		mode = output.Resume
	}
	return output.Open(c.String("output"), mode)
}

// fuzz runs the campaign, closes its output folder and prints the result.
func fuzz(c *cli.Context, o campaign.Options) (err error) {
	// A bare name would be looked up on PATH.
	if o.Target, err = filepath.Abs(o.Target); err != nil {
		return errors.Join(err, o.Output.Abandon())
	}
	o.Command = ownCommand()
	notes, warnings, err := begin(c, &o)
	if err != nil {
		return errors.Join(err, o.Output.Abandon())
	}
	hideStatus := showStatus(c, &o)
	for _, note := range notes {
		o.Log.Info(note)
	}
	for _, warning := range warnings {
		o.Log.Warn(warning)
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
	if summary.Fails() {
		return errFindings
	}
	if summary.Untested != "" {
		return errors.New(summary.Untested)
	}
	return nil
}

// begin prepares the output folder. It returns messages for the user about the folder's earlier results.
func begin(c *cli.Context, o *campaign.Options) (notes, warnings []string, err error) {
	if err := o.Output.Begin(); err != nil {
		return nil, nil, err
	}
	if c.Bool("resume") {
		notes, warnings = resumeInvocation(o)
	}
	if c.Bool("resume") && !c.IsSet("fail-allocations") && failedAllocations(o) {
		o.FailAllocations = true
		notes = append(notes, "going on with the campaign's --fail-allocations; --fail-allocations=false ends that")
	}
	if c.Bool("resume") && c.Command.Name == "run" {
		warnings = append(warnings, changedFlags(o)...)
	}
	left := o.Output.Left()
	if c.Bool("overwrite") && len(left) > 0 {
		notes = append(notes, fmt.Sprintf("--overwrite leaves what fizz is not known to have written: %s (%d in all)",
			filepath.Join(o.Output.Path(), left[0]), len(left)))
	}
	return notes, warnings, nil
}

// ownCommand is "fizz" if a shell would find this program by that name, and otherwise its path.
func ownCommand() string {
	self, err := os.Executable()
	if err != nil {
		return "fizz"
	}
	found, _ := exec.LookPath("fizz")
	selfInfo, _ := os.Stat(self)
	foundInfo, _ := os.Stat(found)
	if os.SameFile(selfInfo, foundInfo) {
		return "fizz"
	}
	return self
}
