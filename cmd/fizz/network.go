package main

import (
	"github.com/urfave/cli/v2"

	"fizz/server/campaign"
)

func networkCommands(*operands) []*cli.Command { return nil }

func networkFlags() []cli.Flag { return nil }

func networkOptions(*cli.Context) (campaign.Network, error) { return campaign.Network{}, nil }
