package triage

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"fizz/server/output"
	"fizz/server/program"
	"fizz/server/symbols"
	"fizz/server/trace"
)

const (
	detailOverflow = "stack-overflow"
	detailLeak     = "leak"
	classAccess    = "access"
	maxFrames      = 64
)

// Resolver returns the calls at a code address, innermost first.
type Resolver func(trace.Frame) []symbols.Frame

// Bug is a finding as a run shows it.
type Bug struct {
	output.Finding
	key string
	// cycle holds the functions of an endless recursion.
	cycle []string
	// fixed says that the address at which the run ended decides the key.
	fixed bool
}

// Same reports whether two runs of one target show the same bug. Recursions that share a function
// are one, as a parser's are through its lists and its maps.
func (b *Bug) Same(other *Bug) bool {
	return b.key == other.key || slices.ContainsFunc(b.cycle, func(f string) bool { return slices.Contains(other.cycle, f) })
}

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
			b.blame(calls, r, stderr)
		}
		bugs = append(bugs, b)
	}
	return bugs
}

// blame describes a run's bad ending.
func (b *Bug) blame(calls stack, r *trace.Result, stderr []byte) {
	// An assert in a library goes to the C library, which raises a signal.
	if b.Kind == output.KindSignal && slices.ContainsFunc(calls, func(f symbols.Frame) bool { return f.Function == "__assert_fail" }) {
		b.Kind = output.KindAssert
	}
	if b.Kind == output.KindSignal {
		b.Signal = unix.SignalName(syscall.Signal(r.Signal))
	}
	if b.Kind == output.KindSanitizer {
		b.Detail = reportedError(stderr)
	} else if r.Overflow {
		b.Detail = detailOverflow
	}
	b.Stack = calls.describe()
	if cycle := calls.cycle(); len(cycle) > 0 && b.Detail == detailOverflow {
		// Where in its cycle a recursion runs out of stack is chance.
		at := cycle[0]
		b.place(at)
		for _, f := range cycle {
			b.cycle = append(b.cycle, f.Path+" "+f.Function)
		}
		b.Name = fmt.Sprintf("%s-%s-%s", detailOverflow, nameable(filepath.Base(at.File)), nameable(at.Function))
		b.key, b.ID = detailOverflow+" "+b.cycle[0], makeID(at.Function, detailOverflow)
		return
	}
	deliberate := b.Kind == output.KindAssert || b.Kind == output.KindAbort || slices.Contains([]string{"SIGABRT", "SIGILL", "SIGTRAP"}, b.Signal)
	i := calls.culprit(deliberate)
	if i < 0 {
		b.place(symbols.Frame{})
		return
	}
	b.place(calls[i])
	// The runtime's address is that of the first frame in the program's own files.
	b.fixed = r.Address != 0 && !slices.ContainsFunc(calls[:i], func(f symbols.Frame) bool {
		return f.At != calls[i].At && !systemLibrary.MatchString(f.At.Object)
	})
}

// place names the bug. It prefers the line to the address, which differs between builds and
// between inlined copies.
func (b *Bug) place(at symbols.Frame) {
	b.Name, b.Location = b.Label(), at.Location()
	b.key = classOf(&b.Finding)
	switch {
	case at.Line != 0:
		b.Name += fmt.Sprintf("-%s-%d", nameable(filepath.Base(at.File)), at.Line)
		if at.Column != 0 {
			b.Name += fmt.Sprintf("-%d", at.Column)
		}
		b.Source, b.ID = identify(b.key, at)
		b.key += " " + b.Location
	case at.At.Address != 0:
		b.Name += fmt.Sprintf("-%#x", at.At.Address)
		b.key += " " + at.Code()
	}
}

var badAccess = regexp.MustCompile(`^(SIGSEGV|SIGBUS|SEGV|BUS|unknown-crash|.*-buffer-(over|under)flow|.*use-after-.*)$`)

// classOf is a finding's kind, but that all bad accesses are one: what a wild index hits is chance.
func classOf(f *output.Finding) string {
	if badAccess.MatchString(f.Label()) {
		return classAccess
	}
	return f.Label()
}

// A #line directive can name any file, and a finding's name must do as a folder's.
var unsafeInName = regexp.MustCompile(`[^\w.+-]`)

func nameable(text string) string {
	const maxLength = 100
	text = unsafeInName.ReplaceAllString(text, "_")
	return text[:min(len(text), maxLength)]
}
