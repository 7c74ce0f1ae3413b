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
func (k *Keeper) explain(r *trace.Result, suspects []Bug, limits trace.Limits) (explained bool, err error) {
	if !isProgramsFault(r) {
		k.unconfirmed++
		return true, nil
	}
	judged, confirmed, err := k.retry(r, suspects, limits)
	if err != nil || judged {
		return confirmed, err
	}
	if k.target.Source == trace.Harness {
		found, err := k.findSequence(r, suspects)
		if err != nil || found {
			return found, err
		}
	}
	switch {
	case r.AfterCut:
		k.target.DistrustCuts() // if the bug is the program's, it will come again without them
		explained = true
	case k.target.Deterministic(): // nothing else differs between two of its runs
		explained = true
	case k.target.Source != trace.Harness:
		explained, err = k.needsShortcuts(r, limits)
	}
	if explained {
		k.unconfirmed++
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
func (k *Keeper) retry(r *trace.Result, suspects []Bug, limits trace.Limits) (judged, confirmed bool, err error) {
	run, err := k.tryUntilShown(k.forks, Sequence{r.Input}, suspects, limits)
	if err != nil || run == nil {
		return false, false, err
	}
	confirmed, err = k.confirmWithRetries(Sequence{r.Input}, suspects, limits)
	return true, confirmed, err
}

func (k *Keeper) confirmWithRetries(inputs Sequence, suspects []Bug, limits trace.Limits) (confirmed bool, err error) {
	run, err := k.tryUntilShown(k.examiner, inputs, suspects, limits)
	if err != nil || run == nil {
		return false, err
	}
	run.Stderr = k.examiner.Stderr()
	return true, k.recordAll("confirmation", run)
}

// tryUntilShown returns nil if no try shows a suspect.
func (k *Keeper) tryUntilShown(on *Examiner, inputs Sequence, suspects []Bug, limits trace.Limits) (*Run, error) {
	for range maxRetries {
		run, err := on.glance(inputs, limits)
		if err != nil || k.showsAny(run, suspects) {
			return run, err
		}
	}
	return nil, nil
}

// showsAny also takes a new bug of another signature: damaged memory ends a run now here, now there.
func (k *Keeper) showsAny(run *Run, suspects []Bug) bool {
	return slices.ContainsFunc(suspects, func(b Bug) bool { return run.shows(&b) != nil }) ||
		slices.ContainsFunc(run.Bugs, func(b Bug) bool { return b.IsBug() && k.find(&b) == nil })
}

// needsShortcuts reports whether a fresh process that takes the search's shortcuts always ends so.
func (k *Keeper) needsShortcuts(r *trace.Result, limits trace.Limits) (needs bool, err error) {
	forks, err := executor.New(k.background, k.target, executor.Fork)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, forks.Close()) }()
	for range maxAttempts {
		again, err := repeat(forks, Sequence{r.Input}, limits)
		if err != nil || Suspect(k.target, &again) != Suspect(k.target, r) {
			return false, err
		}
	}
	return true, nil
}

// recordUnrepeated saves what the search saw, with the little that it has of standard error.
func (k *Keeper) recordUnrepeated(r *trace.Result, bugs []Bug) error {
	run := &Run{Result: *r, Stderr: r.Report}
	run.Input, run.Earlier = slices.Clone(r.Input), nil
	for _, b := range bugs {
		b.Unrepeated = true
		if !isProgramsFault(r) || b.Kind == output.KindHang {
			continue
		}
		if err := k.record(&b, run); err != nil {
			return err
		}
	}
	k.stopped = k.stopping
	return nil
}
