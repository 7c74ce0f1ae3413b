package triage

import (
	"maps"
	"slices"

	"fizz/server/results/output"
	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

// A run that may hang after a failed allocation takes the whole time limit to judge, and the search
// waits for that. So only this many are judged, unless hangs fail the job.
const maxFailingHangs = 4

// failingRuns is what is known of the runs in which allocations failed. They add nothing to the
// corpus, the tests or the coverage, which must hold for the plain inputs.
type failingRuns struct {
	places map[uint32]bool
	// outcomes has those that they were the first to have.
	outcomes map[uint32]bool
	// cutAt has the sites at which one was cut short, and then got a full run.
	cutAt map[uint64]bool
}

func (b *Bug) needsFailure() bool { return len(b.FailedAllocations) > 0 }

// NoteFailure counts a place at which a search makes an allocation fail.
func (k *Keeper) NoteFailure(place uint32) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.failing.places[place] = true
}

// OfferFailing is Offer for a run of a process in which allocations fail. An earlier failure may have
// damaged what a harness keeps, so only what a new process shows is a finding.
func (k *Keeper) OfferFailing(r *trace.Result, gain *coverage.Gain) error {
	k.noteFailing(r, gain)
	mayShowBug := Suspect(k.target, r) != "" || len(r.Warnings) > 0 || r.HeapDamaged || r.Limit == trace.StepLimit
	if !mayShowBug && !gain.Covers() || k.hasStopped() {
		return nil
	}
	return k.confirmers.use(func(c *confirmer) error { return c.judgeFailing(r, gain.Has(coverage.Outcomes)) })
}

func (k *Keeper) noteFailing(r *trace.Result, gain *coverage.Gain) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, outcome := range gain.Of(coverage.Outcomes) {
		if len(r.Failed) > 0 {
			k.failing.outcomes[outcome] = true
		}
	}
}

// FailingOutcomes returns the outcomes that a run with a failed allocation had first, in no order.
func (k *Keeper) FailingOutcomes() []uint32 {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Collect(maps.Keys(k.failing.outcomes))
}

func (k *Keeper) describeFailingLocked() *output.Allocations {
	a := &output.Allocations{Places: len(k.failing.places)}
	for outcome := range k.failing.outcomes {
		if !k.covered[outcome] && k.program.Sites[outcome/2].Branches {
			a.Branches++
		}
	}
	return a
}

// judgeFailing repeats a run in a fork. With fresh, it has a new outcome.
func (c *confirmer) judgeFailing(r *trace.Result, fresh bool) error {
	k, inputs := c.keeper, Sequence{r.Input}
	limits := k.limitsFor(r)
	run := &Run{Result: *r}
	if r.Ending != trace.Timeout {
		var err error
		if run, err = c.forks.glance(inputs, limits); err != nil {
			return err
		}
	}
	if run.Limit == trace.StepLimit || run.Ending == trace.Timeout {
		if !k.deservesFullRun(&run.Result) {
			return nil
		}
		limits.Steps = 0
		return c.confirmFailing(inputs, limits)
	}
	if !k.hasFailingLead(run, fresh) {
		return nil
	}
	return c.confirmFailing(inputs, limits)
}

// deservesFullRun counts the run if it does. A program may rightly wait for memory that never comes.
func (k *Keeper) deservesFullRun(r *trace.Result) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	cutAt := k.failing.cutAt
	lasts := slices.ContainsFunc(r.Failed, func(f trace.Failed) bool { return f.Lasting })
	if len(r.Failed) == 0 || lasts || cutAt[r.Address] || len(cutAt) >= maxFailingHangs && !k.FailOn.Has(output.KindHang) {
		return false
	}
	cutAt[r.Address] = true
	return true
}

// hasFailingLead reports whether a fork shows a bug that is worth a new process, and counts the attempt.
func (k *Keeper) hasFailingLead(run *Run, fresh bool) (has bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for i := range run.Bugs {
		b := &run.Bugs[i]
		l := k.leadLocked(b, &run.Result)
		if b.IsBug() && k.isNewsLocked(b, run) && (fresh || l.failingAttempts < maxAttempts) {
			l.failingAttempts++
			has = true
		}
	}
	return has
}

// confirmFailing records each new bug that a new process shows, with the fewest failures that it needs.
func (c *confirmer) confirmFailing(inputs Sequence, limits trace.Limits) error {
	run, err := c.spawns.glance(inputs, limits)
	if err != nil {
		return err
	}
	var fewest []*Run
	for _, b := range run.Bugs {
		// To give up is a right answer to a lack of memory.
		isFault := b.IsBug() || b.Kind == output.KindHang
		only := *run
		only.Bugs = []Bug{b}
		if !isFault || !c.keeper.hasNews(&only) {
			continue
		}
		simplest, err := c.dropFailures(&only, limits)
		if err != nil {
			return err
		}
		fewest = append(fewest, simplest)
	}
	if len(fewest) == 1 {
		return c.keeper.recordAll(confirmation, fewest[0]) // if it needs no failure, it may be a test too
	}
	return c.keeper.recordFailing(fewest...)
}

// recordFailing takes the findings of runs in new processes, but not their coverage.
func (k *Keeper) recordFailing(runs ...*Run) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, run := range runs {
		for i := range run.Bugs {
			if err := k.recordLocked(&run.Bugs[i], run); err != nil {
				return err
			}
		}
	}
	k.stopped = k.stopping
	return nil
}

// dropFailures returns a run that shows the same one bug, and has no failure that it could do without.
func (c *confirmer) dropFailures(run *Run, limits trace.Limits) (*Run, error) {
	for _, failures := range simpler(run.Failures()) {
		limits.Failures = failures
		again, err := c.spawns.glance(run.Sequence(), limits)
		if err != nil {
			return nil, err
		}
		b := again.shows(&run.Bugs[0])
		if b != nil {
			again.Bugs = []Bug{*b}
			return c.dropFailures(again, limits)
		}
	}
	if len(c.target.Sanitizers.Set) == 0 {
		return run, nil
	}
	// A glance has left the sanitizer's report without names.
	limits.Failures = run.Failures()
	named, err := c.spawns.Examine(run.Sequence(), limits)
	if err == nil && named.shows(&run.Bugs[0]) != nil {
		run.Stderr = named.Stderr
	}
	return run, err
}

// simpler lists the choices that ask for less, beginning with none.
func simpler(failures trace.Failures) (choices []trace.Failures) {
	count := failures.Len()
	if count > 1 {
		choices = append(choices, trace.Failures{})
	}
	for i := range count {
		choices = append(choices, failures.Without(i))
	}
	if count > 0 && failures[count-1].Lasting {
		failures[count-1].Lasting = false
		choices = append(choices, failures)
	}
	return choices
}
