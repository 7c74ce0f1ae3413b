package executor

import (
	"fizz/server/target/abi"
	"fizz/server/target/program"
	"fizz/server/target/sanitizer"
	"fizz/server/target/trace"
)

// needs adds what only the linked file tells. A static C library and a sanitizer both keep their
// variables among the program's. A reset would restore those, but not the memory that they point to.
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
	case trace.Harness: // it is restored only after a run that ended early, to its state after its start
		return t.needs().Without(abi.Contained, abi.Constructor|abi.Destructor|abi.ThreadLocal)
	default:
		return t.needs()
	}
}

// Deterministic reports whether the program does the same in every new process.
func (t *Target) Deterministic() bool {
	return t.resettable() && !t.clock && !t.Program.Needs.Uses(abi.OpensFiles)
}

// resettable reports whether restoring the program's memory undoes a run of its main.
func (t *Target) resettable() bool { return t.Source != trace.Harness && t.Obstacles().None() }

// reset decides how an executor of that kind undoes a run before the next.
func (t *Target) reset(kind Kind, l lessons) abi.Reset {
	keepsHarness := kind == InProcess && t.Source == trace.Harness
	switch {
	case keepsHarness && t.Obstacles().None() && !t.entersMain() && !l.distrustsCuts && !l.startsThreads:
		return abi.ResetKeepRestore
	case keepsHarness, kind == Shown:
		return abi.ResetKeep
	case kind.judges() || !t.resettable():
		return abi.ResetFork
	case kind == InProcess:
		return abi.ResetRestore
	default:
		return abi.ResetForkArena
	}
}

// cutsAreUnsafe reports whether a run that is cut short could leave the next one waiting for ever, or
// mislead a sanitizer. A loop in main cannot be entered again once a run has left it.
func (t *Target) cutsAreUnsafe() bool {
	return t.entry == loop || t.Program.Needs.Uses(abi.TakesLock|abi.StartsThread) ||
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

func (k Kind) judges() bool { return k == Judge || k == Spawn || k == Shown }

// setup is all that a new process of the target is told.
func (t *Target) setup(kind Kind, l lessons) abi.Setup {
	return t.place(abi.Setup{
		Source:   t.Source,
		Reset:    t.reset(kind, l),
		TestComp: t.TestComp,

		Judge:        kind.judges(),
		Quiet:        kind != Spawn && kind != Shown,
		ExitAfterCut: t.cutsAreUnsafe() || l.distrustsCuts || kind == Shown,
		Opens:        !t.resettable() || t.Program.Needs.Uses(abi.OpensFiles),
		WantsExits:   t.command.WantsExits,
		WantsCuts:    t.wantedCuts(),
		Late:         l.startsThreads,
		Sites:        len(t.Program.Sites),
		Slots:        t.Program.Slots(),
		Sanitizer:    abi.Code{Start: t.Sanitizers.Start, End: t.Sanitizers.End},
		Libraries:    t.libraries,
		Primers:      l.primersFor(kind),

		OnlyASCII:   t.command.Harness.OnlyASCII && !kind.judges(),
		MaxBlockMiB: t.command.Harness.MaxBlockMiB,
		Words:       t.mutatorWords(),
	})
}
