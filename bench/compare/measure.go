package compare

import (
	"context"
	"fmt"
	"math"
	"path/filepath"

	"fizz/bench/report"
	"fizz/bench/score"
	"fizz/bench/tool"
)

// measure builds, fuzzes and scores, and fills in run as far as it gets.
func (c *comparison) measure(ctx context.Context, r round, t tool.Tool, scorer score.Scorer, run *report.Run) error {
	job := tool.Job{Dir: filepath.Join(r.dir, fmt.Sprint(t.Name(), "-", r.seed)), Time: c.Time, Seed: r.seed}
	if err := job.Prepare(); err != nil {
		return err
	}
	target, err := r.targets[t.Kind()]()
	if err != nil {
		return fmt.Errorf("build: %w", err)
	}
	outcome, err := t.Run(ctx, target, job)
	if err != nil {
		return err
	}
	run.Executions, run.Seconds, run.Rate = outcome.Executions, outcome.Seconds, outcome.Rate()
	run.Memory, run.Warnings = outcome.Memory, outcome.Warnings
	s, err := scorer.Score(ctx, outcome.Tests)
	if err != nil {
		return err
	}
	run.Covered, run.Tests, run.ErrorReached = len(s.Found), s.Tests, s.ErrorReached
	if outcome.Summary == nil {
		run.ErrorSeconds, run.Curve = s.ErrorSeconds, curveOf(s.Found)
	} else {
		addSummary(run, outcome.Summary)
	}
	return nil
}

// curveOf turns ascending times of discovery into a curve with at most a point for each 10 ms.
func curveOf(found []float64) []report.Point {
	var curve []report.Point
	for i, seconds := range found {
		seconds = math.Ceil(100*seconds) / 100
		last := len(curve) - 1
		if last >= 0 && curve[last].Seconds == seconds {
			curve = curve[:last]
		}
		curve = append(curve, report.Point{Seconds: seconds, Covered: i + 1})
	}
	return curve
}

// addSummary takes the times from fizz's own account, since it rewrites its suite at the end.
// The timeline is scaled to end at the replayed coverage.
func addSummary(run *report.Run, s *tool.Summary) {
	run.Executor, run.StopReason = s.Executor, s.StopReason
	if run.ErrorReached {
		run.ErrorSeconds = s.ErrorSeconds()
	} else if s.ErrorReached {
		run.Warnings = append(run.Warnings, "claims an error that the replay does not reach")
	}
	for _, m := range s.Timeline {
		covered := run.Covered * m.BranchesCovered / max(1, m.BranchesCovered, s.Coverage.BranchesCovered)
		run.Curve = append(run.Curve, report.Point{Seconds: m.Seconds, Covered: covered})
	}
	run.Curve = append(run.Curve, report.Point{Seconds: s.Seconds, Covered: run.Covered})
}
