package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"fizz/server/results/triage"
	"fizz/server/target/executor"
)

func failOnFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "fail-on", Usage: "give exit status 1 also for the `LIST` hang,memory,exit"}
}

func failOn(c *cli.Context) (triage.FailOn, error) {
	return triage.ParseFailOn(c.StringSlice("fail-on"))
}

func cwdFlag() cli.Flag {
	return &cli.StringFlag{Name: "cwd", Usage: "run the target in `DIR`, not in a scratch folder"}
}

// inputNameFlag checks its value before the command begins.
func inputNameFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "input-name", Usage: "call the file that @@ stands for `NAME`, such as input.png",
		Action: func(_ *cli.Context, name string) error { return executor.CheckInputName(name) },
	}
}

func inputArgsFlag() cli.Flag {
	return &cli.BoolFlag{
		Name: "input-args", Usage: "make the input the target's command line; it may then write only in its scratch folder",
		DisableDefaultText: true,
	}
}

// targetFolder is the absolute path of --cwd, or empty.
func targetFolder(c *cli.Context) (string, error) {
	if !c.IsSet("cwd") {
		return "", nil
	}
	info, err := os.Stat(c.String("cwd"))
	if err != nil || !info.IsDir() {
		return "", fmt.Errorf("--cwd %q is not a folder; give the one that has the target's files", c.String("cwd"))
	}
	return filepath.Abs(c.String("cwd"))
}
