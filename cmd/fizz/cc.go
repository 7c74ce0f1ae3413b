package main

import (
	"github.com/urfave/cli/v2"
)

func ccCommands(*operands) []*cli.Command { return nil }
