package campaign

import (
	"slices"
	"strings"
	"time"

	"fizz/server/results/output"
	"fizz/server/search/auto/aim"
	"fizz/server/target/change"
)

// changesRest is how much longer the campaign waits than telling the changed lines took, so that it costs 2%.
const changesRest = 50

// changes is the campaign's work on Options.Diff. It is zero without one.
type changes struct {
	*change.Change
	// aim is nil if the diff changes no code of the target.
	aim *aim.Map
	// told is the last account of the lines, or nil. next is when the next one may be made.
	told *output.Diff
	next time.Time
}

// findChanges places the diff in the target.
func (c *campaign) findChanges() {
	if c.Diff == nil {
		return
	}
	found := c.Diff.In(c.target.Program, c.Imports.Dictionary)
	c.changes.Change = found
	if len(found.Goals) > 0 {
		c.changes.aim = aim.New(c.target.Program, found.Course, found.Goals)
		c.changes.aim.Words, c.changes.aim.WordsAt = found.Words, found.Names.At
	}
}

func (c *campaign) warnOfChanges() {
	if c.Diff == nil {
		return
	}
	for _, name := range c.changes.Edited {
		c.Log.Warn(name + " has changed since the target was built, so its lines in the diff are left out; build the target again")
	}
	if len(c.changes.Unmatched) > 0 {
		c.Log.Warn("the diff does not match " + strings.Join(c.changes.Unmatched, ", ") + ": it adds lines that the target " +
			"was built without, and those are left out; build the diff's new version, and give one diff from the old version to that")
	}
	switch {
	case c.changes.aim == nil:
		c.Log.Warn(c.Diff.Name + " changes no code of the target, so the search is not steered")
	case c.Strategy == Paper:
		c.Log.Warn("--strategy paper is not steered by --diff; the summary still tells which changed lines it reached")
	}
}

// describeChanges adds the changed lines to a summary that has its findings. Until the earlier inputs
// have run again, it is not known which are reached.
func (c *campaign) describeChanges(s *output.Summary) {
	if c.Diff == nil || !c.restored.Load() {
		return
	}
	if s.StopReason != output.Running || time.Now().After(c.changes.next) {
		c.updateChanges(s.All())
	}
	s.Diff = c.changes.told
}

func (c *campaign) updateChanges(findings []output.Finding) {
	began := time.Now()
	state := c.ledgerState()
	for _, outcome := range c.keeper.FailingOutcomes() {
		state.Covered[outcome] = true
	}
	told := c.ledger.Changes(c.changes.Change, state, c.keeper.SpareOutcomes(), findings)
	told.File, told.Lines = c.Diff.Name, len(c.changes.Lines)
	told.Absent, told.Unmatched = c.changes.Absent, slices.Concat(c.changes.Edited, c.changes.Unmatched)
	c.changes.told, c.changes.next = &told, time.Now().Add(changesRest*time.Since(began))
}
