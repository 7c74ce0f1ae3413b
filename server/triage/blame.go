package triage

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"fizz/server/output"
	"fizz/server/program"
	"fizz/server/symbols"
)

const (
	detailOverflow = "stack-overflow"
	detailLeak     = "leak"
	classAccess    = "access"
	maxFrames      = 64
)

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

// blame places and names a bug. Of what, only Kind, Signal and Detail are set.
func blame(_ *program.Program, what output.Finding, calls stack) Bug {
	b := Bug{Finding: what}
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
		return b
	}
	deliberate := b.Kind == output.KindAssert || b.Kind == output.KindAbort || slices.Contains([]string{"SIGABRT", "SIGILL", "SIGTRAP"}, b.Signal)
	i := calls.culprit(deliberate)
	if i < 0 {
		b.place(symbols.Frame{})
		return b
	}
	b.place(calls[i])
	// The runtime's address is that of the first frame in the program's own files.
	b.fixed = !slices.ContainsFunc(calls[:i], func(f symbols.Frame) bool {
		return f.At != calls[i].At && !systemLibrary.MatchString(f.At.Object)
	})
	return b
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
