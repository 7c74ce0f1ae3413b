package triage

import (
	"cmp"
	"fmt"
	"slices"

	"fizz/server/results/output"
	"fizz/server/results/suite"
	"fizz/server/target/trace"
)

// finding is a bug that has a folder. Its name is the folder's, so it outlasts a rebuild.
type finding struct {
	Bug
	// writes counts its changes, and revision those of them that were not shrinking.
	writes, revision int
}

// confirm runs a sequence in a new process, and records whatever that shows.
func (c *confirmer) confirm(analysis string, inputs Sequence, limits trace.Limits) (*Run, error) {
	run, err := c.spawns.glance(inputs, limits)
	if err != nil {
		return nil, err
	}
	if c.keeper.hasNews(run) {
		run.Stderr = c.spawns.Stderr()
	}
	return run, c.keeper.recordAll(analysis, run)
}

// hasNews reports whether a run shows a bug that is to be recorded.
func (k *Keeper) hasNews(run *Run) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.ContainsFunc(run.Bugs, func(b Bug) bool { return k.isNewsLocked(&b, run) })
}

// recordAll takes the findings and the coverage of a run in a new process.
func (k *Keeper) recordAll(analysis string, run *Run) error {
	if len(run.Failed) > 0 {
		return k.recordFailing(run)
	}
	certain, guessErr := k.guesser.certain(&run.Result) // an error must not cost the findings
	k.mu.Lock()
	defer k.mu.Unlock()
	for i := range run.Bugs {
		if err := k.recordLocked(&run.Bugs[i], run); err != nil {
			return err
		}
	}
	k.stopped = k.stopping // only now, since one run may have several leaks
	k.errorReached = k.errorReached || run.ErrorReached
	// The suite must reach whatever error the summary claims.
	return cmp.Or(k.addTestLocked(analysis, certain), guessErr)
}

// recorded returns a copy of the finding that is this bug, if there is one.
func (k *Keeper) recorded(b *Bug) (found Bug, ok bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	f := k.findLocked(b)
	if f == nil {
		return found, false
	}
	return f.Bug, true
}

func (k *Keeper) findLocked(b *Bug) *finding {
	return k.firstFindingLocked(func(f *finding) bool { return !f.Stale && f.Same(b) })
}

func (k *Keeper) firstFindingLocked(matches func(*finding) bool) *finding {
	i := slices.IndexFunc(k.findings, matches)
	if i < 0 {
		return nil
	}
	return k.findings[i]
}

// isNewsLocked reports whether a bug is to be recorded. One that has been is worth another reproducer if
// that repeats it, needs no failed allocation or no earlier input, or has a sanitizer's account in place of a signal's.
func (k *Keeper) isNewsLocked(b *Bug, run *Run) bool {
	f := k.findLocked(b)
	switch {
	case k.stopped:
		return false
	case f == nil:
		return true
	case b.Unrepeated:
		return false
	case !f.Unrepeated && f.needsFailure() != b.needsFailure():
		return f.needsFailure()
	default:
		return f.Unrepeated || len(f.Earlier) > 0 && len(run.Earlier) == 0 ||
			f.Kind == output.KindSignal && b.Kind == output.KindSanitizer
	}
}

// recordLocked writes a new bug as it is, so that nothing is lost, and then has it shrunk.
func (k *Keeper) recordLocked(b *Bug, run *Run) error {
	if !k.isNewsLocked(b, run) {
		return nil
	}
	f := k.findLocked(b)
	if f == nil { // another input may show that a finding which seemed gone was not fixed
		f = k.firstFindingLocked(func(f *finding) bool { return f.Stale && Known{f.Finding}.Has(&b.Finding) })
	}
	isNew := f == nil
	if isNew {
		f = new(finding)
		f.Name, f.Seconds = k.freeNameLocked(b.Name), k.elapsed().Seconds()
	}
	f.revision++
	if err := k.writeLocked(f, b, run); err != nil {
		return err
	}
	if isNew {
		k.findings = append(k.findings, f)
	}
	k.announceLocked(&run.Result)
	// A shorter input could be one that the harness's own mutator never makes.
	if f.IsBug() && !f.Unrepeated && !k.target.OwnMutatorOnly() && k.OnFinding == nil {
		k.shrinker.add(f, run)
	}
	if k.OnFinding != nil && isNew {
		k.OnFinding(b, run)
	}
	if k.OnFailure != nil && f.Fails() {
		k.OnFailure()
		k.stopping = true
	}
	return nil
}

// freeNameLocked numbers a name that another bug has, in a file of the same name or in an earlier build.
func (k *Keeper) freeNameLocked(name string) string {
	free := name
	for n := 2; slices.ContainsFunc(k.findings, func(f *finding) bool { return f.Name == free }) || k.output.NameIsTaken(free); n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	return free
}

// writeLocked makes a run the reproducer of f, which stays as it was if that fails.
func (k *Keeper) writeLocked(f *finding, b *Bug, run *Run) error {
	next := *b
	next.Name, next.Seconds = f.Name, f.Seconds
	// The name that a bug would have had is another's, if that was found first.
	nameTaken := slices.ContainsFunc(k.findings, func(other *finding) bool { return other != f && other.Name == b.Name })
	next.Known = k.Known.Has(&next.Finding) || !nameTaken && k.Known.Has(&b.Finding)
	next.FailOn = k.FailOn.Has(next.Kind)
	next.Replay = k.Replay(&next.Finding)
	var xml []byte
	if k.output.HasSuite() {
		xml = suite.Test(run.Input, run.Values, run.ErrorReached && !b.needsFailure())
	}
	save := k.output.AddFinding
	if f.Input != "" {
		save = k.output.ReplaceFinding
	}
	if err := save(&next.Finding, run.Input, xml, run.Stderr, run.Earlier...); err != nil {
		return err
	}
	f.Bug = next
	f.writes++
	return nil
}
