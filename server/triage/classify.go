package triage

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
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
func Classify(p *program.Program, locate Locator, r *trace.Result) []output.Finding {
	var findings []output.Finding
	if r.ErrorReached {
		site := &p.Sites[r.ErrorSite]
		findings = append(findings, named(KindError, "", Place{site.File, site.Line, site.Column}, 0))
	}
	var f output.Finding
	switch {
	case r.ErrorReached && (r.Ending == trace.Asserted || r.Ending == trace.Aborted):
		return findings // that is how reach_error ends the run
	case r.Ending == trace.Asserted:
		f = named(KindAssert, "", locate(r.Address-1), r.Address) // a return address is past its call
	case r.Ending == trace.Aborted && !p.Verifier: // a task aborts when an assumption fails
		f = named(KindAbort, "", locate(r.Address-1), r.Address)
	case r.Ending == trace.Crash:
		f = named(KindSignal, unix.SignalName(syscall.Signal(r.Signal)), locate(r.Address), r.Address)
	case r.Ending == trace.Timeout:
		f = output.Finding{Kind: KindHang, Name: KindHang}
	case r.Ending == trace.OutOfMemory:
		f = output.Finding{Kind: KindMemory, Name: KindMemory}
	default:
		return findings
	}
	return append(findings, f)
}

// A #line directive can name any file, and a finding's name must do as a folder's.
var unsafeInName = regexp.MustCompile(`[^\w.+-]`)

const maxFileInName = 100

// named prefers the place to the address, which differs between builds and between inlined copies.
func named(kind, signal string, at Place, address uint64) output.Finding {
	f := output.Finding{Kind: kind, Signal: signal, Name: cmp.Or(signal, kind)}
	switch {
	case at.Line != 0:
		file := unsafeInName.ReplaceAllString(filepath.Base(at.File), "_")
		f.Name += fmt.Sprintf("-%.*s-%d", maxFileInName, file, at.Line)
		f.Location = fmt.Sprintf("%s:%d", at.File, at.Line)
		if at.Column != 0 {
			f.Name += fmt.Sprintf("-%d", at.Column)
			f.Location += fmt.Sprintf(":%d", at.Column)
		}
	case address != 0:
		f.Name += fmt.Sprintf("-0x%x", address)
	}
	return f
}
