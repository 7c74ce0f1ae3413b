package triage

import (
	"cmp"
	"regexp"
	"slices"

	"fizz/server/output"
	"fizz/server/symbols"
)

// stack holds calls, innermost first.
type stack []symbols.Frame

var (
	// The code of the C and C++ libraries and of the sanitizers, which a program may have inside it.
	foreignFile     = regexp.MustCompile(`/include/c\+\+/|/include/([\w-]+/)?bits/|/lib/clang/|compiler-rt/`)
	foreignFunction = regexp.MustCompile(`^(_*(asan|lsan|ubsan|sanitizer|interceptor|fizz|clang_call_terminate)(_|::|$)|__wrap_main$|_start$)`)
	// Functions that only report an error, such as die, xml_fatal or __VERIFIER_assert.
	reporter = regexp.MustCompile(`(^|_|::)(?i:` + reporterWords + `)_*$|[a-z](?:Die|Fatal|Panic|Abort|Assert|Fail|Failed|Failure|Error)$`)
)

const reporterWords = `die|fatal|panic|bail|abort|assert|fail|failed|failure|error|unreachable`

// isOwn reports whether a frame is in the program's own source.
func isOwn(f symbols.Frame) bool {
	return f.Clang && f.Line != 0 && !foreignFile.MatchString(f.Path) && !foreignFunction.MatchString(f.Function)
}

// culprit returns the index of the frame that a bug belongs to, or -1. If the program ended the
// run deliberately, that is the one that decided to, not a function that only does the reporting.
func (s stack) culprit(deliberate bool) int {
	if i := slices.IndexFunc(s, func(f symbols.Frame) bool { return isOwn(f) && !reporter.MatchString(f.Function) }); i >= 0 && deliberate {
		return i
	}
	if i := slices.IndexFunc(s, isOwn); i >= 0 {
		return i
	}
	// The program has no line table.
	return slices.IndexFunc(s, func(f symbols.Frame) bool {
		return f.At.Address != 0 && !foreignFunction.MatchString(f.Function) && !systemLibrary.MatchString(f.At.Object)
	})
}

var systemLibrary = regexp.MustCompile(`^(/usr)?/lib|^[^/]*$`)

// cycle returns the calls that repeat, in an order that does not depend on where the stack ends.
func (s stack) cycle() stack {
	const repeats = 3
	counts := map[string]int{}
	for _, f := range s {
		counts[f.Location()]++
	}
	cycle := slices.DeleteFunc(slices.Clone(s), func(f symbols.Frame) bool { return !isOwn(f) || counts[f.Location()] < repeats })
	slices.SortFunc(cycle, func(a, b symbols.Frame) int {
		return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return slices.CompactFunc(cycle, func(a, b symbols.Frame) bool { return a.Function == b.Function })
}

// passes reports whether the stack has a call on this line.
func (s stack) passes(at symbols.Frame) bool {
	return slices.ContainsFunc(s, func(f symbols.Frame) bool { return f.Line == at.Line && f.File == at.File })
}

// describe leaves out what called the program's outermost function.
func (s stack) describe() (frames []output.Frame) {
	for i, f := range slices.Backward(s) {
		if isOwn(f) {
			s = s[:i+1]
			break
		}
	}
	for _, f := range s[:min(len(s), maxFrames)] {
		frames = append(frames, output.Frame{Function: cmp.Or(f.Function, f.Code()), Location: f.Location()})
	}
	return frames
}
