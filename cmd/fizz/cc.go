package main

import (
	"github.com/urfave/cli/v2"

	"fizz/server/cc"
)

func ccCommands(*operands) []*cli.Command {
	return []*cli.Command{wrapperCommand("cc", "clang", false), wrapperCommand("c++", "clang++", true)}
}

func wrapperCommand(name, compiler string, cxx bool) *cli.Command {
	return &cli.Command{
		Name:            name,
		Usage:           "stand in for " + compiler + " in an existing build, as fizz-" + name + " does",
		UsageText:       "fizz " + name + " CLANG_ARGUMENTS",
		SkipFlagParsing: true,
		HideHelp:        true,
		Action:          func(c *cli.Context) error { return cc.Exec(c.Context, c.Args().Slice(), cxx) },
	}
}
