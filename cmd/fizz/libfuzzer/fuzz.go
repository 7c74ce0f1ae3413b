package libfuzzer

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"regexp"
	"time"

	"go.uber.org/zap"

	"fizz/server/campaign"
	"fizz/server/results/output"
	"fizz/server/results/status"
	"fizz/server/results/triage"
	"fizz/server/target/executor"
)

// Without -max_len, libFuzzer takes the size of the longest seed, within these bounds.
const leastMaxLen, mostMaxLen = 4096, 1 << 20

const (
	// ownMemory is the default of fizz fuzz --max-memory.
	ownMemory = 2 << 30
	// maxForks is the bound of fizz fuzz --jobs.
	maxForks = 4096
	// fizz starts more slowly than libFuzzer, above all on a busy machine. So the search gets half of
	// -max_total_time in any case, up to this much, which a script's margin is likely to allow.
	longestOvertime = 5 * time.Second
	// fewRuns may all be rejected by a harness that works.
	fewRuns = 100_000
)

// fuzz runs the seeds, and then searches from them.
func (j *job) fuzz(ctx context.Context) error {
	seed := cmp.Or(uint32(j.number("seed")), rand.Uint32())
	j.tell("INFO: Seed: %d", seed)
	imports, err := j.imports()
	if err != nil {
		return err
	}
	maxLen := j.maxLen(min(max(imports.Longest, leastMaxLen), mostMaxLen))
	if j.number("max_len") <= 0 {
		j.printf("INFO: -max_len is not provided; fizz will not generate inputs larger than %d bytes", maxLen)
	}
	folder := newGrowingFolder(j)
	if err := j.runSeeds(ctx, &imports, maxLen, folder); err != nil || j.failed {
		return err
	}
	runs := j.number("runs")
	if (runs < 0 || uint64(runs) > j.stats.runs) && !j.seedsTookAllTime() {
		o := j.campaignOptions(imports)
		o.Seed, o.Limits.Bytes = uint64(seed), maxLen
		if runs > 0 {
			o.MaxExecs = uint64(runs) - j.stats.runs
		}
		err = j.search(ctx, o, folder)
	} else if runs != 0 {
		j.printf("WARNING: the seeds have used up -runs or -max_total_time, so nothing was fuzzed")
	}
	if err != nil || j.failed || ctx.Err() != nil {
		return err
	}
	j.printProgress("DONE  ")
	j.tell("Done %d runs in %d second(s)", j.stats.total(), j.seconds())
	j.writeProfile(ctx)
	return nil
}

// seedsTookAllTime leaves out the first run, which includes the target's start.
func (j *job) seedsTookAllTime() bool {
	return !j.deadline().IsZero() && j.stats.afterFirst > j.deadline().Sub(j.start)
}

func (j *job) campaignOptions(imports campaign.Imports) campaign.Options {
	command := j.command()
	o := campaign.Options{
		Target: command.Path, Args: command.Args, Cwd: command.Folder, Harness: command.Harness,
		Jobs: min(max(j.number("fork"), 1), maxForks), Strategy: campaign.Auto, Goal: campaign.Branches, Executor: string(executor.Auto),
		MaxMemory: ownMemory, Limits: j.limits(), LastStart: j.deadline(), Imports: imports,
		FailOn: triage.FailOn{output.KindExit, output.KindMemory}, Log: status.NewLogger(os.Stderr),
	}
	o.LeastSearch = min(time.Duration(j.number("max_total_time"))*time.Second/2, longestOvertime)
	if !j.ignores(timeout) {
		o.FailOn = append(o.FailOn, output.KindHang)
	}
	if j.number("verbosity") <= 0 {
		o.Log = o.Log.WithOptions(zap.IncreaseLevel(zap.WarnLevel))
	}
	return o
}

// ignores reports whether the job goes on after a failure with this kind of artifact.
func (j *job) ignores(artifact string) bool {
	switch {
	case j.number("fork") <= 0:
		return false
	case artifact == timeout && j.isOn("ignore_timeouts"), artifact == oom && j.isOn("ignore_ooms"):
		return true
	default:
		return j.isOn("ignore_crashes")
	}
}

// search runs a campaign in a temporary output folder. Only new inputs and artifacts leave that.
func (j *job) search(ctx context.Context, o campaign.Options, folder *growingFolder) (err error) {
	temp, err := os.MkdirTemp("", "fizz-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	if o.Output, err = output.Create(temp, false); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, o.Output.Close()) }()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	o.Output.OnInput, o.Imports.Arrivals = folder.add, folder.arrivals
	o.OnFinding = func(b *triage.Bug, run *triage.Run) {
		j.takeFinding(b, run)
		if j.failed {
			stop()
		}
	}
	o.Progress = func(s *output.Summary) {
		if ctx.Err() == nil {
			j.showProgress(s)
		}
		if j.stopFileIsSet() {
			stop()
		}
	}
	summary, err := campaign.Run(ctx, o)
	j.stats.added = folder.added
	if err != nil {
		return err
	}
	j.stats.noteSummary(summary)
	if ctx.Err() != nil {
		return nil
	}
	return j.checkThoroughness(summary, o.MaxExecs)
}

// takeFinding is called for each new bug, one at a time.
func (j *job) takeFinding(b *triage.Bug, run *triage.Run) {
	if j.failed {
		return
	}
	if b.Recovered {
		j.printf("%s: runtime error: %s", b.Location, b.Detail)
		return
	}
	alone := *run
	alone.Bugs = []triage.Bug{*b}
	f := j.failureOf(&alone)
	if written := j.shownPartOf(run.Stderr); len(written) > 0 {
		j.printf("%s", written)
	}
	j.describe(f)
	j.save(f)
	if !j.ignores(f.artifact) {
		j.endWith(f)
	}
}

// reportLine matches the first line of a sanitizer's report.
var reportLine = regexp.MustCompile(`(?m)^(=+$|==\d+==|\w+Sanitizer:|.*: runtime error: )`)

// shownPartOf leaves out what -close_fd_mask hides, which is never a sanitizer's report.
func (j *job) shownPartOf(stderr []byte) []byte {
	if !j.hidesStderr() {
		return stderr
	}
	at := reportLine.FindIndex(stderr)
	if at == nil {
		return nil
	}
	return stderr[at[0]:]
}

func (j *job) stopFileIsSet() bool {
	info, err := os.Stat(j.text("stop_file"))
	return err == nil && info.Size() > 0
}

// checkThoroughness keeps a job that has tested nothing from passing.
func (j *job) checkThoroughness(s *output.Summary, runs uint64) error {
	if s.Unjudged > 0 {
		j.printf("WARNING: %d slow inputs were not run to their end, and may hide a timeout; raise -max_total_time", s.Unjudged)
	}
	switch {
	case s.Untested == "":
	case runs > 0 && runs < fewRuns:
		j.printf("WARNING: %s", s.Untested)
	default:
		return errors.New(s.Untested)
	}
	return nil
}
