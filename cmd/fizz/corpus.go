package main

import (
	"github.com/urfave/cli/v2"

	"fizz/server/campaign"
)

func corpusCommands(*operands) []*cli.Command { return nil }

func importFlags() []cli.Flag { return nil }

func importOptions(*cli.Context) (campaign.Imports, error) { return campaign.Imports{}, nil }
