// Package compare runs every tool on every task with every seed, and scores each run.
package compare

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"fizz/bench/harness"
	"fizz/bench/proc"
	"fizz/bench/report"
	"fizz/bench/score"
	"fizz/bench/task"
	"fizz/bench/tool"
)

// Plan describes a comparison.
type Plan struct {
	Tasks []task.Task
	Tools []tool.Tool
	Time  time.Duration
	// Seeds is how many seeds to use, counting from FirstSeed.
	Seeds, FirstSeed int
	// Cores each get a worker that builds, runs and scores there, and so disturbs no other.
	Cores    []int
	Out      string
	Cache    harness.Cache
	Progress io.Writer
}

// round is all the tools on one task with one seed. They follow each other on one core.
type round struct {
	*subject
	seed int
}

// subject is a task with its builds, each made by the first worker that needs it.
type subject struct {
	task.Task
	dir     string
	scorer  func() (score.Scorer, error)
	targets map[string]func() (string, error)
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
		Seconds: plan.Time.Seconds(), Seeds: plan.Seeds, Tasks: plan.Tasks, Unscored: map[string]string{},
	}}
	for _, t := range plan.Tools {
		c.results.Tools = append(c.results.Tools, t.Name())
	}
	if err := os.MkdirAll(plan.Out, 0o755); err != nil {
		return &c.results, err
	}
	err := proc.Spread(plan.Cores, c.rounds(ctx))
	return &c.results, errors.Join(err, c.results.Write(plan.Out), c.results.Plot(filepath.Join(plan.Out, "coverage.svg")))
}

// rounds finishes one seed before the next, so that an interrupted benchmark has every task.
func (c *comparison) rounds(ctx context.Context) (rounds []func() error) {
	subjects := make([]*subject, len(c.Tasks))
	for i, t := range c.Tasks {
		subjects[i] = c.newSubject(ctx, t)
	}
	for i := range c.Seeds {
		for _, s := range subjects {
			rounds = append(rounds, func() error { return c.play(ctx, round{s, c.FirstSeed + i}) })
		}
	}
	return rounds
}

func (c *comparison) newSubject(ctx context.Context, t task.Task) *subject {
	s := &subject{
		Task:    t,
		dir:     filepath.Join(c.Out, "runs", t.Name),
		scorer:  sync.OnceValues(func() (score.Scorer, error) { return score.New(ctx, c.Cache, t) }),
		targets: map[string]func() (string, error){},
	}
	for _, each := range c.Tools {
		s.targets[each.Kind()] = sync.OnceValues(func() (string, error) {
			dir := filepath.Join(s.dir, each.Name()+"-build")
			if err := os.MkdirAll(dir, 0o755); err != nil {
				return "", err
			}
			return each.Build(ctx, t, dir)
		})
	}
	return s
}

func (c *comparison) play(ctx context.Context, r round) error {
	scorer, err := r.scorer()
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		c.leaveOut(r.Name, err)
		return nil
	}
	for _, t := range c.Tools {
		run := report.Run{Task: r.Name, Tool: t.Name(), Seed: r.seed, Goals: scorer.Goals}
		err := c.measure(ctx, r, t, scorer, &run)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			run.Failure = err.Error()
		}
		if err := c.record(run); err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) leaveOut(name string, why error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.results.Unscored[name] = why.Error()
	_, _ = fmt.Fprintf(c.Progress, "%s is left out: %v\n", name, why)
}

func (c *comparison) record(run report.Run) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.results.Runs = append(c.results.Runs, run)
	total := (len(c.Tasks) - len(c.results.Unscored)) * len(c.Tools) * c.Seeds
	errorTime := ""
	if run.ErrorReached {
		errorTime = fmt.Sprintf("error at %.2fs", run.ErrorSeconds)
	}
	line := fmt.Sprintf("[%3d/%d] %-10s seed %d %5.1f%% %11s %8.0f/s %-15s %-9s %s", len(c.results.Runs), total,
		run.Tool, run.Seed, run.Percent(), fmt.Sprint(run.Covered, "/", run.Goals), run.Rate, errorTime, run.Executor, run.Task)
	_, _ = fmt.Fprintln(c.Progress, strings.Join(append([]string{line}, run.Problems()...), "\n          "))
	return c.results.Write(c.Out)
}
