package campaign

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"fizz/server/campaign/cputime"
	"fizz/server/results/output"
	"fizz/server/search/engine"
	"fizz/server/target/executor"
)

var (
	errDepleted     = errors.New("the search has nothing left to try")
	errCovered      = errors.New("every branch is covered")
	errErrorReached = errors.New("reach_error was reached")
	errFinding      = errors.New("there is a new finding")
)

type stopReason struct {
	cause error
	name  string
}

// stopReasons are the ordinary ends of a job. Of several, the first listed is the campaign's.
var stopReasons = []stopReason{
	{errErrorReached, output.StopError},
	{errFinding, output.StopFinding},
	{errCovered, output.StopCovered},
	{context.DeadlineExceeded, output.StopTime},
	{executor.ErrTooLate, output.StopTime},
	{context.Canceled, output.StopInterrupted},
	{engine.ErrSpent, output.StopExecutions},
	{errDepleted, output.StopDepleted},
}

func reasonFor(ends []error) (string, error) {
	best := len(stopReasons)
	for _, end := range ends {
		i := slices.IndexFunc(stopReasons, func(r stopReason) bool { return errors.Is(end, r.cause) })
		if i < 0 {
			return "", end
		}
		best = min(best, i)
	}
	return stopReasons[best].name, nil
}

// work returns why the search stopped.
func (c *campaign) work(ctx context.Context, earlier *output.Earlier) (reason string, err error) {
	// With the summary the folder has its format.
	if err := cmp.Or(c.startSuite(), c.Output.WriteSummary(c.summarise(output.Running))); err != nil {
		return "", err
	}
	reason, err = c.runLoop(ctx, earlier)
	if ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)) {
		reason, err = reasonFor([]error{ctx.Err()})
	}
	if errors.Is(context.Cause(ctx), errFinding) && reason != output.StopError {
		reason = output.StopFinding
	}
	if errors.Is(context.Cause(ctx), cputime.ErrSpent) && reason == output.StopInterrupted {
		reason = output.StopTime
	}
	return reason, err
}

// outlast returns a context that ends some time after ctx does.
func outlast(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, func() { time.AfterFunc(by, cancel) })
	return later, func() {
		detach()
		cancel()
	}
}

// timeLeft is 0 if ctx has no deadline.
func timeLeft(ctx context.Context) time.Duration {
	deadline, ok := ctx.Deadline()
	if !ok {
		return 0
	}
	return max(time.Until(deadline), time.Millisecond)
}
