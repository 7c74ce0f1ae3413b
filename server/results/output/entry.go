package output

import "cmp"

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
