package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"fizz/server/build"
	"fizz/server/build/files"
	"fizz/server/campaign"
	"fizz/server/results/output"
	"fizz/server/results/status"
	"fizz/server/results/suite"
)

const (
	competitionSuite = "test-suite"
	// Hidden, so that BenchExec's pattern **/test-suite/* does not find the suite twice.
	competitionOutput = ".fizz-out"
)

func testCompCommand(ops *operands) *cli.Command {
	run := runCommand(ops)
	for _, flag := range run.Flags {
		switch f := flag.(type) {
		case *cli.StringFlag:
			// More jobs repeat some of each other's work, which is a waste when the limit is on CPU time.
			if value, ok := map[string]string{"output": competitionOutput, "jobs": "1"}[f.Name]; ok {
				f.Value, f.DefaultText = value, value
			}
		case *cli.BoolFlag:
			f.Hidden = f.Name == "resume" || f.Name == "overwrite"
		}
	}
	return &cli.Command{
		Name:      "test-comp",
		Usage:     "fizz run by the rules of Test-Comp, as BenchExec calls it",
		UsageText: "fizz test-comp --property FILE [flags] FILE.c|FILE.i|TASK.yml",
		Description: `The suite is ./test-suite, and is valid from before the build. Each run replaces the last.
The last line is Result: DONE, UNKNOWN or ERROR (why). The exit status is 2 with ERROR, and else 0.

Examples:
   fizz test-comp --property coverage-branches.prp --cpu-time 900 --m32 task.i
   fizz test-comp --property coverage-error-call.prp --cpu-time 900 task.yml`,
		Flags: run.Flags,
		Action: func(c *cli.Context) error {
			result, err := compete(c, ops)
			if err != nil {
				printError(err)
				why, _, _ := strings.Cut(status.CleanLines(err.Error()), "\n")
				why, _, _ = strings.Cut(why, "; ")
				result, err = "ERROR ("+why+")", errPrinted
			}
			fmt.Fprintln(c.App.Writer, "Result:", result)
			return err
		},
	}
}

func compete(c *cli.Context, ops *operands) (result string, err error) {
	switch {
	case !c.IsSet("property"):
		return "", errors.New("no property; add --property FILE")
	case c.IsSet("resume") || c.IsSet("overwrite"):
		return "", errors.New("each run replaces the last; leave out --resume and --overwrite")
	}
	b, o, err := runOptions(c, ops)
	if err != nil {
		return "", err
	}
	// The campaign must resume the output folder, because the empty suite is in it by then.
	if err := cmp.Or(startCompetitionSuite(c.String("output"), b, o.Goal), c.Set("resume", "true")); err != nil {
		return "", err
	}
	if err := buildIntoOutput(c, b, &o); err != nil {
		return "", err
	}
	err = fuzz(c, o)
	if err != nil && !errors.Is(err, errFindings) {
		return "", err
	}
	summary, err := output.ReadSummary(c.String("output"))
	if err != nil {
		return "", err
	}
	if summary.Tests == 0 || o.Goal == campaign.Error && !summary.ErrorReached {
		return "UNKNOWN", nil
	}
	return "DONE", nil
}

// startCompetitionSuite deletes the last results and writes an empty suite to ./test-suite. The output
// folder gets a link to that suite, and not the other way round, because BenchExec collects no links.
func startCompetitionSuite(folder string, b build.Options, goal campaign.Goal) (err error) {
	hash, err := files.Hash(b.Files[0])
	if err != nil {
		return fmt.Errorf("cannot read the program: %w; check the path", err)
	}
	metadata := suite.Metadata{Specification: suite.CoverBranches, Bits: 64, ProgramFile: b.Files[0], ProgramHash: hash}
	if goal == campaign.Error {
		metadata.Specification = suite.CoverError
	}
	if b.M32 {
		metadata.Bits = 32
	}
	place, err := filepath.Abs(competitionSuite)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(place)
	switch {
	case err != nil && !os.IsNotExist(err):
		return fmt.Errorf("cannot write the suite: %w; move it away, or run in another folder", err)
	case len(entries) > 0 && output.SuitePlace(folder) != place:
		return fmt.Errorf("%s holds files that fizz test-comp did not write; move it away, or run in another folder", competitionSuite)
	}
	dir, err := output.Open(folder, output.Overwrite)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dir.Close()) }()
	if err := dir.LinkSuite(place); err != nil {
		return err
	}
	return dir.StartSuite(metadata)
}
