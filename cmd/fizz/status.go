package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"fizz/server/campaign"
	"fizz/server/results/output"
	"fizz/server/results/status"
)

func statusFlags() []cli.Flag {
	log := valueFlag("log", string(status.Auto), "show progress as `FORMAT`: auto (a panel on a terminal), plain or json")
	// A flag's action runs before the command, so a bad value is refused before --overwrite deletes anything.
	log.Action = func(c *cli.Context, _ string) error {
		r := valueReader{c: c}
		r.choice("log", string(status.Auto), string(status.Plain), string(status.JSON))
		return r.err
	}
	return []cli.Flag{log}
}

// showStatus sets o.Log and o.Progress.
func showStatus(c *cli.Context, o *campaign.Options) (hide func()) {
	display := status.New(c.App.ErrWriter, status.Format(c.String("log")), shownCampaign(o))
	o.Log, o.Progress = display.Log, display.Show
	return display.Close
}

func printSummary(c *cli.Context, s *output.Summary, o *campaign.Options) {
	o.Progress(s) // the log gets the last findings too
	status.PrintSummary(c.App.Writer, s, shownCampaign(o))
}

func shownCampaign(o *campaign.Options) status.Campaign {
	shown := status.Campaign{
		Target: shortPath(o.Target), Output: o.Output.Path(), Args: o.Args, Time: o.Time,
		HasSeeds: len(o.Imports.Seeds) > 0, HasDictionary: len(o.Imports.Dictionary) > 0,
	}
	if o.Goal != campaign.Branches {
		shown.Flags = append(shown.Flags, "--goal", string(o.Goal))
	}
	if o.Strategy != campaign.Auto {
		shown.Flags = append(shown.Flags, "--strategy", string(o.Strategy))
	}
	if o.Cwd != "" {
		shown.Flags = append(shown.Flags, "--cwd", o.Cwd)
	}
	if o.Diff != nil && isFile(o.Diff.Name) {
		shown.Flags = append(shown.Flags, "--diff", o.Diff.Name)
	}
	if o.InputArgs {
		shown.Flags = append(shown.Flags, "--input-args")
	}
	if o.FailAllocations {
		shown.Flags = append(shown.Flags, "--fail-allocations")
	}
	if o.Harness.AllMutators {
		shown.Flags = append(shown.Flags, "--mutators", "all")
	}
	if o.Imports.Sync != "" {
		shown.Flags = append(shown.Flags, "--sync", o.Imports.Sync)
	}
	return shown
}

// shortPath makes a path relative to the working folder, if it lies inside that folder.
func shortPath(path string) string {
	here, _ := os.Getwd()
	short, err := filepath.Rel(here, path)
	if err == nil && filepath.IsLocal(short) && !strings.HasPrefix(short, "-") {
		return short
	}
	return path
}
