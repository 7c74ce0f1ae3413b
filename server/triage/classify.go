package triage

import (
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"fizz/server/output"
	"fizz/server/program"
	"fizz/server/symbols"
	"fizz/server/trace"
)

// Resolver returns the calls at a code address, innermost first.
type Resolver func(trace.Frame) []symbols.Frame

// symptom is what any executor tells of a bug. Only a new process tells which bug it is.
type symptom struct {
	kind     string
	signal   int
	address  uint64 // for KindError, the site
	overflow bool
}

func symptomsOf(p *program.Program, r *trace.Result) (symptoms []symptom) {
	if r.ErrorReached {
		symptoms = append(symptoms, symptom{kind: output.KindError, address: uint64(r.ErrorSite)})
	}
	s := symptom{address: r.Address}
	switch {
	case r.ErrorReached && (r.Ending == trace.Asserted || r.Ending == trace.Aborted):
		return symptoms // that is how reach_error ends the run
	case r.Ending == trace.Asserted:
		s.kind = output.KindAssert
	case r.Ending == trace.Aborted && !p.Verifier: // a task aborts when an assumption fails
		s.kind = output.KindAbort
	case r.Ending == trace.Crash:
		s.kind, s.signal, s.overflow = output.KindSignal, r.Signal, r.Overflow
	case r.Ending == trace.Sanitized:
		s.kind = output.KindSanitizer
	case r.Ending == trace.Timeout:
		s = symptom{kind: output.KindHang}
	case r.Ending == trace.OutOfMemory:
		s = symptom{kind: output.KindMemory}
	default:
		return symptoms
	}
	return append(symptoms, s)
}

// Suspect returns the kind of the first finding that a run of any executor seems to show, or "".
func Suspect(p *program.Program, r *trace.Result) (kind string) {
	if symptoms := symptomsOf(p, r); len(symptoms) > 0 {
		return symptoms[0].kind
	}
	return ""
}

// Classify returns the bugs that a run in a new process shows, if any.
func Classify(p *program.Program, resolve Resolver, r *trace.Result, stderr []byte) (bugs []Bug) {
	var calls stack
	for _, at := range r.Stack {
		calls = append(calls, resolve(at)...)
	}
	symptoms := symptomsOf(p, r)
	for _, s := range symptoms {
		b := Bug{Finding: output.Finding{Kind: s.kind}}
		switch s.kind {
		case output.KindHang, output.KindMemory:
			b.Name, b.key, b.Stack, b.fixed = s.kind, s.kind, calls.describe(), true
		case output.KindError:
			site := &p.Sites[r.ErrorSite]
			at := symbols.Frame{Function: site.Function, File: site.File, Path: site.Path, Line: site.Line, Column: site.Column}
			// A site's name may be relative to any folder above the compiler's.
			if i := slices.IndexFunc(calls, func(f symbols.Frame) bool { return f.Path == at.Path }); i >= 0 && at.Path != "" {
				at.File = calls[i].File
			}
			b.place(at)
			// The one stack may be that of a later crash.
			if b.Stack, b.fixed = calls.describe(), true; len(calls) == 0 || len(symptoms) > 1 && !calls.passes(at) {
				b.Stack = stack{at}.describe()
			}
		default:
			b = blame(p, describeEnding(s.kind, calls, r, stderr), calls)
			b.fixed = b.fixed && r.Address != 0
		}
		bugs = append(bugs, b)
	}
	return bugs
}

// describeEnding says how a run ended badly.
func describeEnding(kind string, calls stack, r *trace.Result, stderr []byte) output.Finding {
	f := output.Finding{Kind: kind}
	// An assert in a library goes to the C library, which raises a signal.
	if kind == output.KindSignal && slices.ContainsFunc(calls, func(f symbols.Frame) bool { return f.Function == "__assert_fail" }) {
		f.Kind = output.KindAssert
	}
	if f.Kind == output.KindSignal {
		f.Signal = unix.SignalName(syscall.Signal(r.Signal))
	}
	if kind == output.KindSanitizer {
		f.Detail = reportedError(stderr)
	} else if r.Overflow {
		f.Detail = detailOverflow
	}
	return f
}
