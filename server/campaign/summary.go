package campaign

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"fizz/server/results/output"
)

const (
	reportInterval = time.Second
	// A long campaign keeps its timeline below this by dropping every other point.
	maxPoints = 4096
)

// reporting does some work, and meanwhile keeps summary.json and the user up to date.
func (c *campaign) reporting(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer c.preparing.Store(nil)
	done := make(chan error)
	go func() { done <- work(ctx) }()
	for ticks := time.Tick(reportInterval); ; {
		select {
		case err := <-done:
			return err
		case <-ticks:
		}
		if err := c.report(); err != nil {
			cancel()
			<-done
			return err
		}
	}
}

func (c *campaign) report() error {
	summary := c.summarise(output.Running)
	if err := c.Output.WriteSummary(summary); err != nil {
		return err
	}
	if c.history.restored { // until then, the earlier ledger knows more
		if err := c.writeLedger(false); err != nil {
			return err
		}
	}
	if c.Progress != nil {
		c.Progress(summary)
	}
	return nil
}

// prepare tells the user how far the work before the search has come.
func (c *campaign) prepare(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	c.preparing.Store(&text)
}

// summarise describes the campaign as it is now, and adds that moment to the timeline.
func (c *campaign) summarise(reason string) *output.Summary {
	s := &output.Summary{
		StopReason: reason, Executor: string(c.kind), Strategy: string(c.Strategy), Jobs: c.Jobs,
		Analyses: map[string]output.Analysis{}, Divergences: c.divergences.Load(),
		Seconds: time.Since(c.start).Seconds(),
		Target:  c.target.Path(), Args: c.Args, Cwd: c.Cwd, Input: c.target.Source.String(),
	}
	spent := c.tally.Executions()
	s.Working = c.working(spent)
	for name, executions := range spent {
		s.Analyses[name] = output.Analysis{Executions: executions}
		s.Executions += executions
	}
	c.keeper.Describe(s)
	c.describeNetwork(s)
	c.history.addTo(s)
	if len(c.timeline) >= maxPoints {
		for i := range maxPoints / 2 {
			c.timeline[i] = c.timeline[2*i]
		}
		c.timeline = c.timeline[:maxPoints/2]
	}
	c.timeline = append(c.timeline, output.Point{
		Seconds: s.Seconds, Executions: s.Executions, BranchesCovered: s.Coverage.BranchesCovered,
	})
	s.Timeline = c.timeline
	return s
}

// working names the analysis that ran most since the last call, and the condition last focused on.
func (c *campaign) working(spent map[string]uint64) (what string) {
	if text := c.preparing.Load(); text != nil {
		return *text
	}
	var most uint64
	for name, executions := range spent {
		if recent := executions - c.spentBefore[name]; recent > most {
			what, most = name, recent
		}
	}
	c.spentBefore = spent
	if number, focused := c.tally.TakeFocus(); focused && int(number) < len(c.target.Program.Sites) {
		site := &c.target.Program.Sites[number]
		place := fmt.Sprintf("%s:%d", filepath.Base(site.File), site.Line)
		if what == "" || what == "mutation" {
			return "mutation; solver at " + place
		}
		return what + " at " + place
	}
	return what
}
