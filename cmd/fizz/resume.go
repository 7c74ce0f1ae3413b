package main

import (
	"cmp"
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"fizz/server/build"
	"fizz/server/campaign"
	"fizz/server/results/output"
)

// resumeInvocation reuses the last campaign's target arguments and --cwd, unless the user gave
// others. A bare "--" means no arguments. It returns messages for the user.
func resumeInvocation(o *campaign.Options) (notes, warnings []string) {
	last, known := o.Output.LastInvocation()
	if !known {
		return nil, nil
	}
	const consequence = "; earlier findings are still checked as they were found, but the coverage may differ"
	switch {
	case o.Args == nil && len(last.Args) > 0:
		o.Args = last.Args
		notes = append(notes, "going on with the campaign's arguments: "+spellWords(last.Args))
	case !slices.Equal(o.Args, last.Args):
		warnings = append(warnings, fmt.Sprintf("the target's arguments were %s and are now %s%s",
			spellWords(last.Args), spellWords(o.Args), consequence))
	}
	switch {
	case o.Cwd == "" && last.Cwd != "":
		o.Cwd = last.Cwd
		notes = append(notes, "going on with the campaign's --cwd "+last.Cwd)
	case o.Cwd != last.Cwd:
		warnings = append(warnings, fmt.Sprintf("the target ran in %s and now runs in %s%s",
			cmp.Or(last.Cwd, "a scratch folder"), o.Cwd, consequence))
	}
	if o.InputName == "" && last.InputName != "" {
		o.InputName = last.InputName
		notes = append(notes, "going on with the campaign's --input-name "+last.InputName)
	}
	if last.InputArgs && !o.InputArgs {
		o.InputArgs = true
		notes = append(notes, "going on with the campaign's --input-args")
	} else if o.InputArgs != last.InputArgs {
		warnings = append(warnings, "the earlier inputs were no command lines"+consequence)
	}
	return notes, warnings
}

// failedAllocations reports whether the last campaign had --fail-allocations, and this one can.
func failedAllocations(o *campaign.Options) bool {
	last, err := output.ReadSummary(o.Output.Path())
	return err == nil && last.Allocations != nil && o.Strategy == campaign.Auto
}

// changedFlags warns when fizz run has built its target with other flags than the last campaign had.
func changedFlags(o *campaign.Options) (warnings []string) {
	ledger, _ := output.ReadLedger(o.Output.Path()) // without one, the flags are not known
	flags := build.Flags(o.Target)
	if ledger == nil || slices.Equal(flags, ledger.Flags) {
		return nil
	}
	return []string{fmt.Sprintf("the flags for clang were %s and are now %s, so a bug may be stale without being mended; "+
		"give the same flags and --sanitize again", spellWords(ledger.Flags), spellWords(flags))}
}

func spellWords(words []string) string { return cmp.Or(shellescape.QuoteCommand(words), "none") }
