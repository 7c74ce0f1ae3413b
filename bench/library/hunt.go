package library

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"fizz/bench/report"
	"fizz/bench/score"
	"fizz/bench/tool"
)

// crashPoll is how often a hunt looks for new crashes. It is short beside the start of any tool.
const crashPoll = 50 * time.Millisecond

// hunt watches one run of a tool on a subject with planted bugs.
type hunt struct {
	*prepared
	tool  tool.Tool
	job   tool.Job
	board board
	start time.Time
	// examined has the crashes that were replayed. They are known by their bytes, since a file may be
	// seen half written, or be replaced by a smaller one.
	examined map[string]bool
	reported map[Bug]time.Time
}

// runTool also notes in run when the tool reached each planted bug, and when it reported it.
func (p *prepared) runTool(ctx context.Context, t tool.Tool, target string, job tool.Job, run *report.Run) (tool.Outcome, error) {
	if len(p.Bugs) == 0 {
		return t.Run(ctx, target, job)
	}
	h := hunt{
		prepared: p, tool: t, job: job, board: board(filepath.Join(job.Dir, "board")),
		examined: map[string]bool{}, reported: map[Bug]time.Time{},
	}
	if err := h.board.create(false); err != nil {
		return tool.Outcome{}, err
	}
	job.Bytes.Wrapper = []string{"env", h.board.setting()}
	h.start = time.Now()
	ended, watched := make(chan struct{}), make(chan error)
	go func() { watched <- h.watch(ctx, ended) }()
	o, err := t.Run(ctx, target, job)
	close(ended)
	return o, errors.Join(err, <-watched, h.describe(run))
}

// watch looks once more when the tool has ended.
func (h *hunt) watch(ctx context.Context, ended <-chan struct{}) error {
	for {
		select {
		case <-ended:
			return h.examineCrashes(ctx)
		case <-time.After(crashPoll):
		}
		if err := h.examineCrashes(ctx); err != nil {
			return err
		}
	}
}

// examineCrashes mends each bug that a saved input triggers, as the tool's user would. So a shallow
// bug ends a run only until it is reported.
func (h *hunt) examineCrashes(ctx context.Context) error {
	folder, now := os.DirFS(h.job.Dir), time.Now()
	names, _ := fs.Glob(folder, h.tool.Crashes()) // the pattern is valid
	for _, name := range names {
		input, err := fs.ReadFile(folder, name)
		if err != nil || h.examined[string(input)] {
			continue // the tool may have renamed it
		}
		h.examined[string(input)] = true
		bugs, err := h.triggeredBy(ctx, score.Test{Data: input})
		for _, bug := range bugs {
			if h.reported[bug].IsZero() {
				h.reported[bug] = now
				err = errors.Join(err, h.board.mend(bug.Number))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *hunt) describe(run *report.Run) error {
	rows, err := h.board.read()
	run.Bugs = map[string]report.BugTimes{}
	for _, bug := range h.Bugs {
		var times report.BugTimes
		row := rows[bug.Number]
		if row.Reached != 0 {
			times.Reached = time.Unix(0, row.Reached).Sub(h.start).Seconds()
		}
		if at, ok := h.reported[bug]; ok {
			times.Triggered = at.Sub(h.start).Seconds()
		} else if row.Triggered != 0 {
			run.Warnings = append(run.Warnings, fmt.Sprintf("triggered %s after %.1fs, but saved no input that does",
				bug.Name, time.Unix(0, row.Triggered).Sub(h.start).Seconds()))
		}
		run.Bugs[bug.Name] = times
	}
	return err
}
