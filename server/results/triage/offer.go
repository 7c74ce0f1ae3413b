package triage

import (
	"slices"

	"fizz/server/results/output"
	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

// Offer considers a run that was novel to one search, and reports whether other searches should have it.
func (k *Keeper) Offer(analysis string, r *trace.Result, gain *coverage.Gain) (kept bool, err error) {
	ordinaryEnd := Suspect(k.target, r) == "" && len(r.Warnings) == 0 && !r.HeapDamaged && r.Limit != trace.StepLimit
	if ordinaryEnd && !gain.Covers() && k.trials.any.Load() {
		return false, nil
	}
	a := k.admit(r)
	if ordinaryEnd && !a.kept && !r.LeaksUnchecked {
		return false, nil // another job was first, so this one need not wait for a confirmer
	}
	return a.kept, k.confirmers.use(func(c *confirmer) error { return c.keep(analysis, r, a) })
}

// Adopt judges inputs from outside, and keeps whatever they add: as corpus, tests and findings. One
// that is longer than the limit runs whole for its findings, and is then cut.
func (k *Keeper) Adopt(analysis string, inputs [][]byte) error {
	for _, input := range inputs {
		if len(input) > k.Limits.Bytes {
			if err := k.AdoptSequence(analysis, Sequence{input}); err != nil {
				return err
			}
			input = input[:k.Limits.Bytes]
		}
		if err := k.confirmers.use(func(c *confirmer) error { return c.adopt(analysis, input) }); err != nil {
			return err
		}
	}
	return nil
}

// AdoptSequence runs inputs from outside in one process, and keeps the findings that they show.
func (k *Keeper) AdoptSequence(analysis string, inputs [][]byte) error {
	if len(inputs) == 0 || len(inputs) > 1 && k.target.Source != trace.Harness {
		return nil
	}
	return k.confirmers.use(func(c *confirmer) error { return c.adoptSequence(analysis, inputs) })
}

// admission is what a run adds to all the runs before it.
type admission struct {
	// fresh says that it has a new outcome. Then newSlots has the slots that it was the first to pass.
	fresh    bool
	newSlots []uint32
	// joins says that its input belongs in the corpus, and kept that it does or covers something new.
	joins, kept bool
	// retry says that it may give a goal its first test that ends cleanly.
	retry bool
}

// admit adds a run to what the keeper has seen.
func (k *Keeper) admit(r *trace.Result) (a admission) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.noteTrialLocked(r)
	if endingKind(k.target, r) != "" && r.Ending != trace.Timeout && !r.AfterCut && !k.target.Deterministic() {
		k.crashers[output.InputName(r.Input)] = true // even if it does not crash again
	}
	if r.Rejected {
		return a
	}
	gain := k.seen.Add(r)
	a.fresh = gain.Has(coverage.Outcomes)
	if a.fresh {
		a.newSlots = slices.Clone(gain.Of(coverage.Slots))
	}
	a.joins = k.isHarmlessLocked(r) && k.corpus.Add(r).Covers()
	a.kept = gain.Covers() || a.joins
	a.retry = a.kept && !a.joins && !a.fresh && k.deservesRetryLocked(r)
	if a.kept && r.Ending == trace.Normal && !r.Exited && k.target.Source == trace.Harness {
		k.novel.add(r.Input)
	}
	return a
}

// isHarmlessLocked reports whether a run's input could be handed to any other fuzzer as part of a corpus.
func (k *Keeper) isHarmlessLocked(r *trace.Result) bool {
	endsHarness := k.target.Source == trace.Harness && r.Exited
	return Suspect(k.target, r) == "" && r.Limit != trace.StepLimit && !r.Lost && !endsHarness &&
		(len(k.crashers) == 0 || !k.crashers[output.InputName(r.Input)])
}

// keep has a search's run judged, now or in the backlog, as far as it deserves that.
func (c *confirmer) keep(analysis string, r *trace.Result, a admission) error {
	k := c.keeper
	cut := r.Limit == trace.StepLimit
	switch {
	case r.Rejected:
	case a.joins || a.retry || r.HeapDamaged || a.fresh && r.Ending != trace.Timeout:
		if err := c.judge(analysis, r, a); err != nil {
			return err
		}
	case cut && a.kept:
		k.backlog.add(analysis, r, ordinary)
	case cut && (!c.target.TestComp || k.FailOn.Has(output.KindHang)):
		k.backlog.add(analysis, r, sampled)
	}
	return c.considerFindings(r, a.fresh, false)
}

func (c *confirmer) adopt(analysis string, input []byte) error {
	r, err := repeat(c.forks, Sequence{input}, c.keeper.Limits)
	if err != nil {
		return err
	}
	a := c.keeper.admit(&r)
	if !r.Rejected {
		if err := c.takeJudged(analysis, &r, a.joins); err != nil {
			return err
		}
	}
	return c.considerFindings(&r, a.fresh, true)
}

func (c *confirmer) adoptSequence(analysis string, inputs Sequence) error {
	limits := c.keeper.fullLimits()
	run, err := c.forks.glance(inputs, limits)
	if err != nil || !c.keeper.hasNews(run) {
		return err
	}
	confirmed, err := c.confirm(analysis, inputs, limits)
	if err != nil || len(confirmed.Bugs) > 0 {
		return err
	}
	return c.keeper.recordUnrepeated(&run.Result, run.Bugs)
}

// judge repeats a search's run in a fork, without the search's shortcuts.
func (c *confirmer) judge(analysis string, r *trace.Result, a admission) error {
	again, err := repeat(c.forks, Sequence{r.Input}, c.keeper.limitsFor(r))
	if err != nil {
		return err
	}
	c.keeper.noteTrial(&again)
	if err := c.takeJudged(analysis, &again, a.joins); err != nil {
		return err
	}
	if a.fresh {
		if err := c.keeper.countIfUnconfirmed(r, a.newSlots); err != nil {
			return err
		}
		if err := c.sampleStability(&again); err != nil {
			return err
		}
	}
	// The repeat may have gone further than the search ever will, or met what a shortcut hid.
	return c.considerFindings(&again, a.fresh, true)
}

// takeJudged takes the coverage of a run in a fork. If it joins, its input is meant for the corpus.
func (c *confirmer) takeJudged(analysis string, r *trace.Result, joins bool) error {
	if !endsCleanly(r) && len(r.Values) > 0 && !c.target.Source.Untyped() {
		// Without its last value the run exits there, with its coverage up to that point.
		short, err := repeat(c.forks, Sequence{r.Input[:r.Values[len(r.Values)-1].Offset]}, c.keeper.limitsFor(r))
		if err != nil {
			return err
		}
		if _, err := c.keeper.addJudged(analysis, &short, false); err != nil {
			return err
		}
	}
	fresh, err := c.keeper.addJudged(analysis, r, joins)
	if r.Limit == trace.StepLimit {
		c.keeper.backlog.add(analysis, r, urgencyOf(analysis, fresh))
	}
	return err
}
