package campaign

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"fizz/server/engine"
)

// search runs the jobs, reports on them meanwhile, and returns why they stopped.
func (c *campaign) search(ctx context.Context) (reason string, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.exchange.bound(c.MaxMemory / 8)
	ends := make([]error, c.Jobs)
	var jobs sync.WaitGroup
	for number := range c.Jobs {
		jobs.Go(func() {
			end := c.runJob(ctx, number)
			// A job that only ran out of work or executions leaves the others theirs.
			if ends[number] = end; !errors.Is(end, errDepleted) && !errors.Is(end, engine.ErrSpent) {
				cancel()
			}
		})
	}
	done := make(chan struct{})
	go func() {
		jobs.Wait()
		close(done)
	}()
	if err = c.report(done); err != nil {
		cancel()
		<-done
		return "", err
	}
	if lost := c.exchange.lost(); lost > 0 {
		c.Log.Warn(fmt.Sprintf("%d imported inputs were never run, because they did not fit in memory; raise --max-memory", lost))
	}
	return reasonFor(ends)
}
