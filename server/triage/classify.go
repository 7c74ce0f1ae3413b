package triage

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"

	"fizz/server/output"
	"fizz/server/program"
	"fizz/server/trace"
)

// The kinds of finding.
const (
	KindError  = "reach_error"
	KindAssert = "assert"
	KindAbort  = "abort"
	KindSignal = "signal"
	KindHang   = "hang"
	KindMemory = "memory"
)

// Classify returns the findings that a run shows, if any. Two with the same name are the same bug.
func Classify(p *program.Program, r *trace.Result) []output.Finding {
	var findings []output.Finding
	if r.ErrorReached {
		site := &p.Sites[r.ErrorSite]
		findings = append(findings, output.Finding{
			Name: fmt.Sprintf("%s-%d-%d", KindError, site.Line, site.Column), Kind: KindError, Location: site.Location(),
		})
	}
	f := output.Finding{}
	switch {
	case r.ErrorReached && (r.Ending == trace.Asserted || r.Ending == trace.Aborted):
		return findings // that is how reach_error ends the run
	case r.Ending == trace.Asserted:
		f.Kind, f.Name = KindAssert, fmt.Sprintf("%s-%x", KindAssert, r.Address)
	case r.Ending == trace.Aborted && !p.Verifier: // a task aborts when an assumption fails
		f.Kind, f.Name = KindAbort, fmt.Sprintf("%s-%x", KindAbort, r.Address)
	case r.Ending == trace.Crash:
		f.Kind, f.Signal = KindSignal, unix.SignalName(syscall.Signal(r.Signal))
		f.Name = fmt.Sprintf("%s%d-%x", KindSignal, r.Signal, r.Address)
	case r.Ending == trace.Timeout:
		f.Kind, f.Name = KindHang, KindHang
	case r.Ending == trace.OutOfMemory:
		f.Kind, f.Name = KindMemory, KindMemory
	default:
		return findings
	}
	return append(findings, f)
}
