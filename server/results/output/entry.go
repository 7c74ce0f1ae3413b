package output

import (
	"cmp"
	"fmt"
)

// The kinds of finding.
const (
	KindError     = "reach_error"
	KindAssert    = "assert"
	KindAbort     = "abort"
	KindSignal    = "signal"
	KindSanitizer = "sanitizer"
	KindHang      = "hang"
	KindMemory    = "memory"
	KindExit      = "exit"
)

// Finding describes one distinct bug, hang, memory overrun or exit.
type Finding struct {
	// Name is the finding's folder.
	Name     string  `json:"name"`
	Kind     string  `json:"kind"`
	Signal   string  `json:"signal,omitempty"`
	Location string  `json:"location,omitempty"`
	Seconds  float64 `json:"seconds"`
	// Input is the reproducer's path, relative to the output folder.
	Input string `json:"input"`
	// Detail is a few words on what went wrong, such as "heap-buffer-overflow".
	Detail string `json:"detail,omitempty"`
	// Source is the text of the line at Location.
	Source string `json:"source,omitempty"`
	// ID is the bug's signature. It outlasts edits which only move its line.
	ID string `json:"id,omitempty"`
	// Aliases are the IDs that it has in a build without its source, or with a line or a file that
	// is equal to its own.
	Aliases []string `json:"aliases,omitempty"`
	// Former says how the first release named it. Only a finding that a run has just shown has it.
	Former []FormerName `json:"-"`
	// Stack is innermost first.
	Stack []Frame `json:"stack,omitempty"`
	// Replay is a shell command that runs the reproducer.
	Replay string `json:"replay,omitempty"`
	// Known says that the user listed it, so it does not fail the campaign.
	Known bool `json:"known,omitempty"`
	// Stale says that an earlier campaign found it, and that its input no longer shows it.
	Stale bool `json:"stale,omitempty"`
	// FailOn says that --fail-on names its kind, so that it fails the campaign as a bug does.
	FailOn bool `json:"fail_on,omitempty"`
	// Earlier has the paths of the inputs that must run before Input, in the same process.
	Earlier []string `json:"earlier,omitempty"`
	// Unrepeated says that the search saw it, and that no new process has shown it since.
	Unrepeated bool `json:"unrepeated,omitempty"`
	// Arguments, under --input-args, are those that the program gets, quoted for a shell.
	Arguments *string `json:"arguments,omitempty"`
	// FailedAllocations are those that must fail for Input to show it, in their order.
	FailedAllocations []FailedAllocation `json:"failed_allocations,omitempty"`
}

// FailedAllocation is one that fizz has made fail.
type FailedAllocation struct {
	// Number is its position among all the run's allocations, and Count among those with its stack.
	// The first is 1.
	Number uint32 `json:"number"`
	Count  uint32 `json:"count"`
	// Lasting says that all later allocations fail too.
	Lasting bool `json:"lasting,omitempty"`
	// Location and Source are the place and the text of the program's own call.
	Location string `json:"location,omitempty"`
	Source   string `json:"source,omitempty"`
	// Stack begins at that call.
	Stack []Frame `json:"stack,omitempty"`
}

// String says which allocation it is, and who asked for it.
func (a FailedAllocation) String() string {
	text := fmt.Sprintf("allocation %d fails", a.Number)
	if a.Location != "" {
		text += " at " + a.Location
	}
	if len(a.Stack) > 1 && a.Stack[1].Location != "" {
		text += ", called from " + a.Stack[1].Location
	}
	if a.Lasting {
		text += ", and so do all later ones"
	}
	return text
}

// Conditions says in a line each what the finding needs besides its input file, or what that file means.
func (f *Finding) Conditions() (lines []string) {
	if f.Arguments != nil {
		lines = append(lines, "arguments: "+cmp.Or(*f.Arguments, "none"))
	}
	for _, a := range f.FailedAllocations {
		lines = append(lines, a.String())
	}
	return lines
}

// FormerName is a name and an ID that the first release may have given a bug.
type FormerName struct {
	Name, ID string
	// File ends the path of the source, and Line is the line in it.
	File string
	Line int
	// Calls are those that tell the bug from others which had this ID.
	Calls []Frame
}

// Label is the most exact word for what went wrong.
func (f *Finding) Label() string { return cmp.Or(f.Detail, f.Signal, f.Kind) }

// IsBug reports whether it is not a hang, a memory overrun or an exit.
func (f *Finding) IsBug() bool { return f.parent() == BugsFolder }

// Fails reports whether the finding should fail a CI job.
func (f *Finding) Fails() bool { return (f.IsBug() || f.FailOn) && !f.Known && !f.Stale }

// Frame is one call on a finding's stack.
type Frame struct {
	Function string `json:"function"`
	Location string `json:"location,omitempty"`
}
