package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"fizz/server/campaign"
	"fizz/server/results/status"
	"fizz/server/search/corpus"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// targetOptions is what NAME.options beside a target says about its runs.
type targetOptions struct {
	corpus.Companions
	limits  trace.Limits
	harness executor.HarnessOptions
	// notes tell the user what is used.
	notes []string
}

// readTargetOptions also sets the sanitizers' variables, for all targets that this process starts.
func readTargetOptions(target string) (o targetOptions, err error) {
	if o.Companions, err = corpus.FindCompanions(target); err != nil || o.OptionsFile == "" {
		return o, err
	}
	o.notes = []string{"using the options in " + o.OptionsFile}
	detectsLeaks := true
	for _, option := range o.Options {
		n, err := strconv.ParseUint(option.Value, 10, 31)
		switch option.Name {
		case "max_len":
			o.limits.Bytes = min(int(n), corpus.MaxInputSize)
		case "timeout":
			o.limits.Time = time.Duration(n) * time.Second
		case "rss_limit_mb":
			o.limits.Memory = int64(n) << 20
		case "malloc_limit_mb":
			o.harness.MaxBlockMiB = int(n)
		case "only_ascii":
			o.harness.OnlyASCII = n != 0
		case "detect_leaks":
			detectsLeaks = n != 0
		default:
			o.notes = append(o.notes, fmt.Sprintf("%s in %s counts only on libFuzzer's command line", option.Name, o.OptionsFile))
			continue
		}
		if err != nil {
			return o, fmt.Errorf("%s in %s cannot be %q; give a whole number", option.Name, o.OptionsFile, option.Value)
		}
	}
	return o, o.ConfigureSanitizers(detectsLeaks)
}

// printNotes is for the commands that have no log.
func (o *targetOptions) printNotes(c *cli.Context) {
	for _, note := range o.notes {
		fmt.Fprintln(c.App.ErrWriter, "note:", status.Clean(note))
	}
}

// useCompanions adds to a campaign what OSS-Fuzz keeps beside a target. The user's flags win.
func useCompanions(o *campaign.Options) error {
	beside, err := readTargetOptions(o.Target)
	if err != nil {
		return err
	}
	imports := &o.Imports
	imports.Notes = beside.notes
	o.Harness.OnlyASCII, o.Harness.MaxBlockMiB = beside.harness.OnlyASCII, beside.harness.MaxBlockMiB
	imports.CutsSeeds = o.Limits.Bytes == 0 && beside.limits.Bytes > 0 // the harness may rely on its max_len
	o.Limits.Bytes = cmp.Or(o.Limits.Bytes, beside.limits.Bytes)
	o.Limits.Time = cmp.Or(o.Limits.Time, beside.limits.Time)
	o.Limits.Memory = cmp.Or(o.Limits.Memory, beside.limits.Memory)

	isGiven := func(path string) bool { return corpus.Resolve(path) == corpus.Resolve(beside.Seeds) }
	if beside.Seeds != "" && !slices.ContainsFunc(imports.Seeds, isGiven) {
		imports.Notes = append(imports.Notes, "using the seeds in "+beside.Seeds)
		if err := imports.AddSeeds(beside.Seeds); err != nil {
			return err
		}
	}
	if beside.Dictionary == "" || len(imports.Dictionary) > 0 {
		return nil
	}
	imports.Notes = append(imports.Notes, "using the dictionary "+beside.Dictionary)
	return imports.AddDictionary(beside.Dictionary)
}
