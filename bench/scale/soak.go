package scale

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"fizz/bench/task"
	"fizz/bench/tool"
)

// Soak compares fizz's peak memory in one long run with its cap, and its last minute's rate with
// its first. In a run of under three minutes, a third of the run stands for a minute.
func (l Lab) Soak(ctx context.Context, t task.Task, memoryCap uint64) error {
	o, err := l.fuzz(ctx, l.fizz(1), t, 1)
	if err != nil {
		return err
	}
	fmt.Printf("  peak memory: %s in fizz, %s with its targets\n", humanize.IBytes(o.Memory.Own), humanize.IBytes(o.Memory.Total))
	atMost("peak memory of fizz / cap", float64(o.Memory.Own)/float64(memoryCap), 1)
	timeline := o.Summary.Timeline
	if len(timeline) < 2 {
		return errors.New("the run was too short to compare its end with its start")
	}
	end := timeline[len(timeline)-1].Seconds
	window := min(60, end/3)
	first := executionsAt(timeline, window) / window
	last := (executionsAt(timeline, end) - executionsAt(timeline, end-window)) / window
	fmt.Printf("  executions a second: %.0f in the first %.0fs, %.0f in the last\n", first, window, last)
	atLeast("last rate / first rate", last/first, 0.8)
	return nil
}

// executionsAt interpolates between the timeline's points.
func executionsAt(timeline []tool.Moment, seconds float64) float64 {
	var before tool.Moment
	for _, after := range timeline {
		if after.Seconds > seconds {
			share := (seconds - before.Seconds) / (after.Seconds - before.Seconds)
			return float64(before.Executions) + share*float64(after.Executions-before.Executions)
		}
		before = after
	}
	return float64(before.Executions)
}
