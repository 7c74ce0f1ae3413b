package triage

import (
	"errors"
	"slices"
	"syscall"

	"fizz/server/results/output"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// A crash that needs luck, such as a race, gets this many tries to show again. They repeat one that
// comes in every fourth run nine times in ten.
const maxRetries = 8

// explain looks for why a bug did not show again: chance, earlier inputs, or one of fizz's shortcuts.
// In the first two cases it records the finding.
func (c *confirmer) explain(r *trace.Result, suspects []Bug, limits trace.Limits) (explained bool, err error) {
	if !isProgramsFault(r) {
		c.keeper.unconfirmed.Add(1)
		return true, nil
	}
	judged, confirmed, err := c.retry(r, suspects, limits)
	if err != nil || judged {
		return confirmed, err
	}
	if c.target.Source == trace.Harness {
		found, err := c.findSequence(r, suspects)
		if err != nil || found {
			return found, err
		}
	}
	switch {
	case r.AfterCut:
		c.target.DistrustCuts() // if the bug is the program's, it will come again without them
		explained = true
	case r.SkippedWait:
		c.target.DistrustSkips() // likewise
		explained = true
	case c.target.Deterministic(): // nothing else differs between two of its runs
		explained = true
	case c.target.Source != trace.Harness:
		explained, err = c.needsShortcuts(r, limits)
	}
	if explained {
		c.keeper.unconfirmed.Add(1)
	}
	return explained, err
}

// isProgramsFault leaves out the endings that depend on the machine, and on others' signals.
func isProgramsFault(r *trace.Result) bool {
	faults := []syscall.Signal{syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGILL, syscall.SIGTRAP, syscall.SIGABRT}
	if r.Ending == trace.Crash {
		return !r.Lost && slices.Contains(faults, syscall.Signal(r.Signal))
	}
	return r.Ending != trace.OutOfMemory
}

// retry reports whether a fork without shortcuts shows the bug in a few tries, and whether a new
// process then does.
func (c *confirmer) retry(r *trace.Result, suspects []Bug, limits trace.Limits) (judged, confirmed bool, err error) {
	run, err := c.tryUntilShown(c.forks, Sequence{r.Input}, suspects, limits)
	if err != nil || run == nil {
		return false, false, err
	}
	confirmed, err = c.confirmWithRetries(Sequence{r.Input}, suspects, limits)
	return true, confirmed, err
}

func (c *confirmer) confirmWithRetries(inputs Sequence, suspects []Bug, limits trace.Limits) (confirmed bool, err error) {
	run, err := c.tryUntilShown(c.spawns, inputs, suspects, limits)
	if err != nil || run == nil {
		return false, err
	}
	run.Stderr = c.spawns.Stderr()
	return true, c.keeper.recordAll(confirmation, run)
}

// tryUntilShown returns nil if no try shows a suspect.
func (c *confirmer) tryUntilShown(on *Examiner, inputs Sequence, suspects []Bug, limits trace.Limits) (*Run, error) {
	for range maxRetries {
		run, err := on.glance(inputs, limits)
		if err != nil || c.showsAny(run, suspects) {
			return run, err
		}
	}
	return nil, nil
}

// showsAny also takes a new bug of another signature: damaged memory ends a run now here, now there.
func (c *confirmer) showsAny(run *Run, suspects []Bug) bool {
	isShown := func(b Bug) bool { return run.shows(&b) != nil }
	isNew := func(b Bug) bool {
		_, recorded := c.keeper.recorded(&b)
		return b.IsBug() && !recorded
	}
	return slices.ContainsFunc(suspects, isShown) || slices.ContainsFunc(run.Bugs, isNew)
}

// needsShortcuts reports whether a fresh process that takes the search's shortcuts always ends so.
func (c *confirmer) needsShortcuts(r *trace.Result, limits trace.Limits) (needs bool, err error) {
	forks, err := executor.New(c.keeper.background, c.target, executor.Fork)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, forks.Close()) }()
	for range maxAttempts {
		again, err := repeat(forks, Sequence{r.Input}, limits)
		if err != nil || Suspect(c.target, &again) != Suspect(c.target, r) {
			return false, err
		}
	}
	return true, nil
}

// recordUnrepeated saves what the search saw, with the little that it has of standard error.
func (k *Keeper) recordUnrepeated(r *trace.Result, bugs []Bug) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	run := &Run{Result: *r, Stderr: r.Report}
	run.Input, run.Earlier = slices.Clone(r.Input), nil
	for _, b := range bugs {
		b.Unrepeated = true
		if !isProgramsFault(r) || b.Kind == output.KindHang {
			continue
		}
		if err := k.recordLocked(&b, run); err != nil {
			return err
		}
	}
	k.stopped = k.stopping
	return nil
}
