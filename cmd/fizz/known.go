package main

import (
	"github.com/urfave/cli/v2"

	"fizz/server/results/triage"
)

func knownFlag() cli.Flag {
	return &cli.GenericFlag{
		Name: "known", Value: new(pathList),
		Usage: "do not fail on the findings in `FILE|DIR|NAME`; may be repeated",
	}
}

func knownFindings(c *cli.Context) (triage.Known, error) {
	return triage.LoadKnown(*c.Generic("known").(*pathList))
}
