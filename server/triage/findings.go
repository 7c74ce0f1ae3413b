package triage

import (
	"fmt"
	"slices"

	"fizz/server/output"
	"fizz/server/suite"
	"fizz/server/trace"
)

const (
	// A result that a fresh process does not repeat gets this many chances, with different inputs.
	maxAttempts = 3
	// After this many runs with one symptom showed nothing new, only new coverage earns another look.
	maxRepeats = 16
)

// finding is a bug that has a folder. Its name is the folder's, so it outlasts a rebuild.
type finding struct {
	Bug
	revision int // counts the changes that were not shrinking
}

// lead is what is known of the runs with one symptom.
type lead struct {
	// settled says that they all show one bug, which is recorded.
	settled           bool
	failures, repeats int
	// examined has the outcomes of those that a new process ran.
	examined map[uint32]bool
}

// considerFindings examines a run if it may show a new bug. With fresh, it has a new outcome.
func (k *Keeper) considerFindings(r *trace.Result, fresh bool) error {
	for _, s := range symptomsOf(k.program, r) {
		if k.leads[s] == nil {
			k.leads[s] = &lead{examined: map[uint32]bool{}}
		}
		if l := k.leads[s]; k.deservesLook(l, s, r, fresh) {
			if err := k.follow(l, s, r); err != nil {
				return err
			}
		}
	}
	return nil
}

// deservesLook keeps a hundred paths to one bug from costing a hundred processes, and yet finds
// the second caller of a function that aborts: its run has an outcome that the first's lacks.
func (k *Keeper) deservesLook(l *lead, s symptom, r *trace.Result, fresh bool) bool {
	costly := s.kind == output.KindHang || s.kind == output.KindMemory
	if l.settled || k.stopped || (l.failures >= maxAttempts || l.repeats >= maxRepeats) && (costly || !fresh) {
		return false
	}
	deserves := l.repeats == 0 && (len(l.examined) == 0 || l.failures > 0)
	for _, hit := range r.Hits {
		if outcome := k.program.OutcomeOf(hit.Slot); !l.examined[outcome] {
			l.examined[outcome], deserves = true, true
		}
	}
	return deserves
}

func (k *Keeper) follow(l *lead, s symptom, r *trace.Result) error {
	limits := k.limitsFor(r)
	if s.kind == output.KindHang {
		limits = k.hangLimits()
	}
	before := len(k.findings)
	run, err := k.confirm(r.Input, limits)
	if err != nil {
		return err
	}
	switch i := slices.Index(symptomsOf(k.program, &run.Result), s); {
	case len(run.Bugs) == 0:
		l.failures++
		k.unconfirmed++
	case i >= 0 && run.Bugs[i].fixed:
		l.settled = true
	case i < 0:
		l.failures++
	case len(k.findings) == before:
		l.repeats++
	}
	return nil
}

func (k *Keeper) hangLimits() trace.Limits {
	limits := k.Limits
	limits.Steps, limits.Time = 0, k.HangTime
	return limits
}

// checkForHang tells an endless run from a long one, which the step limit ends alike.
func (k *Keeper) checkForHang(input []byte) error {
	if k.hangChecks == maxAttempts || k.find(&Bug{key: output.KindHang}) != nil {
		return nil // each check may take the whole time limit
	}
	k.hangChecks++
	_, err := k.confirm(input, k.hangLimits())
	return err
}

// confirm runs the input in a new process, and records whatever that shows.
func (k *Keeper) confirm(input []byte, limits trace.Limits) (*Run, error) {
	run, err := k.examiner.glance(input, limits)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(run.Bugs, func(b Bug) bool { return k.isNews(&b) }) {
		run.Stderr = k.examiner.Stderr()
	}
	return run, k.recordAll("confirmation", run)
}

func (k *Keeper) recordAll(analysis string, run *Run) error {
	for i := range run.Bugs {
		if err := k.record(&run.Bugs[i], run); err != nil {
			return err
		}
	}
	k.errorReached = k.errorReached || run.ErrorReached
	// The suite must reach whatever error the summary claims.
	return k.addTest(analysis, &run.Result)
}

func (k *Keeper) find(b *Bug) *finding {
	if i := slices.IndexFunc(k.findings, func(f *finding) bool { return f.Same(b) }); i >= 0 {
		return k.findings[i]
	}
	return nil
}

// isNews reports whether a bug is to be recorded. Of one that has been, only a sanitizer's account
// of a bad access is worth more than the signal's.
func (k *Keeper) isNews(b *Bug) bool {
	f := k.find(b)
	return !k.stopped && (f == nil || f.Kind == output.KindSignal && b.Kind == output.KindSanitizer)
}

// record writes a new bug as it is, so that nothing is lost, and then has it shrunk.
func (k *Keeper) record(b *Bug, run *Run) error {
	if !k.isNews(b) {
		return nil
	}
	f := k.find(b)
	if i := slices.IndexFunc(k.findings, func(f *finding) bool { return f.Stale && Known{f.Finding}.Has(&b.Finding) }); f == nil && i >= 0 {
		f = k.findings[i] // another input shows that it was not fixed
	}
	isNew := f == nil
	if isNew {
		f = new(finding)
		f.Name, f.Seconds = k.freeName(b.Name), k.elapsed().Seconds()
	}
	f.revision++
	if err := k.write(f, b, run); err != nil {
		return err
	}
	if isNew {
		k.findings = append(k.findings, f)
	}
	k.announce(run.Input)
	if f.IsBug() {
		k.shrinker.add(f, run)
		if k.OnFailure != nil && f.Fails() {
			k.stopped = true
			k.OnFailure()
		}
	}
	return nil
}

// freeName numbers a name that another bug has, in a file of the same name or in an earlier build.
func (k *Keeper) freeName(name string) string {
	free := name
	for n := 2; slices.ContainsFunc(k.findings, func(f *finding) bool { return f.Name == free }); n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	return free
}

// write makes a run the reproducer of f, which stays as it was if that fails.
func (k *Keeper) write(f *finding, b *Bug, run *Run) error {
	next := *b
	next.Name, next.Seconds = f.Name, f.Seconds
	next.Known = k.Known.Has(&b.Finding) || k.Known.Has(&next.Finding)
	next.Replay = k.Replay(&next.Finding)
	var xml []byte
	if k.output.HasSuite() {
		xml = suite.Test(run.Input, run.Values, run.ErrorReached)
	}
	save := k.output.AddFinding
	if f.Input != "" {
		save = k.output.ReplaceFinding
	}
	if err := save(&next.Finding, run.Input, xml, run.Stderr); err != nil {
		return err
	}
	f.Bug = next
	return nil
}
