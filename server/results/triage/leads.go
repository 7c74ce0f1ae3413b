package triage

import (
	"context"
	"errors"
	"slices"

	"fizz/server/results/output"
	"fizz/server/target/trace"
)

// A result that a fresh process does not repeat gets this many chances, with different inputs.
const maxAttempts = 3

// From this many steps on, a judge may need more than the time limit for what the search did within it.
const longRunSteps = 1_000_000

// lead is what is known of the runs that seem to show one bug.
type lead struct {
	// settled says that a new process has shown that very bug.
	settled  bool
	attempts int
	// failingAttempts counts apart those in which allocations failed.
	failingAttempts int
}

// considerFindings examines a run if it may show a new bug. With fresh, it has a new outcome: then
// it may be another bug, even if the search's stack is the same. A judged run took no shortcut.
func (c *confirmer) considerFindings(r *trace.Result, fresh, judged bool) error {
	k := c.keeper
	k.warnOfUncheckedLeaks(r)
	if k.hasStopped() {
		return nil
	}
	if r.Ending == trace.Timeout {
		k.backlog.add(confirmation, r, urgencyOf("", fresh))
	}
	suspects := k.worthFollowing(c.forks.classify(r), r, fresh)
	if len(suspects) == 0 {
		return nil
	}
	err := c.follow(r, suspects)
	// The time is up, and nothing has shown that the program is innocent.
	mayBeShortcut := !judged && (r.AfterCut || c.target.Deterministic())
	if errors.Is(err, context.Canceled) && !mayBeShortcut {
		err = errors.Join(k.recordUnrepeated(r, suspects), err)
	}
	k.noteAttempt(suspects, r)
	return err
}

func (k *Keeper) hasStopped() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.stopped
}

// worthFollowing returns those of a run's bugs that deserve a new process.
func (k *Keeper) worthFollowing(bugs []Bug, r *trace.Result, fresh bool) []Bug {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.DeleteFunc(bugs, func(b Bug) bool { return !k.deservesLookLocked(&b, r, fresh) })
}

func (k *Keeper) noteAttempt(suspects []Bug, r *trace.Result) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for i := range suspects {
		l, f := k.leadLocked(&suspects[i], r), k.findLocked(&suspects[i])
		l.attempts++
		if suspects[i].Kind == output.KindMemory {
			k.checkingMemory = false
		}
		l.settled = f != nil && !f.Unrepeated && !f.needsFailure()
	}
}

// A crash after a cut must not use up the chances of the same one without.
func (k *Keeper) leadLocked(b *Bug, r *trace.Result) *lead {
	key := b.ID + " " + b.Name
	if r.AfterCut {
		key += " after a cut"
	}
	if k.leads[key] == nil {
		k.leads[key] = new(lead)
	}
	return k.leads[key]
}

// deservesLookLocked keeps a hundred paths to one bug from costing a hundred processes.
func (k *Keeper) deservesLookLocked(b *Bug, r *trace.Result, fresh bool) bool {
	l, f := k.leadLocked(b, r), k.findLocked(b)
	settled := l.settled || f != nil && !f.Unrepeated && len(f.Earlier) == 0 && !f.needsFailure() && f.Kind == b.Kind
	switch {
	case b.Kind == output.KindHang:
		return false // the backlog has it
	case b.Kind == output.KindMemory && !k.FailOn.Has(output.KindMemory):
		// Filling the memory is slow, so the first overrun has to do.
		recorded := slices.ContainsFunc(k.findings, func(f *finding) bool { return f.Kind == b.Kind && !f.Stale })
		if recorded || k.checkingMemory || k.memoryChecks == maxAttempts {
			return false
		}
		k.memoryChecks++
		k.checkingMemory = true
		return true
	case b.Kind == output.KindError || b.Kind == output.KindMemory:
		return !settled && (fresh || l.attempts < maxAttempts)
	default:
		return fresh || !settled && l.attempts < maxAttempts
	}
}

// follow has a new process confirm what a run seems to show. If that shows nothing, it finds out why.
func (c *confirmer) follow(r *trace.Result, suspects []Bug) error {
	k := c.keeper
	limits := k.limitsFor(r)
	if suspects[0].IsBug() && r.Steps >= longRunSteps {
		limits = longer(limits)
	}
	run, err := c.confirm(confirmation, Sequence{r.Input}, limits)
	if err != nil {
		return err
	}
	if run.Limit == trace.StepLimit {
		k.backlog.add(confirmation, &run.Result, newOutcome)
	}
	// Only leaks and warnings come several to a run. Any other bug of the new process ended it before
	// this one could.
	if slices.ContainsFunc(run.Bugs, func(b Bug) bool { return b.Detail != detailLeak && !b.Recovered }) {
		return nil
	}
	suspects = slices.DeleteFunc(slices.Clone(suspects), func(b Bug) bool {
		f, recorded := k.recorded(&b)
		return recorded && !f.Unrepeated && !f.needsFailure() || isUnplacedLeak(b) && len(run.Bugs) > 0
	})
	if len(suspects) == 0 {
		return nil
	}
	explained, err := c.explain(r, suspects, limits)
	if err != nil || explained {
		return err
	}
	return k.recordUnrepeated(r, suspects)
}
