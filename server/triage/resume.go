package triage

import (
	"slices"

	"fizz/server/output"
)

// Resumed is the analysis of inputs that an earlier campaign kept.
const Resumed = "resume"

// Inherit lists the findings of earlier campaigns. It comes before anything else is kept.
func (k *Keeper) Inherit(earlier []output.Finding) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, e := range earlier {
		f := &finding{Bug: Bug{Finding: e, key: "earlier " + e.Input}}
		f.Known, f.Replay = k.Known.Has(&e), k.Replay(&e)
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
	input, err := k.output.ReadReproducer(&f.Finding)
	if err != nil {
		f.Stale = true
		return nil, nil //nolint:nilerr // the user took it away
	}
	limits := k.Limits
	if limits.Steps = 0; f.Kind == output.KindHang {
		limits = k.hangLimits()
	}
	limits.Bytes = max(limits.Bytes, len(input))
	run, err := k.examiner.Examine(input, limits)
	if err != nil {
		return nil, err
	}
	for i := range run.Bugs {
		if b := &run.Bugs[i]; succeeds(&b.Finding, &f.Finding) {
			whole := *run
			if len(run.Input) < len(input) { // what this build does not read, another may
				whole.Input = input
			}
			return run, k.write(f, b, &whole)
		}
	}
	f.Stale = true
	return run, k.output.Describe(&f.Finding)
}

// succeeds reports whether a finding is an earlier one, shown by the same input in another build.
func succeeds(now, earlier *output.Finding) bool {
	if earlier.Location == "" && earlier.ID == "" { // little but its kind was known
		return now.Kind == earlier.Kind || now.Kind == output.KindSanitizer && earlier.Kind == output.KindSignal
	}
	sameKind := classOf(now) == classOf(earlier) || now.Signal != "" && now.Signal == earlier.Signal
	return sameKind && (now.ID == earlier.ID || now.ID == "" || earlier.ID == "" || now.Location == earlier.Location)
}
