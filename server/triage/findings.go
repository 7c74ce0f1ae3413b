package triage

import (
	"slices"
	"time"

	"fizz/server/output"
	"fizz/server/suite"
	"fizz/server/trace"
)

// A result that a fresh process does not repeat gets this many chances, with different inputs.
const maxAttempts = 3

func (k *Keeper) has(name string) bool {
	return slices.ContainsFunc(k.findings, func(f output.Finding) bool { return f.Name == name })
}

func (k *Keeper) considerFindings(findings []output.Finding, r *trace.Result) error {
	for _, f := range findings {
		if err := k.considerFinding(f, r); err != nil {
			return err
		}
	}
	return nil
}

func (k *Keeper) considerFinding(f output.Finding, r *trace.Result) error {
	if k.has(f.Name) || k.attempts[f.Name] == maxAttempts {
		return nil
	}
	k.attempts[f.Name]++
	limits := k.limitsFor(r)
	if f.Kind == KindHang {
		limits.Steps, limits.Time = 0, k.hangTime
	}
	found, err := k.confirm(r.Input, limits)
	if err == nil && !found {
		k.unconfirmed++
	}
	return err
}

// checkForHang tells an endless run from a long one, which the step limit ends alike.
func (k *Keeper) checkForHang(input []byte) error {
	if k.has(KindHang) || k.hangChecks == maxAttempts {
		return nil // each check may take the whole time limit
	}
	k.hangChecks++
	limits := k.limits
	limits.Steps, limits.Time = 0, k.hangTime
	_, err := k.confirm(input, limits)
	return err
}

// confirm runs the input in a new process, and records whatever that shows.
func (k *Keeper) confirm(input []byte, limits trace.Limits) (found bool, err error) {
	r, err := k.repeat(k.spawns, input, limits)
	if err != nil {
		return false, err
	}
	findings := Classify(k.program, k.locate, &r)
	for _, f := range findings {
		if k.has(f.Name) {
			continue
		}
		var xml []byte
		if k.output.HasSuite() {
			xml = suite.Test(r.Input, r.Values, r.ErrorReached)
		}
		f.Seconds = time.Since(k.start).Seconds()
		if err := k.output.AddFinding(&f, r.Input, xml, k.spawns.Stderr()); err != nil {
			return true, err
		}
		k.findings = append(k.findings, f)
		k.announce(r.Input)
	}
	k.errorReached = k.errorReached || r.ErrorReached
	// The suite must reach whatever error the summary claims.
	return len(findings) > 0, k.addTest("confirmation", &r)
}
