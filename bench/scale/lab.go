// Package scale measures how fizz's speed and size scale. Each figure is a ratio within one run,
// so that it means the same on any machine.
package scale

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"fizz/bench/harness"
	"fizz/bench/proc"
	"fizz/bench/report"
	"fizz/bench/task"
	"fizz/bench/tool"
)

// Lab is the setting of the measurements, which print to standard output.
type Lab struct {
	Fizz string
	// Flags go to every `fizz fuzz`.
	Flags string
	Time  time.Duration
	Dir   string
	Cache harness.Cache
}

func (l Lab) fizz(jobs int) *tool.Fizz {
	return &tool.Fizz{Label: fmt.Sprint("fizz-jobs", jobs), Command: l.Fizz, Flags: fmt.Sprint("--jobs ", jobs, " ", l.Flags)}
}

// write makes a task of generated source.
func (l Lab) write(name, source string) (task.Task, error) {
	t := task.Task{Name: name, Path: filepath.Join(l.Dir, name+".c")}
	if err := os.MkdirAll(l.Dir, 0o755); err != nil {
		return t, err
	}
	return t, os.WriteFile(t.Path, []byte(source), 0o644)
}

// fuzz builds a task and runs a tool on it, pinned to that many cores.
func (l Lab) fuzz(ctx context.Context, with tool.Tool, t task.Task, cores int) (tool.Outcome, error) {
	return l.measure(ctx, with, t.Name, nil, cores, func(dir string) (string, error) { return with.Build(ctx, t, dir) })
}

// measure runs a tool on the target that build makes, pinned to that many cores.
func (l Lab) measure(ctx context.Context, with tool.Tool, name string, bytes *tool.Bytes, cores int,
	build func(dir string) (string, error),
) (o tool.Outcome, err error) {
	job := tool.Job{Dir: filepath.Join(l.Dir, "runs", name, with.Name()), Time: l.Time, Seed: 1, Bytes: bytes}
	if err := job.Prepare(); err != nil {
		return o, err
	}
	err = onCores(cores, func() error {
		target, err := build(job.Dir)
		if err == nil {
			o, err = with.Run(ctx, target, job)
		}
		return err
	})
	if err != nil {
		return o, fmt.Errorf("%s on %s: %w", with.Name(), name, err)
	}
	if o.Summary != nil && o.Summary.StopReason != "time" {
		o.Warnings = append(o.Warnings, "stopped for the reason "+o.Summary.StopReason)
	}
	fmt.Printf("  %s on %s: %.0f executions a second for %.1fs\n", with.Name(), name, o.Rate(), o.Seconds)
	for _, warning := range o.Warnings {
		fmt.Println("    " + warning)
	}
	if o.Executions == 0 {
		return o, fmt.Errorf("%s made no executions, see %s", with.Name(), job.Dir)
	}
	return o, nil
}

func onCores(n int, work func() error) error {
	cores, err := proc.Cores(n)
	if err != nil {
		return err
	}
	return proc.Pinned(cores, work)
}

func atLeast(what string, ratio, target float64) {
	fmt.Printf("%s: %.2f (target: at least %g, %s)\n", what, ratio, target, report.Verdict(ratio >= target))
}

func atMost(what string, ratio, target float64) {
	fmt.Printf("%s: %.2f (target: at most %g, %s)\n", what, ratio, target, report.Verdict(ratio <= target))
}
