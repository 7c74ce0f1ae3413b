package library

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"fizz/bench/harness"
	"fizz/bench/proc"
	"fizz/bench/report"
	"fizz/bench/task"
	"fizz/bench/tool"
)

// Plan describes a comparison.
type Plan struct {
	Subjects []Subject
	Tools    []tool.Tool
	// Sanitizer is a value for -fsanitize=, or "".
	Sanitizer string
	Time      time.Duration
	// FixedTime and ProfileTime are the lengths of the runs of the fixed corpus and of those under
	// perf. Both are made with the first seed only, and 0 leaves them out.
	FixedTime, ProfileTime time.Duration
	// Seeds is how many seeds to use, counting from FirstSeed. With none, the plan only builds.
	Seeds, FirstSeed int
	Cores            []int
	Out              string
	Cache            harness.Cache
	Progress         io.Writer
}

type comparison struct {
	Plan
	mutex   sync.Mutex
	results report.Results
}

// Run carries out the plan, and writes the results after every run. When it is interrupted, it
// returns the results so far with the error.
func Run(ctx context.Context, plan Plan) (*report.Results, error) {
	c := &comparison{Plan: plan, results: report.Results{
		Seconds: plan.Time.Seconds(), Seeds: plan.Seeds, Sanitizer: plan.Sanitizer, RatesAlone: map[string]float64{},
	}}
	for _, t := range plan.Tools {
		c.results.Tools = append(c.results.Tools, t.Name())
	}
	for _, s := range plan.Subjects {
		c.results.Tasks = append(c.results.Tasks, task.Task{Name: s.Name, Family: s.Name, Library: true})
		for _, bug := range s.Bugs {
			c.results.Bugs = append(c.results.Bugs, bug.Bug)
		}
	}
	if err := os.MkdirAll(plan.Out, 0o755); err != nil {
		return &c.results, err
	}
	if c.ProfileTime > 0 && !perfWorks(ctx, plan.Out) {
		c.say("perf is missing or may not sample the kernel, so there are no profiles")
		c.ProfileTime = 0
	}
	subjects, err := c.prepareAll(ctx)
	if err == nil {
		err = proc.Spread(c.Cores, c.buildSteps(ctx, subjects))
	}
	if err == nil && c.Seeds > 0 {
		err = proc.Spread(c.Cores, c.runSteps(ctx, subjects))
	}
	return &c.results, err
}

// prepareAll also builds the scorers, so that no subject runs before its calls are checked.
func (c *comparison) prepareAll(ctx context.Context) ([]*prepared, error) {
	subjects := make([]*prepared, len(c.Subjects))
	var steps []func() error
	for i, s := range c.Subjects {
		steps = append(steps, func() (err error) {
			c.say("preparing " + s.Name)
			if subjects[i], err = s.prepare(ctx, c.Cache); err == nil {
				_, err = subjects[i].replayer(ctx)
			}
			if err == nil && len(s.Bugs) > 0 {
				err = subjects[i].checkBugs(ctx)
			}
			return about(s.Name, err)
		})
	}
	return subjects, proc.Spread(c.Cores, steps)
}

// buildSteps fill the cache, so that no run shares the machine with a compiler.
func (c *comparison) buildSteps(ctx context.Context, subjects []*prepared) (steps []func() error) {
	for _, s := range subjects {
		for _, t := range c.Tools {
			if !canRun(t, s) {
				continue
			}
			steps = append(steps, func() error {
				shipped, _, err := c.builds(ctx, s, t)
				if err == nil {
					c.say(fmt.Sprintf("built %s for %s in %.1fs of CPU", s.Name, t.Name(), shipped.cpu.Seconds()))
				}
				return about(s.Name+" for "+t.Name(), err)
			})
		}
		if c.runsFixed(s) {
			steps = append(steps, func() error {
				_, err := c.plainBuild(ctx, s)
				return about(s.Name, err)
			})
		}
	}
	return steps
}

// runSteps finish one seed before the next, so that an interrupted benchmark has every subject.
func (c *comparison) runSteps(ctx context.Context, subjects []*prepared) (steps []func() error) {
	for seed := c.FirstSeed; seed < c.FirstSeed+c.Seeds; seed++ {
		for _, s := range subjects {
			if seed == c.FirstSeed && c.runsFixed(s) {
				steps = append(steps, func() error { return c.runAlone(ctx, s) })
			}
			for _, t := range c.Tools {
				steps = append(steps, func() error { return c.runTool(ctx, s, t, seed) })
			}
		}
	}
	return steps
}

// canRun is false for libFuzzer on a program, since it only takes harnesses.
func canRun(t tool.Tool, s *prepared) bool {
	_, isLibFuzzer := t.(tool.LibFuzzer)
	return !isLibFuzzer || !s.Program
}

func (c *comparison) runAlone(ctx context.Context, s *prepared) error {
	rate, err := c.rateAlone(ctx, s)
	if err != nil {
		return about(s.Name+" without a fuzzer", err)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.results.RatesAlone[s.Name] = rate
	return c.results.Write(c.Out)
}

func (c *comparison) runTool(ctx context.Context, s *prepared, t tool.Tool, seed int) error {
	run := report.Run{Task: s.Name, Tool: t.Name(), Seed: seed, Skipped: !canRun(t, s)}
	if !run.Skipped {
		err := c.measure(ctx, s, t, &run)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			run.Failure = err.Error()
		}
		found := fmt.Sprint(run.Covered, "/", run.Goals)
		if len(s.Bugs) > 0 {
			found = fmt.Sprint(run.TriggeredBugs(), "/", len(s.Bugs), " bugs")
		}
		line := fmt.Sprintf("%-12s %-10s seed %d %13s %8.0f/s %s", s.Name, t.Name(), seed, found, run.Rate, run.Executor)
		c.say(strings.Join(append([]string{line}, run.Problems()...), "\n    "))
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.results.Runs = append(c.results.Runs, run)
	return c.results.Write(c.Out)
}

func (c *comparison) say(line string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	_, _ = fmt.Fprintln(c.Progress, line)
}

func about(what string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%s: %w", what, err)
}
