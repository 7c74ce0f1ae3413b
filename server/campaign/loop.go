package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"fizz/server/results/output"
	"fizz/server/search/engine"
	"fizz/server/target/executor"
)

const (
	reportInterval = time.Second
	// A worker that arrives waits this long, at most, for its first job.
	staffingInterval = 20 * time.Millisecond
)

// loop is the one loop that owns the campaign. It starts the preparation and then the jobs, hires
// jobs for the workers that arrive, writes the summary, and decides when all must stop. The others
// run on goroutines of their own, and reach the loop through its channels.
type loop struct {
	campaign *campaign
	// campaignCtx ends with the campaign's time, and ctx ends the work that the loop has started.
	campaignCtx, ctx context.Context
	cancel           context.CancelFunc

	// A channel is nil while the loop expects nothing from it.
	prepared chan error
	staffing <-chan time.Time
	crew     *crew
	// joined is when the network was opened.
	joined time.Time
	// ends are why the preparation or the jobs ended. After the first, no more jobs start.
	ends []error
}

// runLoop returns why the search stopped.
func (c *campaign) runLoop(ctx context.Context, earlier *output.Earlier) (reason string, err error) {
	l := &loop{campaign: c, campaignCtx: ctx, prepared: make(chan error), crew: newCrew(c.Jobs)}
	l.ctx, l.cancel = context.WithCancel(ctx)
	defer func() { l.cancel() }()
	defer func() { err = errors.Join(err, c.closeImports()) }()
	defer c.closeNetwork()

	preparing, prepared := l.ctx, l.prepared
	go func() { prepared <- c.prepare(preparing, earlier) }()
	l.run()

	lost := c.exchange.lost()
	if lost > 0 && l.crew.started > 0 {
		c.Log.Warn(fmt.Sprintf("%d imported inputs were never run, because they did not fit in memory; raise --max-memory", lost))
	}
	reason, err = reasonFor(l.ends)
	if err != nil || c.network.member == nil {
		return reason, err
	}
	return reason, c.merge(ctx)
}

// run returns when the preparation and all jobs have ended.
func (l *loop) run() {
	reports := time.Tick(reportInterval)
	for l.prepared != nil || l.crew.isWorking() || len(l.ends) == 0 {
		select {
		case err := <-l.prepared:
			l.prepared = nil
			l.endIf(err)
			if len(l.ends) == 0 {
				l.endIf(l.startSearch())
			}
		case e := <-l.crew.ended:
			l.endIf(l.crew.dismiss(e))
		case <-l.staffing:
			l.endIf(l.staff())
		case <-reports:
			l.campaign.takeArrivals()
			err := l.campaign.report()
			if err != nil {
				reports = nil
				l.endIf(err)
			}
		}
	}
}

// endIf notes a cause of the campaign's end, unless that is nil, and stops what it makes pointless.
func (l *loop) endIf(cause error) {
	if cause == nil {
		return
	}
	// A confirmation is cancelled whatever ended the campaign, so the campaign's own cause counts.
	if errors.Is(cause, context.Canceled) {
		cause = cmp.Or(l.campaignCtx.Err(), cause)
	}
	l.ends = append(l.ends, cause)
	// A job that only ran out of work, executions or time to start a run leaves the others theirs.
	if !errors.Is(cause, errDepleted) && !errors.Is(cause, engine.ErrSpent) && !errors.Is(cause, executor.ErrTooLate) {
		l.staffing = nil
		l.cancel()
	}
}

// startSearch opens the network, if there is one, and starts the local jobs.
func (l *loop) startSearch() error {
	c := l.campaign
	if c.Network.Enabled() {
		if err := l.joinNetwork(); err != nil {
			return err
		}
	}
	for range c.Jobs {
		process, err := executor.New(l.ctx, c.target, c.kind)
		if err != nil {
			return err
		}
		process.LastStart = c.lastStartFromNow()
		l.crew.start(l.ctx, c.newJob(l.crew), process)
	}
	return nil
}

func (l *loop) joinNetwork() error {
	c := l.campaign
	// The network outlives the jobs, since the members merge their results after the search.
	if err := c.openNetwork(l.campaignCtx); err != nil {
		return err
	}
	l.staffing, l.joined = time.Tick(staffingInterval), time.Now()
	deadline, limited := l.ctx.Deadline()
	if limited {
		cancelAll := l.cancel
		ctx, cancel := context.WithDeadline(l.ctx, deadline.Add(-c.mergingTime()))
		l.ctx, l.cancel = ctx, func() { cancel(); cancelAll() }
	}
	return nil
}

// staff hears what has happened on the network, and gives each slot of the workers a job.
func (l *loop) staff() error {
	c := l.campaign
	if err := cmp.Or(l.ctx.Err(), c.networkFailure(), c.goalReached()); err != nil {
		return err
	}
	_, slots := c.network.workers.Count()
	for len(l.ends) == 0 && l.crew.hasVacancy(slots) {
		process, err := c.network.workers.New(l.ctx, c.kind)
		if err != nil {
			return err
		}
		process.Impatient = c.Jobs > 0
		l.crew.hire(l.ctx, c.newJob(l.crew), process)
	}
	l.crew.retireSurplus(slots)
	if l.crew.started == 0 && time.Since(l.joined) > time.Second {
		c.network.conn.WarnOnce("waiting for a worker; start one with: fizz worker --connect " + c.network.conn.Address() + " TARGET")
	}
	return nil
}

// goalReached notices an error that another member reached.
func (c *campaign) goalReached() error {
	errorReached, _ := c.keeper.Progress()
	if errorReached && c.Goal == Error {
		return errErrorReached
	}
	return nil
}
