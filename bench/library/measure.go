package library

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"fizz/bench/proc"
	"fizz/bench/report"
	"fizz/bench/tool"
)

// pickBytes is how much of an input fixed.c reads.
const pickBytes = 8

// flags returns the flags of an optimised build, with the plan's sanitizer.
func (p Plan) flags(more ...string) []string {
	flags := append([]string{"-O2", "-g"}, more...)
	if p.Sanitizer != "" {
		flags = append(flags, "-fsanitize="+p.Sanitizer)
	}
	return flags
}

// builds returns a subject's targets for a tool: as it is shipped, and for the fixed corpus.
func (p Plan) builds(ctx context.Context, s *prepared, t tool.Tool) (shipped, fixed build, err error) {
	compiler, err := t.Compiler()
	if err != nil {
		return shipped, fixed, err
	}
	b := builder{s, compiler, p.flags("-fsanitize=fuzzer")}
	if s.Program {
		b.flags = p.flags()
	}
	shipped, err = b.asShipped(ctx)
	if err == nil && p.runsFixed(s) {
		fixed, err = b.withDriver(ctx, "fixed.c")
	}
	return shipped, fixed, err
}

func (p Plan) runsFixed(s *prepared) bool { return p.FixedTime > 0 && s.Inputs != "" }

// measure makes one tool's runs with one seed, and fills in run as far as it gets.
func (p Plan) measure(ctx context.Context, s *prepared, t tool.Tool, run *report.Run) error {
	shipped, fixed, err := p.builds(ctx, s, t)
	if err != nil {
		return fmt.Errorf("build: %w", err)
	}
	run.BuildSeconds = shipped.cpu.Seconds()
	fuzz := func(target, suffix string, length time.Duration, with tool.Bytes) (tool.Job, tool.Outcome, error) {
		with.File = s.Program
		dir := filepath.Join(p.Out, "runs", s.Name, fmt.Sprint(t.Name(), "-", run.Seed, suffix))
		job := tool.Job{Dir: dir, Time: length, Seed: run.Seed, Bytes: &with}
		if err := job.Prepare(); err != nil {
			return job, tool.Outcome{}, err
		}
		o, err := s.runTool(ctx, t, target, job, run)
		for _, warning := range o.Warnings {
			run.Warnings = append(run.Warnings, filepath.Base(dir)+" "+warning)
		}
		return job, o, err
	}

	usual := tool.Bytes{Seeds: s.seeds, Dictionary: s.dictionary}
	_, o, err := fuzz(shipped.target, "", p.Time, usual)
	if err != nil {
		return err
	}
	run.Executions, run.Seconds, run.Rate, run.Memory = o.Executions, o.Seconds, o.Rate(), o.Memory
	if o.Summary != nil {
		run.Executor, run.StopReason = o.Summary.Executor, o.Summary.StopReason
	}
	if len(s.Bugs) > 0 {
		return nil
	}
	coverage, err := s.score(ctx, o.Tests)
	if err != nil {
		return err
	}
	run.Goals, run.Covered, run.Tests = coverage.Goals, coverage.Covered, len(o.Tests)

	if run.Seed != p.FirstSeed {
		return nil
	}
	if p.runsFixed(s) {
		_, o, err := fuzz(fixed.target, "-fixed", p.FixedTime, tool.Bytes{MaxLength: pickBytes})
		if err != nil {
			return err
		}
		run.FixedRate = o.Rate()
	}
	// perf has a run of its own, since it slows every switch between processes.
	if p.ProfileTime > 0 {
		usual.Wrapper = perfRecord
		job, _, err := fuzz(shipped.target, "-profile", p.ProfileTime, usual)
		if err != nil {
			return err
		}
		run.OwnShare, err = ownShare(ctx, job.Dir, shipped)
		return err
	}
	return nil
}

// plainBuild has no fuzzer's instrumentation.
func (p Plan) plainBuild(ctx context.Context, s *prepared) (build, error) {
	clang, err := tool.Clang()
	if err != nil {
		return build{}, err
	}
	return builder{s, clang, p.flags()}.withDriver(ctx, "alone.c")
}

// rateAlone returns the runs a second of the fixed corpus without a fuzzer.
func (p Plan) rateAlone(ctx context.Context, s *prepared) (float64, error) {
	plain, err := p.plainBuild(ctx, s)
	if err != nil {
		return 0, err
	}
	rate, err := proc.Output(ctx, os.TempDir(), plain.target, "loop", fmt.Sprint(p.FixedTime.Seconds()))
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(string(rate), 64)
}
