package triage

import (
	"errors"

	"fizz/server/results/output"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// foundOtherwise returns a finding's arguments and folder, and whether they differ from this campaign's.
func (k *Keeper) foundOtherwise(f *output.Finding) (output.Invocation, bool) {
	found, known := f.Invocation()
	return found, known && !found.Equal(k.Invocation)
}

// showsAsFound gives a finding that this campaign's arguments do not show a run with its own, so
// that a change of arguments does not pass for a mended bug.
func (k *Keeper) showsAsFound(f *output.Finding, inputs Sequence, limits trace.Limits) (shows bool, err error) {
	found, differs := k.foundOtherwise(f)
	if !differs {
		return false, nil
	}
	command := k.target.Command()
	command.Args, command.Folder, command.InputName, command.InputArgs = found.Args, found.Cwd, found.InputName, found.InputArgs
	target, err := executor.Open(k.background, command)
	if err != nil {
		return !f.Stale, nil //nolint:nilerr // it cannot be checked, so it stays as it was
	}
	examiner, err := NewExaminer(k.background, target)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, examiner.Close()) }()
	_, bug, err := k.examineAgain(examiner, f, inputs, limits)
	return bug != nil, err
}
