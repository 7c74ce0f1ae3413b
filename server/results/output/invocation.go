package output

import (
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"fizz/server/target/trace"
)

// Invocation is how a target is started.
type Invocation struct {
	Args []string
	// Cwd and InputName are as in Summary.
	Cwd, InputName string
	// InputArgs says that the input is the command line.
	InputArgs bool
}

// Equal reports whether two invocations start the target alike.
func (i Invocation) Equal(other Invocation) bool {
	return i.Cwd == other.Cwd && i.InputName == other.InputName && i.InputArgs == other.InputArgs && slices.Equal(i.Args, other.Args)
}

// Invocation reads a finding's replay command. It reports false if there is none.
func (f *Finding) Invocation() (i Invocation, ok bool) {
	words, err := shellquote.Split(f.Replay)
	if err != nil || len(words) == 0 {
		return i, false
	}
	dashes := slices.Index(words, "--")
	if dashes >= 0 {
		words, i.Args = words[:dashes], words[dashes+1:]
	}
	i.Cwd, i.InputName = valueOf(words, "--cwd"), valueOf(words, "--input-name")
	i.InputArgs = slices.Contains(words, "--input-args")
	return i, true
}

func valueOf(words []string, flag string) string {
	at := slices.Index(words, flag)
	if at < 0 || at+1 == len(words) {
		return ""
	}
	return words[at+1]
}

// LastInvocation is that of the folder's last campaign. It reports false if no file tells.
func (d *Dir) LastInvocation() (i Invocation, ok bool) {
	if s, err := ReadSummary(d.path); err == nil && s.Target != "" {
		return Invocation{s.Args, s.Cwd, s.InputName, s.Input == trace.Args.String()}, true
	}
	latest := -1.0
	for _, folder := range entries(d.path, findingFolders...) {
		var f Finding
		if !d.isResult(folder) || readJSON(d.join(filepath.Join(folder, DescriptionFile)), &f) != nil {
			continue
		}
		found, told := f.Invocation()
		if told && f.Seconds > latest {
			i, ok, latest = found, true, f.Seconds
		}
	}
	// The ledger is newer than a finding may be, but has only the arguments.
	l, _ := ReadLedger(d.path)
	if l != nil {
		return Invocation{l.Args, i.Cwd, i.InputName, l.Input == trace.Args.String()}, true
	}
	return i, ok
}
