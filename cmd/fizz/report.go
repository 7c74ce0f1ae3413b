package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"fizz/server/results"
	"fizz/server/results/output"
	"fizz/server/results/report"
)

func reportCommand(ops *operands) *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "write a page that shows what was covered, and why the rest was missed",
		UsageText: "fizz report [flags] [DIR]...",
		Description: `DIR is a campaign's output folder, fizz-out by default. The campaign may still be running.
Several folders are merged by source, and their page and lcov file go to the current folder.

Examples:
   fizz report fizz-out                 writes report.html and coverage.info in it
   fizz report -o library.html out/*    one page for all the harnesses of a library
   fizz report --sarif fizz.sarif --markdown summary.md fizz-out`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the page to `FILE`", DefaultText: "DIR/report.html"},
			&cli.StringFlag{Name: "lcov", Usage: "write the lcov tracefile to `FILE`", DefaultText: "DIR/coverage.info"},
			&cli.IntFlag{Name: "lcov-version", Usage: "write it for lcov `N`, 1 or 2", DefaultText: "that of the genhtml on PATH, or else 2"},
			&cli.StringFlag{Name: "sarif", Usage: "also write the findings to `FILE`, as SARIF for code scanning"},
			&cli.StringFlag{Name: "markdown", Usage: "also write a short summary to `FILE`, for a job's page or a pull request"},
			&cli.StringFlag{
				Name: "root", Usage: "give the paths in SARIF from `FOLDER`",
				DefaultText: "the top of the Git repository, or else the current folder",
			},
			overwriteFileFlag(),
		},
		Action: func(c *cli.Context) error { return runReport(c, slices.Concat(ops.files, ops.rest)) },
	}
}

func overwriteFileFlag() cli.Flag {
	return &cli.BoolFlag{Name: "overwrite", Usage: "replace a file that fizz did not write", DisableDefaultText: true}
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

func openFolder(c *cli.Context, dir string) (*results.Folder, error) {
	f, err := results.Open(dir)
	if err == nil && f.LedgerError != nil {
		fmt.Fprintf(c.App.ErrWriter, "fizz: %s: %v; going on without it\n", dir, f.LedgerError)
	}
	return f, err
}

func runReport(c *cli.Context, dirs []string) error {
	if len(dirs) == 0 {
		dirs = []string{"fizz-out"}
	}
	if n := c.Int("lcov-version"); c.IsSet("lcov-version") && n != 1 && n != 2 {
		return fmt.Errorf("--lcov-version %d is not known; use 1 or 2", n)
	}
	root, err := repositoryRoot(c)
	if err != nil {
		return err
	}
	var folders []*results.Folder
	for _, dir := range dirs {
		if slices.ContainsFunc(folders, func(f *results.Folder) bool { return isSameFile(f.Path, dir) }) {
			continue
		}
		f, err := openFolder(c, dir)
		if err != nil {
			return err
		}
		defer f.Close()
		if f.Ledger == nil {
			fmt.Fprintf(c.App.ErrWriter, "fizz: %s has no ledger, so neither the page nor an lcov file has its source; "+
				"fuzz again, or go on with --resume, to get one\n", dir)
		}
		folders = append(folders, f)
	}
	return writeReport(c, folders, root)
}

func isSameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second) // false if either is missing
}

// lcovVersion asks the user's lcov, because no tracefile suits both versions.
func lcovVersion(c *cli.Context) int {
	if c.IsSet("lcov-version") {
		return c.Int("lcov-version")
	}
	answer, _ := exec.CommandContext(c.Context, "genhtml", "--version").Output() // it need not be installed
	if strings.Contains(string(answer), "version 1.") {
		return 1
	}
	return 2
}

// repositoryRoot returns an absolute path without symbolic links.
func repositoryRoot(c *cli.Context) (root string, err error) {
	root, err = filepath.Abs(c.String("root"))
	if err == nil {
		root, err = filepath.EvalSymlinks(root + "/") // the slash refuses a plain file
	}
	if err != nil {
		return "", fmt.Errorf("cannot find the repository: %w; give its top folder with --root", err)
	}
	for folder := root; !c.IsSet("root") && folder != "/"; folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			return folder, nil
		}
	}
	return root, nil
}

func writeReport(c *cli.Context, folders []*results.Folder, root string) error {
	r := report.New(folders...)
	for _, warning := range r.Warnings {
		fmt.Fprintln(c.App.ErrWriter, "fizz:", warning)
	}
	home := "."
	if len(folders) == 1 {
		home = folders[0].Path
	}
	var written []string
	for _, file := range []struct {
		flag, name, signature string
		wanted                bool
		content               func() ([]byte, error)
	}{
		{"output", output.ReportFile, results.Signature, true, r.HTML},
		{"lcov", output.LcovFile, report.LcovSignature, r.HasSource(), func() ([]byte, error) { return r.Lcov(lcovVersion(c) == 2), nil }},
		{"sarif", "fizz.sarif", results.Signature, c.IsSet("sarif"), func() ([]byte, error) { return r.SARIF(root, version) }},
		{"markdown", "summary.md", results.Signature, c.IsSet("markdown"), func() ([]byte, error) { return r.Markdown(), nil }},
	} {
		if !file.wanted {
			continue
		}
		data, err := file.content()
		if err != nil {
			return err
		}
		path := destination(c, file.flag, home, file.name)
		if slices.ContainsFunc(written, func(earlier string) bool { return isSameFile(earlier, path) }) {
			return fmt.Errorf("%s is named for two outputs, and holds the first; choose another file with --%s", path, file.flag)
		}
		if err := folders[0].Write(path, data, file.signature, c.Bool("overwrite")); err != nil {
			return fmt.Errorf("%w with --%s", err, file.flag)
		}
		written = append(written, path)
		fmt.Fprintln(c.App.Writer, path)
	}
	return nil
}
