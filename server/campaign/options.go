// Package campaign sequences one fuzzing campaign: search, optimizer, triage and output.
package campaign

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"fizz/server/results/output"
	"fizz/server/results/triage"
	"fizz/server/search/auto"
	"fizz/server/target/abi"
	"fizz/server/target/change"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// Strategy picks the search.
type Strategy string

// Paper is the report's algorithm; Auto is mutation and solving under one scheduler.
const (
	Auto  Strategy = "auto"
	Paper Strategy = "paper"
)

// Goal says what a campaign is for.
type Goal string

// A campaign for Error stops at the first confirmed call of reach_error.
const (
	Branches Goal = "branches"
	Error    Goal = "error"
)

// Options configure a campaign.
type Options struct {
	Target string
	Args   []string
	// Cwd, unless empty, is the absolute path of the folder that the target runs in.
	Cwd string
	// InputName, InputArgs and Harness are as in executor.Command. The dictionary is that of Imports.
	InputName string
	InputArgs bool
	Harness   executor.HarnessOptions
	// Task says that the program is a Test-Comp task, which needs a suite even if it reads no input.
	Task bool
	// Output is the opened output folder.
	Output *output.Dir

	Time     time.Duration // the whole campaign; 0 means no limit
	CPUTime  time.Duration // of this process and all that it has ever started; 0 means no limit
	MaxExecs uint64        // 0 means no limit
	// LastStart, unless zero, is when the search starts no more runs. Unlike Time, it lets a run that
	// has begun go on to its own limit, so that no hang is missed.
	LastStart time.Time
	// LeastSearch is the time that the search gets even if the preparation has lasted until LastStart.
	LeastSearch time.Duration
	Seed        uint64
	Jobs        int
	Strategy    Strategy
	Goal        Goal
	// Executor is auto, inprocess, fork or spawn.
	Executor  string
	MaxMemory int64 // bytes, for fizz itself

	// Limits bound one run. A zero field takes the strategy's default, which Auto raises as needed.
	Limits trace.Limits
	// Padding is PadZero or Pad85. Auto varies its padding and starts with this one.
	Padding trace.Padding
	// OptimizerTime is the optimizer's share of Time; 0 means a tenth of it.
	OptimizerTime time.Duration
	// OptimizerLimits are the optimizer's raised limits. A zero field takes the default.
	OptimizerLimits trace.Limits
	// Diff, unless nil, has the lines that the search is steered to.
	Diff *change.Diff
	// FailAllocations has the search also choose allocations that fail.
	FailAllocations bool
	// Without names techniques of Auto to turn off.
	Without []string

	// Known findings do not fail the campaign. With StopAtFirst, any other new one ends it.
	Known       triage.Known
	StopAtFirst bool
	FailOn      triage.FailOn
	// OnFinding is as in triage.Options.
	OnFinding func(*triage.Bug, *triage.Run)
	// Command is what a shell calls fizz, for the findings' replay commands.
	Command string

	Imports Imports
	Network Network

	Log *zap.Logger
	// Progress, unless nil, is called about once a second from one goroutine.
	Progress func(*output.Summary)
}

// Validate refuses limits and names that fizz does not have.
func (o *Options) Validate() error {
	if err := o.Network.Validate(o.Jobs); err != nil {
		return err
	}
	for _, limit := range []struct {
		what        string
		value, most int
	}{
		{"trace length", o.Limits.Records, abi.MaxRecords},
		{"input size", max(o.Limits.Bytes, o.OptimizerLimits.Bytes), abi.MaxBytes},
		{"stack depth", o.Limits.Depth, abi.MaxDepth},
	} {
		if limit.value > limit.most {
			return fmt.Errorf("the %s %d is more than fizz supports; use at most %d", limit.what, limit.value, limit.most)
		}
	}
	if o.FailAllocations && o.Strategy == Paper {
		return errors.New("--strategy paper cannot make allocations fail; leave out either that or --fail-allocations")
	}
	for _, name := range o.Without {
		if !slices.Contains(auto.Techniques, name) {
			return fmt.Errorf("there is no technique %q to turn off; choose from: %s", name, strings.Join(auto.Techniques, ", "))
		}
	}
	return nil
}
