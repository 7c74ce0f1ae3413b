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
	k.inherited = slices.Clone(k.findings)
}

// Recheck runs the inherited findings, since the target may have been rebuilt. One that no longer
// shows stays, marked as stale.
func (k *Keeper) Recheck() error {
	var runs []*Run
	for _, f := range k.inherited {
		err := k.confirmers.use(func(c *confirmer) error {
			run, err := c.recheck(f)
			if run != nil {
				runs = append(runs, run)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	// Only now is it clear which of the bugs that they show are new.
	for _, run := range runs {
		if err := k.recordAll(Resumed, run); err != nil {
			return err
		}
	}
	return nil
}

func (c *confirmer) recheck(f *finding) (*Run, error) {
	k := c.keeper
	earlier, inputs, found := k.reproducerOf(f)
	if !found {
		return nil, nil
	}
	if earlier.Kind == output.KindExit && !c.target.WantsExits() {
		return nil, k.markStale(f, earlier.Stale)
	}
	limits := k.fullLimits()
	run, b, err := k.examineAgain(c.spawns, &earlier, inputs, limits)
	if err != nil {
		return nil, err
	}
	if b != nil {
		whole := *run
		whole.Input = inputs[len(inputs)-1] // what this build does not read, another may
		return run, k.rewrite(f, b, &whole)
	}
	shows, err := k.showsAsFound(&earlier, inputs, limits)
	if err != nil {
		return nil, err
	}
	// One that never showed again says nothing by not showing now.
	return run, k.markStale(f, !shows && !earlier.Unrepeated)
}

// reproducerOf returns a copy of a finding and its inputs. If the user took those away, it is stale.
func (k *Keeper) reproducerOf(f *finding) (copied output.Finding, inputs Sequence, found bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if f.writes > 0 {
		return copied, nil, false // this campaign has already found it again
	}
	inputs, err := k.output.ReadReproducer(&f.Finding)
	f.Stale = f.Stale || err != nil
	return f.Finding, inputs, err == nil
}

// markStale and rewrite leave a finding alone that this campaign has found again meanwhile.
func (k *Keeper) markStale(f *finding, stale bool) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if f.writes > 0 {
		return nil
	}
	f.Stale = stale
	return k.output.Describe(&f.Finding)
}

func (k *Keeper) rewrite(f *finding, b *Bug, run *Run) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if f.writes > 0 {
		return nil
	}
	return k.writeLocked(f, b, run)
}

// examineAgain returns a run of an earlier finding's inputs, and its bug if that still shows. A bug
// that needs luck gets several tries before it is called gone.
func (k *Keeper) examineAgain(on *Examiner, f *output.Finding, inputs Sequence, limits trace.Limits) (run *Run, b *Bug, err error) {
	tries := maxRetries
	if f.Stale || !f.IsBug() || k.target.Deterministic() || k.target.StartTime() > slowStart {
		tries = 1
	}
	if limits.Failures, err = on.FindFailures(f, inputs, limits); err != nil {
		return nil, nil, err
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
