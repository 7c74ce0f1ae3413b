package main

import (
	"github.com/urfave/cli/v2"
)

func reportCommands(*operands) []*cli.Command { return nil }
