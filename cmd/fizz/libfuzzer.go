package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"fizz/cmd/fizz/libfuzzer"
)

// libFuzzerCommand is for a harness that was given libFuzzer's flags, and has its exit statuses.
func libFuzzerCommand() *cli.Command {
	return &cli.Command{
		Name: "libfuzzer", Hidden: true, SkipFlagParsing: true, HideHelp: true,
		Action: func(c *cli.Context) error {
			os.Exit(libfuzzer.Run(c.Context, c.Args().Slice()))
			return nil
		},
	}
}
