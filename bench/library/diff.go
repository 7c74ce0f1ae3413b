package library

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"fizz/bench/proc"
	"fizz/bench/tool"
	"fizz/server/results/output"
)

// pollInterval is how often a directed run is asked whether it has reached its line.
const pollInterval = 200 * time.Millisecond

// DiffPlan describes a comparison of searches with and without --diff. The first seed chooses the
// lines, and the Seeds after it time them. It has no use for Tools.
type DiffPlan struct {
	Plan
	Fizz *tool.Fizz
	// Lines is how many to choose in each subject, of those that the first seed reaches after Slow.
	Lines int
	Slow  time.Duration
}

// RunDiff carries out the plan, and writes the table to its folder.
func RunDiff(ctx context.Context, plan DiffPlan) (*DiffResults, error) {
	c := &comparison{Plan: plan.Plan}
	subjects, err := c.prepareAll(ctx)
	if err != nil {
		return nil, err
	}
	timers := make([]*lineTimer, len(subjects))
	var builds, choices, runs []func() error
	for i, s := range subjects {
		t := &lineTimer{DiffPlan: &plan, subject: s, say: c.say}
		timers[i] = t
		builds = append(builds, func() error { return about(s.Name, t.build(ctx)) })
		choices = append(choices, func() error { return about(s.Name, t.choose(ctx)) })
	}
	for _, steps := range [][]func() error{builds, choices} {
		if err := proc.Spread(plan.Cores, steps); err != nil {
			return nil, err
		}
	}
	results := &DiffResults{slow: plan.Slow}
	for _, t := range timers {
		results.lines, runs = append(results.lines, t.results...), append(runs, t.runs(ctx)...)
	}
	if err := proc.Spread(plan.Cores, runs); err != nil {
		return nil, err
	}
	return results, os.WriteFile(filepath.Join(plan.Out, "table.txt"), []byte(results.Table()), 0o644)
}

// lineTimer is the work on one subject.
type lineTimer struct {
	*DiffPlan
	subject *prepared
	say     func(string)
	target  string
	mutex   sync.Mutex
	results []*lineResult
}

func (t *lineTimer) build(ctx context.Context) error {
	shipped, _, err := t.builds(ctx, t.subject, t.Fizz)
	t.target = shipped.target
	return err
}

func (t *lineTimer) choose(ctx context.Context) error {
	run, err := t.fuzz(ctx, "choice", t.FirstSeed, nil)
	if err != nil {
		return err
	}
	for _, line := range chooseLines(run.ledger, t.subject.source, t.Slow.Seconds(), t.Lines) {
		t.results = append(t.results, &lineResult{subject: t.subject.Name, line: line})
	}
	t.say(fmt.Sprintf("chose %d lines in %s", len(t.results), t.subject.Name))
	return nil
}

// runs has, for each seed, one undirected run that times all the lines, and a directed run for each.
func (t *lineTimer) runs(ctx context.Context) (steps []func() error) {
	for seed := t.FirstSeed + 1; seed <= t.FirstSeed+t.Seeds && len(t.results) > 0; seed++ {
		steps = append(steps, func() error { return about(t.subject.Name, t.timeUndirected(ctx, seed)) })
		for number, r := range t.results {
			steps = append(steps, func() error { return about(r.line.String(), t.timeDirected(ctx, seed, number)) })
		}
	}
	return steps
}

func (t *lineTimer) timeUndirected(ctx context.Context, seed int) error {
	run, err := t.fuzz(ctx, "undirected", seed, nil)
	if err != nil {
		return err
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, r := range t.results {
		r.undirected = append(r.undirected, run.arrivalAt(r.line))
	}
	return nil
}

func (t *lineTimer) timeDirected(ctx context.Context, seed, number int) error {
	r := t.results[number]
	run, err := t.fuzz(ctx, fmt.Sprint("line", number+1), seed, &r.line)
	if err != nil {
		return err
	}
	at := run.arrivalAt(r.line)
	if d := run.summary.Diff; d == nil || d.Lines != 1 || !at.missed && d.Reached == 0 {
		return fmt.Errorf("the summary has %+v, which the ledger contradicts", d)
	}
	t.say(fmt.Sprintf("%-10s %-28s seed %d %8s", r.subject, r.line, seed, at))
	t.mutex.Lock()
	defer t.mutex.Unlock()
	r.directed = append(r.directed, at)
	return nil
}

// finishedRun is what a run of fizz has left.
type finishedRun struct {
	summary output.Summary
	ledger  *output.Ledger
}

// fuzz runs fizz for the plan's time. Given a line, it steers there, and stops once that is reached.
func (t *lineTimer) fuzz(ctx context.Context, name string, seed int, line *lateLine) (run finishedRun, err error) {
	job := tool.Job{Dir: filepath.Join(t.Out, "runs", t.subject.Name, fmt.Sprint(name, "-", seed))}
	if err := job.Prepare(); err != nil {
		return run, err
	}
	args := []string{t.Fizz.Command, "fuzz", "-o", "out", "--jobs", "1", "--time", t.Time.String(), "--seed", fmt.Sprint(seed)}
	args = append(append(args, strings.Fields(t.Fizz.Flags)...), "--corpus", t.subject.seeds)
	if t.subject.dictionary != "" {
		args = append(args, "--dict", t.subject.dictionary)
	}
	if line != nil {
		args = append(args, "--diff", "line.diff")
		if err := os.WriteFile(filepath.Join(job.Dir, "line.diff"), []byte(line.diff()), 0o644); err != nil {
			return run, err
		}
	}
	args = append(args, t.target)
	if t.subject.Program {
		args = append(args, "--", "@@")
	}
	out := filepath.Join(job.Dir, "out")
	if err := runUntilReached(ctx, job.Dir, out, args); err != nil {
		return run, err
	}
	run.summary, err = readSummary(out)
	if err == nil {
		run.ledger, err = output.ReadLedger(out)
	}
	if err != nil || run.ledger == nil || !run.summary.Finished() {
		return run, errors.Join(fmt.Errorf("fizz left no results; see %s", filepath.Join(job.Dir, "log")), err)
	}
	return run, nil
}

func runUntilReached(ctx context.Context, dir, out string, args []string) error {
	log, err := proc.OpenLog(dir)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := proc.Command(ctx, dir, args...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for polls := time.Tick(pollInterval); ; {
		select {
		case <-ended: // its status only says whether it has findings
			return ctx.Err()
		case <-polls:
			summary, _ := readSummary(out) // at first there is none
			if summary.Diff != nil && summary.Diff.Reached > 0 {
				polls = nil
				_ = cmd.Process.Signal(syscall.SIGINT) // it may have ended
			}
		}
	}
}

func readSummary(out string) (summary output.Summary, err error) {
	text, err := os.ReadFile(filepath.Join(out, output.SummaryFile))
	if err == nil {
		err = json.Unmarshal(text, &summary)
	}
	return summary, err
}

// arrivalAt takes the time from the ledger, and the executions by that time from the timeline.
func (run finishedRun) arrivalAt(line lateLine) arrival {
	o := run.ledger.Sites[line.outcome/2].Outcomes[line.outcome&1]
	if !o.Covered {
		return arrival{run.summary.Seconds, float64(run.summary.Executions), true}
	}
	at := arrival{seconds: float64(o.Seconds)}
	var before output.Point
	for _, point := range run.summary.Timeline {
		part := min((at.seconds-before.Seconds)/(point.Seconds-before.Seconds), 1)
		if part > 0 {
			at.executions += part * float64(point.Executions-before.Executions)
		}
		before = point
	}
	return at
}
