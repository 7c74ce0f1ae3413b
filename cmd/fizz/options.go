package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"fizz/server/campaign"
	"fizz/server/target/trace"
)

const maxJobs = 4096

func campaignFlags() []cli.Flag {
	limit := func(name, usage string) cli.Flag {
		return &cli.StringFlag{Name: name, Usage: usage, Category: "Limits (by default, the strategy's own):"}
	}
	jobs := valueFlag("jobs", strconv.Itoa(runtime.NumCPU()), "use up to `N` cores")
	jobs.Aliases = []string{"j"}
	return slices.Concat([]cli.Flag{
		&cli.StringFlag{
			Name: "output", Aliases: []string{"o"}, Value: "fizz-out", DefaultText: "fizz-out",
			Usage: "write the results to `DIR`",
		},
		&cli.BoolFlag{Name: "overwrite", Usage: "replace earlier results in DIR", DisableDefaultText: true},
		&cli.BoolFlag{Name: "resume", Usage: "go on from earlier results in DIR, if it has any", DisableDefaultText: true},
		&cli.BoolFlag{Name: "stop-at-first", Usage: "stop at the first finding that is not known", DisableDefaultText: true},
		diffFlag(),
		knownFlag(), failOnFlag(), cwdFlag(), inputNameFlag(), inputArgsFlag(),
		&cli.BoolFlag{Name: "fail-allocations", Usage: "also choose allocations that fail", DisableDefaultText: true},
		valueFlag("time", "60s", "stop fuzzing after `TIME`; a bare number is seconds, 0 is no limit"),
		&cli.StringFlag{
			Name: "cpu-time", Usage: "end within `TIME` of CPU over all processes, the build too; --time is then 0 unless given",
		},
		valueFlag("max-execs", "0", "stop after `N` executions; 0 is no limit"),
		&cli.StringFlag{
			Name: "max-input-bytes", Aliases: []string{"max-len"}, Usage: "let a run read at most `N` bytes",
			DefaultText: "for byte inputs 4096 or the longest seed, else the strategy's own",
		},
		valueFlag("seed", "0", "seed the random choices with `N`"),
		jobs,
		valueFlag("strategy", "auto", "search by `NAME`: auto or paper"),
		valueFlag("goal", "branches", "aim for `GOAL`: branches, or error to stop at the first reach_error"),
		valueFlag("executor", "auto", "run inputs by `NAME`: auto, inprocess, fork or spawn"),
		valueFlag("max-memory", "2GiB", "hold fizz itself to `SIZE`"),
		valueFlag("padding", "0", "extend inputs with `BYTE`: 0 or 85"),
		valueFlag("mutators", "custom", "if a harness has its own mutator, use `WHICH`: custom alone, or all"),
		&cli.StringSliceFlag{Name: "without", Usage: "turn off a `LIST` of auto's techniques"},

		limit("max-trace", "record at most `N` conditions in a run"),
		limit("max-stack", "let a run nest at most `N` calls"),
		limit("max-steps", "let a run take at most `N` steps"),
		limit("run-time", "count a run longer than `TIME` as a hang"),
		limit("run-memory", "count a run larger than `SIZE` as a memory overrun"),
		limit("optimizer-time", "give the paper strategy's optimizer `TIME` out of --time"),
		limit("optimizer-max-input-bytes", "raise --max-input-bytes to `N` for the optimizer"),
		limit("optimizer-max-steps", "raise --max-steps to `N` for the optimizer"),
	}, importFlags(), statusFlags(), networkFlags())
}

// campaignOptions reads and checks campaignFlags. It does not open the output folder; openOutput does.
func campaignOptions(c *cli.Context) (campaign.Options, error) {
	r := valueReader{c: c}
	o := campaign.Options{
		Time:      r.duration("time", 0),
		CPUTime:   r.duration("cpu-time", time.Second),
		MaxExecs:  r.number("max-execs", 0, math.MaxUint64),
		Seed:      r.number("seed", 0, math.MaxUint64),
		Jobs:      int(r.number("jobs", 0, maxJobs)),
		Strategy:  campaign.Strategy(r.choice("strategy", string(campaign.Auto), string(campaign.Paper))),
		Goal:      campaign.Goal(r.choice("goal", string(campaign.Branches), string(campaign.Error))),
		Executor:  r.choice("executor", "auto", "inprocess", "fork", "spawn"),
		MaxMemory: r.memory("max-memory"),
		Limits: trace.Limits{
			Records: r.limit("max-trace"),
			Bytes:   r.limit("max-input-bytes"),
			Depth:   r.limit("max-stack"),
			Steps:   r.number("max-steps", 1, math.MaxInt64),
			Time:    r.duration("run-time", time.Millisecond),
			Memory:  r.memory("run-memory"),
		},
		OptimizerTime: r.duration("optimizer-time", time.Millisecond),
		OptimizerLimits: trace.Limits{
			Bytes: r.limit("optimizer-max-input-bytes"),
			Steps: r.number("optimizer-max-steps", 1, math.MaxInt64),
		},
		Without:     c.StringSlice("without"),
		StopAtFirst: c.Bool("stop-at-first"),
		InputName:   c.String("input-name"),
		InputArgs:   c.Bool("input-args"),

		FailAllocations: c.Bool("fail-allocations"),
	}
	o.Harness.AllMutators = r.choice("mutators", "custom", "all") == "all"
	if o.CPUTime > 0 && !c.IsSet("time") {
		o.Time = 0
	}
	if r.choice("padding", "0", "85") == "85" {
		o.Padding = trace.Pad85
	}
	var importsErr, networkErr, knownErr, failOnErr, cwdErr error
	o.FailOn, failOnErr = failOn(c)
	o.Cwd, cwdErr = targetFolder(c)
	o.Known, knownErr = knownFindings(c)
	o.Imports, importsErr = importOptions(c)
	o.Network, networkErr = networkOptions(c)
	var diffErr error
	o.Diff, diffErr = readDiff(c)
	err := cmp.Or(r.err, diffErr, importsErr, networkErr, knownErr, failOnErr, cwdErr)
	switch {
	case err != nil:
		return o, err
	case c.String("output") == "":
		return o, errors.New("-o is empty; give it a folder")
	case c.Bool("resume") && c.Bool("overwrite"):
		return o, errors.New("--resume keeps the earlier results and --overwrite deletes them; give one of the two")
	case o.Time > 0 && o.OptimizerTime >= o.Time:
		return o, fmt.Errorf("--optimizer-time %v leaves nothing of --time %v for the search; "+
			"lower the first or raise the second", o.OptimizerTime, o.Time)
	default:
		return o, o.Validate()
	}
}
