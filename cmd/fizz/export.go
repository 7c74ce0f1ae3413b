package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"fizz/server/results"
	"fizz/server/results/export"
	"fizz/server/results/output"
)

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

func withFolder(ops *operands, action func(*cli.Context, *results.Folder) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		dirs := slices.Concat(ops.files, ops.rest)
		if len(dirs) > 1 {
			return fmt.Errorf("fizz %s takes one output folder, not %d", c.Command.Name, len(dirs))
		}
		f, err := openFolder(c, append(dirs, "fizz-out")[0])
		if err != nil {
			return err
		}
		defer f.Close()
		return action(c, f)
	}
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
