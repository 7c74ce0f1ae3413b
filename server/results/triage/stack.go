package triage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"fizz/server/results/output"
	"fizz/server/target/symbols"
)

// stack holds calls, innermost first.
type stack []symbols.Frame

var (
	// The code of the C and C++ libraries and of the sanitizers, which a program may have inside it.
	foreignFile     = regexp.MustCompile(`/include/c\+\+/|/include/([\w-]+/)?bits/|/lib/clang/|compiler-rt/`)
	foreignFunction = regexp.MustCompile(`^(_*([almt]san|ubsan|sanitizer|interceptor|fizz|clang_call_terminate)(_|::|$)|` +
		`(std|__gnu_cxx|__cxxabiv1)::|__wrap_main$|_start$)`)
	systemLibrary = regexp.MustCompile(`^(/usr)?/lib(32|64)?/|^[^/]*$|/lib(c|m|pthread|gcc_s|stdc\+\+|c\+\+(abi)?|clang_rt\.[^/]*)\.so[.\d]*$`)
)

// isOwn reports whether a frame is in source that clang compiled for the program.
func isOwn(f symbols.Frame) bool {
	return f.Clang && f.Line != 0 && !foreignFile.MatchString(f.Path) && !foreignFunction.MatchString(f.Function)
}

// isForeign reports whether a frame is in code that is taken to be right: a fault there is its caller's.
func isForeign(f symbols.Frame) bool {
	return !isOwn(f) && (f.System || systemLibrary.MatchString(f.At.Object) ||
		foreignFile.MatchString(f.Path) || foreignFunction.MatchString(f.Function))
}

// cycle returns the program's calls that repeat, one for each function, in an order that does not
// depend on where the stack ends.
func (s stack) cycle() stack {
	spot := func(f symbols.Frame) string { return cmp.Or(f.Location(), f.Code()) }
	counts := map[string]int{}
	for _, f := range s {
		counts[spot(f)]++
	}
	// The innermost calls may be those of another recursion, which would have ended.
	outer := map[string]bool{}
	for _, f := range s[len(s)/2:] {
		outer[spot(f)] = true
	}
	cycle := slices.DeleteFunc(slices.Clone(s), func(f symbols.Frame) bool {
		return isForeign(f) || counts[spot(f)] < 2 || !outer[spot(f)]
	})
	slices.SortFunc(cycle, func(a, b symbols.Frame) int {
		return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.At.Address, b.At.Address))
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
		if !isForeign(f) {
			s = s[:i+1]
			break
		}
	}
	for _, f := range s[:min(len(s), maxFrames)] {
		frames = append(frames, output.Frame{Function: cmp.Or(f.Function, f.Code()), Location: f.Location()})
	}
	return frames
}

var (
	operatorName = regexp.MustCompile(`\boperator\b`)
	bracketed    = regexp.MustCompile(`\([^()]*\)( const| volatile| &+)*|<[^<>]*>|\[[^\[\]]*\]`)
)

// plainName is a function's name without class, namespace, parameters or a copy's suffix. That is
// all that a line table has of an inlined function.
func plainName(function string) string {
	if !strings.ContainsAny(function, ":. <([") && !strings.HasPrefix(function, "operator") {
		return function // a program may have many thousands
	}
	if operatorName.MatchString(function) {
		return "operator"
	}
	for bracketed.MatchString(function) {
		function = bracketed.ReplaceAllString(function, "")
	}
	function = strings.TrimSpace(strings.TrimPrefix(function, "task."))
	function = function[strings.LastIndexAny(function, ": ")+1:]
	name, _, _ := strings.Cut(function, ".")
	return name
}
