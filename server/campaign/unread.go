package campaign

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"fizz/server/results/triage"
	"fizz/server/target/trace"
)

const probeTime = time.Second

// probeInput refuses a target that never looks at its input. If there is still a result to record,
// a finding or a task's one test, it only reports that the target ignores its input.
func (c *campaign) probeInput(ctx context.Context) (ignoresInput bool, err error) {
	if c.target.Source != trace.Stdin && c.target.Source != trace.File {
		return false, nil
	}
	examiner, err := triage.NewExaminer(ctx, c.target)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, examiner.Close()) }()
	limits := c.raisedLimits()
	limits.Time = min(limits.Time, probeTime)
	var first *triage.Run
	// A program may look at the size before it reads.
	for _, size := range []int{1, 2, 4, 8, 16, 32, 64, 256, 1024, limits.Bytes, 0} {
		run, err := examiner.Examine(triage.Sequence{bytes.Repeat([]byte{'a'}, size)}, limits)
		if err == nil {
			err = c.keeper.Record(run)
		}
		if err != nil || size > 0 && !run.Unread || run.Ending == trace.Timeout || run.Ending == trace.Violation {
			return false, err // it read, or may have been about to
		}
		first = cmp.Or(first, run)
		if !slices.Equal(run.Hits, first.Hits) {
			c.Log.Warn("the target does not seem to read its input; " + c.unreadRemedy())
			return false, nil
		}
	}
	message := "the target reads no input, so there is nothing to search; " + c.unreadRemedy()
	if c.FailAllocations && first.Status == 0 {
		c.Log.Warn("the target does not read its input, so only its allocations are searched; " + c.unreadRemedy())
		return false, nil
	}
	if len(first.Bugs) > 0 || c.isTask() {
		c.Log.Warn(message)
		return true, nil
	}
	if len(first.Stderr) > 0 || first.Status != 0 {
		message += c.folderRemedy() + quoteStderr(first.Stderr)
	}
	return false, errors.New(message)
}

func (c *campaign) unreadRemedy() string {
	if c.target.Source == trace.File {
		return "it never reads the file that @@ stands for: leave out @@ if it reads standard input, or check its arguments"
	}
	return "it never reads standard input: if it takes a file, put @@ where the file's name goes, " +
		"as in: fizz fuzz TARGET -- @@"
}
