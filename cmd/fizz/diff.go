package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"fizz/server/build/files"
	"fizz/server/target/change"
)

func diffFlag() cli.Flag {
	return &cli.StringFlag{Name: "diff", Usage: "steer to the lines that the unified diff in `FILE` adds or changes; - is standard input"}
}

// readDiff returns nil without --diff.
func readDiff(c *cli.Context) (*change.Diff, error) {
	if !c.IsSet("diff") {
		return nil, nil
	}
	var data []byte
	var err error
	name := c.String("diff")
	switch name {
	case "":
		err = errors.New("the name is empty; give it a file from git diff")
	case "-":
		name = "standard input"
		data, err = files.ReadAll(name, os.Stdin, change.MaxDiffBytes)
	default:
		data, err = files.Read(name, change.MaxDiffBytes)
	}
	var diff *change.Diff
	if err == nil {
		diff, err = change.Parse(name, data)
	}
	if err != nil {
		return nil, fmt.Errorf("--diff: %w", err)
	}
	return diff, nil
}

// isFile reports whether a diff can be read again, which one from a pipe cannot.
func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}
