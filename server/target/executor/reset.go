package executor

import (
	"os"
	"slices"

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

func (t *Target) needsOnlyInput() bool { return t.needs().Without(abi.ReadsInput, 0).None() }

// Deterministic reports whether the program does the same in every new process.
func (t *Target) Deterministic() bool {
	readsOnlyInput := t.Source.Untyped() && t.Source != trace.Harness && t.needsOnlyInput()
	return (t.onlyComputes() || readsOnlyInput) && !t.clock
}

// keepsStateInVariables reports whether restoring a harness's variables, as they were after its
// start, undoes a run that has ended early.
func (t *Target) keepsStateInVariables() bool {
	return t.needs().Without(abi.Contained, abi.Constructor|abi.Destructor|abi.ThreadLocal).None()
}

// onlyComputes reports whether restoring the program's variables undoes a run of its main.
// It may read standard input, but not with getline, which would resize a block of the arena.
func (t *Target) onlyComputes() bool {
	if t.Source == trace.Stdin {
		return t.needsOnlyInput() && !t.calls("getline", "getdelim")
	}
	return t.Source == trace.Nondet && t.needs().None()
}

// WhyNotInProcess says why each input needs a process of its own, or is empty.
func (t *Target) WhyNotInProcess() string {
	l, _ := t.learned.get()
	switch {
	case t.Source == trace.Harness || t.onlyComputes():
		return ""
	case l.startsThreads:
		return "it starts threads before main"
	case t.Sanitizers.Has(func(s sanitizer.Sanitizer) bool { return s.HasThread }):
		return "its sanitizer has a thread of its own"
	case !t.canSnapshot:
		return "this kernel or container does not allow snapshots, which need seccomp, /proc/self/pagemap " +
			"and Linux 5.9, or 6.7 under MemorySanitizer"
	default:
		return ""
	}
}

// reset decides how an executor of that kind undoes a run before the next.
func (t *Target) reset(kind Kind, l lessons) abi.Reset {
	keepsHarness := kind == InProcess && t.Source == trace.Harness
	switch {
	case keepsHarness && t.keepsStateInVariables() && !t.entersMain() && !l.distrustsCuts && !l.startsThreads:
		return abi.ResetKeepRestore
	case keepsHarness, kind == Shown:
		return abi.ResetKeep
	case kind == InProcess && t.onlyComputes():
		return abi.ResetRestore
	case kind == InProcess && t.WhyNotInProcess() == "":
		return abi.ResetSnapshot
	case kind == Fork && t.onlyComputes():
		return abi.ResetForkArena
	default:
		return abi.ResetFork
	}
}

// bindsNow reports whether the loader is to resolve all symbols at the start. A snapshot would undo
// that work after each run. But dlopen would then refuse a library with a symbol that nothing defines.
func (t *Target) bindsNow(reset abi.Reset, l lessons) bool {
	return reset == abi.ResetSnapshot && !l.bindsLazily && !t.Program.Needs.Uses(abi.LoadsLibrary) &&
		os.Getenv(bindNow) == ""
}

func (t *Target) calls(names ...string) bool {
	return slices.ContainsFunc(t.Program.Needs.Outside, func(s program.Symbol) bool { return slices.Contains(names, s.Name) })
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
	reset := t.reset(kind, l)
	return t.place(abi.Setup{
		Source:   t.Source,
		Reset:    reset,
		TestComp: t.TestComp,

		Judge:        kind.judges(),
		Quiet:        kind != Spawn && kind != Shown,
		ExitAfterCut: t.cutsAreUnsafe() || l.distrustsCuts || kind == Shown,
		Opens:        !t.onlyComputes(),
		SetsLocale:   t.calls("setlocale"),
		BindsNow:     t.bindsNow(reset, l),
		WantsExits:   t.command.WantsExits,
		WantsCuts:    t.wantedCuts(),
		MaySkipWaits: !kind.judges() && t.maySkipWaits(l),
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
