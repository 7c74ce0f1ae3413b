package triage

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"fizz/server/results/output"
	"fizz/server/target/abi"
	"fizz/server/target/executor"
	"fizz/server/target/program"
	"fizz/server/target/sanitizer"
	"fizz/server/target/symbols"
	"fizz/server/target/trace"
)

// Resolver returns the calls at a code address, innermost first.
type Resolver func(trace.Frame) []symbols.Frame

func (resolve Resolver) stack(frames []trace.Frame) (calls stack) {
	for _, at := range frames {
		calls = append(calls, resolve(at)...)
	}
	for i := range calls {
		calls[i].Function = strings.TrimSuffix(calls[i].Function, abi.FastSuffix)
	}
	return calls
}

// endingKind returns the kind of finding that a run's ending is, or "". A call of reach_error is no ending.
func endingKind(t *executor.Target, r *trace.Result) string {
	switch {
	case r.ErrorReached && (r.Ending == trace.Asserted || r.Ending == trace.Aborted || r.Ending == trace.Normal):
		return "" // that is how reach_error ends the run
	case r.Ending == trace.Asserted:
		return output.KindAssert
	case r.Ending == trace.Aborted && !t.TestComp: // a task aborts when an assumption fails
		return output.KindAbort
	case r.Ending == trace.Crash:
		return output.KindSignal
	case r.Ending == trace.Sanitized:
		return output.KindSanitizer
	case r.Ending == trace.Timeout:
		return output.KindHang
	case r.Ending == trace.OutOfMemory:
		return output.KindMemory
	case t.WantsExits() && exits(t, r):
		return output.KindExit
	default:
		return ""
	}
}

// exits reports whether a program gave a status other than 0, or a harness ended the program at all.
func exits(t *executor.Target, r *trace.Result) bool {
	return r.Ending == trace.Normal && r.Exited && (r.Status != 0 || t.Source == trace.Harness)
}

// Suspect returns the kind of the first finding that a run of any executor seems to show, or "".
func Suspect(t *executor.Target, r *trace.Result) (kind string) {
	if r.ErrorReached {
		return output.KindError
	}
	return endingKind(t, r)
}

// Classify returns the bugs that a run shows, if any.
func Classify(t *executor.Target, resolve Resolver, r *trace.Result) []Bug {
	return withWarnings(t, resolve, r.Warnings, classifyEnding(t, resolve, r))
}

func classifyEnding(t *executor.Target, resolve Resolver, r *trace.Result) (bugs []Bug) {
	kind := endingKind(t, r)
	if kind == "" && !r.ErrorReached {
		return nil
	}
	p, calls := t.Program, resolve.stack(r.Stack)
	if r.ErrorReached {
		bugs = append(bugs, blameError(p, &p.Sites[r.ErrorSite], calls, kind != ""))
	}
	what := describeEnding(kind, calls, r)
	switch {
	case kind == "":
	case kind == output.KindHang:
		bugs = append(bugs, blameHang(p, calls, r.Loop))
	case what.Detail == sanitizer.Race:
		bugs = append(bugs, blameRace(t, resolve, what, calls, r.Report))
	case what.Detail == sanitizer.Leak:
		for _, frames := range r.Stacks() {
			leak := blame(p, what, resolve.stack(frames))
			if !slices.ContainsFunc(bugs, func(b Bug) bool { return b.Same(&leak) }) {
				bugs = append(bugs, leak)
			}
		}
	default:
		bugs = append(bugs, blame(p, what, calls))
	}
	return bugs
}

// blameRace picks the same one of a race's two accesses, in whichever order they came.
func blameRace(t *executor.Target, resolve Resolver, what output.Finding, calls stack, report []byte) Bug {
	var frames []trace.Frame
	for _, offset := range sanitizer.EarlierAccess(report, filepath.Base(t.Path())) {
		frames = append(frames, trace.Frame{Object: t.Path(), Address: offset})
	}
	later, earlier := blame(t.Program, what, calls), blame(t.Program, what, resolve.stack(frames))
	if earlier.Location != "" && (later.Location == "" || earlier.ID < later.ID) {
		return earlier
	}
	return later
}

// blameError places a call of reach_error. If the run also ended badly, its one stack may be that ending's.
func blameError(p *program.Program, site *program.Site, calls stack, endedBadly bool) Bug {
	at := symbols.Frame{Function: site.Function, File: site.File, Path: site.Path, Line: site.Line, Column: site.Column, Clang: true}
	// A site's name may be relative to any folder above the compiler's.
	i := slices.IndexFunc(calls, func(f symbols.Frame) bool { return f.Path == at.Path })
	if i >= 0 && at.Path != "" {
		at.File = calls[i].File
	}
	b := blame(p, output.Finding{Kind: output.KindError}, stack{at})
	if len(calls) > 0 && (!endedBadly || calls.passes(at)) {
		b.Stack = calls.describe()
	}
	return b
}

// describeEnding says how a run ended badly.
func describeEnding(kind string, calls stack, r *trace.Result) output.Finding {
	f := output.Finding{Kind: kind}
	// An assert in a library goes to the C library, which raises a signal.
	if kind == output.KindSignal && slices.ContainsFunc(calls, func(f symbols.Frame) bool { return f.Function == "__assert_fail" }) {
		f.Kind = output.KindAssert
	}
	if f.Kind == output.KindSignal {
		f.Signal = unix.SignalName(syscall.Signal(r.Signal))
	}
	switch {
	case kind == output.KindSanitizer:
		f.Detail = sanitizer.Error(r.Report)
	case kind == output.KindExit && len(calls) == 0: // main returned, so only the status tells two apart
		f.Detail = fmt.Sprintf("exit-%d", r.Status)
	case r.WroteInput:
		f.Detail = detailWroteInput
	case r.Overflow:
		f.Detail = detailOverflow
	}
	return f
}
