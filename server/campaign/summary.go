package campaign

import (
	"fmt"
	"path/filepath"
	"sync/atomic"
	"time"

	"fizz/server/results/output"
)

// A long campaign keeps its timeline below this by dropping every other point.
const maxPoints = 4096

// report keeps summary.json, the ledger and the user up to date.
func (c *campaign) report() error {
	summary := c.summarise(output.Running)
	if err := c.Output.WriteSummary(summary); err != nil {
		return err
	}
	if c.restored.Load() { // until then, the earlier ledger knows more
		if err := c.writeLedger(false); err != nil {
			return err
		}
	}
	if c.Progress != nil {
		c.Progress(summary)
	}
	return nil
}

// preparation tells the user how far the work before the search has come.
type preparation struct{ text atomic.Pointer[string] }

func (p *preparation) set(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	p.text.Store(&text)
}

func (p *preparation) end() { p.text.Store(nil) }

// summarise describes the campaign as it is now, and adds that moment to the timeline.
func (c *campaign) summarise(reason string) *output.Summary {
	s := &output.Summary{
		StopReason: reason, Executor: string(c.kind), Strategy: string(c.Strategy), Jobs: c.Jobs,
		Analyses: map[string]output.Analysis{}, Divergences: c.divergences.Load(),
		Seconds: time.Since(c.start).Seconds(),
		Target:  c.target.Path(), Args: c.Args, Cwd: c.Cwd, InputName: c.InputName, Input: c.target.SourceAlone().String(),
	}
	spent := c.tally.Executions()
	s.Working = c.working(spent)
	for name, executions := range spent {
		s.Analyses[name] = output.Analysis{Executions: executions}
		s.Executions += executions
	}
	c.keeper.Describe(s)
	c.describeChanges(s)
	c.describeNetwork(s)
	c.history.addTo(s, c.restored.Load())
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
	text := c.preparation.text.Load()
	if text != nil {
		return *text
	}
	var most uint64
	for name, executions := range spent {
		recent := executions - c.spentBefore[name]
		if recent > most {
			what, most = name, recent
		}
	}
	c.spentBefore = spent
	number, focused := c.tally.TakeFocus()
	if focused && int(number) < len(c.target.Program.Sites) {
		site := &c.target.Program.Sites[number]
		place := fmt.Sprintf("%s:%d", filepath.Base(site.File), site.Line)
		if what == "" || what == "mutation" {
			return "mutation; solver at " + place
		}
		return what + " at " + place
	}
	return what
}
