package main

import (
	"os"
	"os/exec"

	"github.com/urfave/cli/v2"

	"fizz/server/triage"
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

// ownCommand is "fizz" if a shell would find this program by that name, and otherwise its path.
func ownCommand() string {
	self, err := os.Executable()
	if err != nil {
		return "fizz"
	}
	found, _ := exec.LookPath("fizz")
	a, _ := os.Stat(self)
	if b, _ := os.Stat(found); os.SameFile(a, b) {
		return "fizz"
	}
	return self
}
