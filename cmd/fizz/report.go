package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"fizz/server/results"
	"fizz/server/results/export"
	"fizz/server/results/output"
	"fizz/server/results/report"
)

func reportCommand(ops *operands) *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "write a page that shows what was covered, and why the rest was missed",
		UsageText: "fizz report [flags] [DIR]",
		Description: `DIR is a campaign's output folder, fizz-out by default. The campaign may still be running.

Examples:
   fizz report fizz-out                 writes report.html and coverage.info in it
   fizz report -o parser.html fizz-out`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the page to `FILE`", DefaultText: "DIR/report.html"},
			&cli.StringFlag{Name: "lcov", Usage: "write the lcov tracefile to `FILE`", DefaultText: "DIR/coverage.info"},
			overwriteFileFlag(),
		},
		Action: withFolder(ops, writeReport),
	}
}

func exportCommand(ops *operands) *cli.Command {
	return &cli.Command{
		Name:      "export",
		Usage:     "write the tests as a regression test in plain C, or as test-suite.zip",
		UsageText: "fizz export [flags] [DIR]",
		Description: `DIR is a campaign's output folder, fizz-out by default.

Examples:
   fizz export -o tests/regression.c fizz-out
   fizz export --format zip fizz-out    the suite as Test-Comp takes it`,
		Flags: []cli.Flag{
			&cli.StringFlag{
				Name: "output", Aliases: []string{"o"}, Usage: "write to `FILE`",
				DefaultText: "regression.c or test-suite.zip in DIR/export",
			},
			&cli.StringFlag{Name: "format", Usage: "write `FORMAT` c or zip", DefaultText: "zip if FILE ends in .zip, else c"},
			overwriteFileFlag(),
		},
		Action: withFolder(ops, writeExport),
	}
}

func overwriteFileFlag() cli.Flag {
	return &cli.BoolFlag{Name: "overwrite", Usage: "replace a file that fizz did not write", DisableDefaultText: true}
}

func withFolder(ops *operands, action func(*cli.Context, *results.Folder) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		dirs := slices.Concat(ops.files, ops.rest)
		if len(dirs) > 1 {
			return fmt.Errorf("fizz %s takes one output folder, not %d", c.Command.Name, len(dirs))
		}
		f, err := results.Open(append(dirs, "fizz-out")[0])
		if err != nil {
			return err
		}
		defer f.Close()
		if f.LedgerError != nil {
			fmt.Fprintf(c.App.ErrWriter, "fizz: %v; going on without it\n", f.LedgerError)
		}
		return action(c, f)
	}
}

// destination returns the file that a flag names, or the fallback path if the flag is not given.
// If the flag names a folder, the file goes there and keeps the fallback's file name.
func destination(c *cli.Context, flag string, fallback ...string) string {
	path := cmp.Or(c.String(flag), filepath.Join(fallback...))
	info, err := os.Stat(path)
	isFolder := err == nil && info.IsDir() || strings.HasSuffix(path, "/")
	if c.String(flag) != "" && isFolder {
		return filepath.Join(path, fallback[len(fallback)-1])
	}
	return path
}

func writeReport(c *cli.Context, f *results.Folder) error {
	r := report.New(f)
	page, err := r.HTML()
	if err != nil {
		return err
	}
	path := destination(c, "output", f.Path, output.ReportFile)
	if err := f.Write(path, page, results.Signature, c.Bool("overwrite")); err != nil {
		return err
	}
	fmt.Fprintln(c.App.Writer, path)
	if f.Ledger == nil {
		fmt.Fprintf(c.App.ErrWriter, "fizz: %s has no ledger, so the page has no source and there is no lcov file; "+
			"fuzz again, or go on with --resume, to get one\n", f.Path)
		return nil
	}
	path = destination(c, "lcov", f.Path, output.LcovFile)
	if err := f.Write(path, r.Lcov(), report.LcovSignature, c.Bool("overwrite")); err != nil {
		return fmt.Errorf("%w with --lcov", err)
	}
	fmt.Fprintln(c.App.Writer, path)
	return nil
}

func writeExport(c *cli.Context, f *results.Folder) (err error) {
	format := c.String("format")
	if format == "" && strings.EqualFold(filepath.Ext(c.String("output")), ".zip") {
		format = "zip"
	}
	var data []byte
	var path, advice string
	switch format {
	case "zip":
		path = destination(c, "output", f.Path, output.ExportFolder, "test-suite.zip")
		data, err = export.Zip(f)
	case "c", "":
		path = destination(c, "output", f.Path, output.ExportFolder, "regression.c")
		data, advice, err = export.C(f, path)
	default:
		return fmt.Errorf("--format %q is not known; use c or zip", format)
	}
	if err != nil {
		return err
	}
	if err := f.Write(path, data, results.Signature, c.Bool("overwrite")); err != nil {
		return err
	}
	fmt.Fprintf(c.App.Writer, "%s\n%s", path, advice)
	return nil
}
