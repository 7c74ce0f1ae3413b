package triage

import (
	"slices"

	"fizz/server/results/output"
	"fizz/server/target/trace"
)

// Resumed is the analysis of inputs that an earlier campaign kept.
const Resumed = "resume"

// Inherit lists the findings of earlier campaigns. It comes before anything else is kept.
func (k *Keeper) Inherit(earlier []output.Finding) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, e := range earlier {
		f := &finding{Bug: Bug{Finding: e}}
		f.FailOn = k.FailOn.Has(f.Kind)
		f.Known = k.Known.Has(&e)
		_, otherwise := k.foundOtherwise(&e)
		if !otherwise {
			f.Replay = k.Replay(&e)
		}
		k.findings = append(k.findings, f)
	}
}

// Recheck runs the inherited findings, since the target may have been rebuilt. One that no longer
// shows stays, marked as stale.
func (k *Keeper) Recheck() error {
	k.mu.Lock()
	inherited := slices.Clone(k.findings)
	k.mu.Unlock()
	var runs []*Run
	for _, f := range inherited {
		run, err := k.recheck(f)
		if err != nil {
			return err
		}
		if run != nil {
			runs = append(runs, run)
		}
	}
	// Only now is it clear which of the bugs that they show are new.
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, run := range runs {
		if err := k.recordAll(Resumed, run); err != nil {
			return err
		}
	}
	return nil
}

func (k *Keeper) recheck(f *finding) (*Run, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	inputs, err := k.output.ReadReproducer(&f.Finding)
	if err != nil {
		f.Stale = true
		return nil, nil //nolint:nilerr // the user took it away
	}
	if f.Kind == output.KindExit && !k.target.WantsExits() {
		return nil, k.output.Describe(&f.Finding)
	}
	limits := k.Limits
	limits.Steps = 0
	run, b, err := k.examineAgain(k.examiner, &f.Finding, inputs, limits)
	if err != nil {
		return nil, err
	}
	if b != nil {
		whole := *run
		whole.Input = inputs[len(inputs)-1] // what this build does not read, another may
		return run, k.write(f, b, &whole)
	}
	shows, err := k.showsAsFound(&f.Finding, inputs, limits)
	if err != nil {
		return nil, err
	}
	f.Stale = !shows && !f.Unrepeated // one that never showed again says nothing by not showing now
	return run, k.output.Describe(&f.Finding)
}

// examineAgain returns a run of an earlier finding's inputs, and its bug if that still shows. A bug
// that needs luck gets several tries before it is called gone.
func (k *Keeper) examineAgain(on *Examiner, f *output.Finding, inputs Sequence, limits trace.Limits) (run *Run, b *Bug, err error) {
	tries := maxRetries
	if f.Stale || !f.IsBug() || k.target.Deterministic() || k.target.StartTime() > slowStart {
		tries = 1
	}
	for range tries {
		if run, err = on.Examine(inputs, limits); err != nil {
			return nil, nil, err
		}
		// Of several leaks, one that has the finding's signature comes before one that is only like it.
		i := slices.IndexFunc(run.Bugs, func(b Bug) bool { return Known{*f}.Has(&b.Finding) })
		if i < 0 {
			i = slices.IndexFunc(run.Bugs, func(b Bug) bool { return succeeds(&b.Finding, f) })
		}
		if i >= 0 {
			return run, &run.Bugs[i], nil
		}
	}
	return run, nil, nil
}
