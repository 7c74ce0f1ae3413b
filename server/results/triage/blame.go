package triage

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"fizz/server/results/output"
	"fizz/server/target/program"
	"fizz/server/target/symbols"
)

const (
	detailOverflow   = "stack-overflow"
	detailLeak       = "leak"
	detailWroteInput = "overwrites-const-input"
	classAccess      = "access"
	maxFrames        = 64
)

// Bug is a finding as a run shows it.
type Bug struct {
	output.Finding
	// Recovered says that it is a warning of UBSan, after which the run went on.
	Recovered bool
}

// Same reports whether two runs show the same bug.
func (b *Bug) Same(other *Bug) bool { return b.ID != "" && b.ID == other.ID }

func newBug(p *program.Program, what output.Finding, calls stack) Bug {
	b := Bug{Finding: what}
	b.Name, b.Stack = nameable(b.Label()), calls.describe()
	cycle := calls.cycle()
	if b.Detail == detailOverflow && len(cycle) > 0 {
		b.placeRecursion(p, cycle)
		return b
	}
	c := findCulprit(p, calls, isDeliberate(&what))
	if c.index < 0 {
		// No call is the program's, so those in libraries are all that tells it from another.
		b.ID = makeID("unknown", classOf(&what), functionsOf(&b.Finding))
		if len(calls) == 0 && classOf(&what) == classAccess {
			// Nothing tells it from another, so it must not pass for known in a program that has changed.
			b.ID = makeID("unknown", classAccess, shapeOf(p))
		}
		return b
	}
	if b.Detail == detailLeak {
		c.way = callersOfAllocators(p, calls[c.index:])
	}
	at := calls[c.index]
	if isDeliberate(&what) && at.Discriminator > 0 && definitionOf(p, at) != nil {
		c.way = append(c.way, identity{id: fmt.Sprint("call ", at.Discriminator)}) // one of several in a macro
	}
	b.Name, b.Location, b.Source = nameAt(&what, at), at.Location(), sourceLine(p, at)
	signature := identify(p, classOf(&what), at, c.way)
	b.ID, b.Aliases, b.Former = signature.id, signature.aliases, formerNames(p, &what, calls, c.index)
	return b
}

// shapeOf changes with the code of any function.
func shapeOf(p *program.Program) (sum uint32) {
	for _, f := range p.Functions {
		sum += f.Shape
	}
	return sum
}

func isDeliberate(f *output.Finding) bool {
	return slices.Contains([]string{output.KindAssert, output.KindAbort, output.KindExit}, f.Kind) ||
		slices.Contains([]string{"SIGABRT", "SIGILL", "SIGTRAP"}, f.Signal)
}

// placeRecursion goes by functions alone, since where in its cycle a recursion runs out of stack is chance.
func (b *Bug) placeRecursion(p *program.Program, cycle stack) {
	first := cycle[0]
	b.Name = fmt.Sprintf("%s-%s-%s", detailOverflow, nameable(filepath.Base(first.File)), nameable(first.Function))
	if first.Line == 0 {
		b.Name = nameAt(&b.Finding, first)
	}
	b.Location, b.Source = first.Location(), sourceLine(p, first)

	var known []*program.Function
	for _, f := range cycle {
		definition := definitionOf(p, f)
		if definition != nil {
			known = append(known, definition)
		}
		b.Former = append(b.Former, formerRecursion(p, f))
	}
	at := first
	if len(known) > 0 {
		hub, members := p.Recursion(known)
		at = startOf(hub)
		for _, f := range members {
			b.Former = append(b.Former, formerRecursion(p, startOf(f)))
		}
	}
	if at.Function == "" {
		b.ID = identify(p, detailOverflow, at, nil).id
		return
	}
	var ids []string
	for _, file := range fileKeys(p, at) {
		ids = append(ids, makeID(plainName(at.Function), detailOverflow, file))
	}
	b.ID, b.Aliases = ids[0], ids[1:]
}

func startOf(f *program.Function) symbols.Frame {
	return symbols.Frame{Function: f.Name, File: f.Path, Path: f.Path, Line: f.First}
}

// nameAt prefers the line to the address, which differs between builds and between inlined copies.
func nameAt(f *output.Finding, at symbols.Frame) string {
	label, file := nameable(f.Label()), nameable(filepath.Base(at.File))
	switch {
	case at.Line != 0 && at.Column != 0:
		return fmt.Sprintf("%s-%s-%d-%d", label, file, at.Line, at.Column)
	case at.Line != 0:
		return fmt.Sprintf("%s-%s-%d", label, file, at.Line)
	default:
		return fmt.Sprintf("%s-%#x", label, at.At.Address)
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
