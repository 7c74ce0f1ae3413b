package executor

import (
	"fizz/server/target/abi"
	"fizz/server/target/program"
	"fizz/server/target/sanitizer"
	"fizz/server/target/trace"
)

// needs adds what only the linked file tells. In both cases another's variables lie among the
// program's, and its heap does not.
func (t *Target) needs() program.Needs {
	needs := t.Program.Needs
	if t.static {
		needs.Features |= abi.StaticLink
	}
	if len(t.Sanitizers.Set) > 0 {
		needs.Features |= abi.Sanitizer
	}
	return needs
}

// Obstacles are the needs that a reset of the program cannot undo.
func (t *Target) Obstacles() program.Needs {
	switch t.Source {
	case trace.Stdin, trace.File:
		return t.needs().Without(abi.ReadsInput|abi.OpensFiles, 0)
	case trace.Harness: // which is reset only after a run that ended early, to as it was after its start
		return t.needs().Without(abi.Contained, abi.Constructor|abi.Destructor|abi.ThreadLocal)
	default:
		return t.needs()
	}
}

// Deterministic reports whether the program does the same in every new process.
func (t *Target) Deterministic() bool {
	return t.resettable() && !t.clock && !t.Program.Needs.Uses(abi.OpensFiles)
}

func (t *Target) resettable() bool { return t.Source != trace.Harness && t.Obstacles().None() }

// restorable reports whether restoring a harness's variables mends a run that ended early.
func (t *Target) restorable() bool { return t.Source == trace.Harness && t.Obstacles().None() }

// cutsSpoil reports whether a run that is cut short could leave the next one waiting for ever, or
// mislead a sanitizer.
func (t *Target) cutsSpoil() bool {
	return t.Program.Needs.Uses(abi.TakesLock|abi.StartsThread) ||
		t.Sanitizers.Has(func(s sanitizer.Sanitizer) bool { return s.FollowsCalls })
}

// wantedCuts is none for a task, which often loops for ever by design.
func (t *Target) wantedCuts() abi.Cuts {
	switch {
	case t.command.WantsHangs:
		return abi.ManyCuts
	case t.TestComp:
		return abi.NoCuts
	default:
		return abi.FewCuts
	}
}

func (k Kind) judges() bool { return k == Judge || k == Spawn }

func (t *Target) setup(kind Kind, l lessons) abi.Setup {
	return t.place(abi.Setup{
		InProcess: kind == InProcess, Judge: kind.judges(), Quiet: kind != Spawn, Source: t.Source,
		Resettable: t.resettable() && !kind.judges(), Restorable: t.restorable() && !l.distrustsCuts,
		CutsSpoil: t.cutsSpoil() || l.distrustsCuts, Opens: !t.resettable() || t.Program.Needs.Uses(abi.OpensFiles),
		Late: l.startsThreads, Sites: len(t.Program.Sites), Slots: t.Program.Slots(),
		AbortsEnd: t.TestComp, WantsExits: t.command.WantsExits, WantsCuts: t.wantedCuts(), Primers: l.primersFor(kind),
		Sanitizer: abi.Code{Start: t.Sanitizers.Start, End: t.Sanitizers.End}, Libraries: t.libraries,
	})
}
