package main

import (
	"github.com/urfave/cli/v2"
)

func replayCommands(*operands) []*cli.Command { return nil }
