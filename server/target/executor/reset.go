package executor

import (
	"slices"
	"strings"

	"fizz/server/target/abi"
	"fizz/server/target/sanitizer"
	"fizz/server/target/trace"
)

// The pass counts these as obstacles, but rt/streams.c can undo them in a program that reads bytes.
var (
	reading = strings.Fields(`stdin read pread pread64 fread fread_unlocked getc fgetc getchar getc_unlocked
		fgetc_unlocked getchar_unlocked __uflow ungetc fgets fgets_unlocked getline getdelim scanf fscanf vscanf
		vfscanf __isoc99_scanf __isoc99_fscanf __isoc99_vscanf __isoc99_vfscanf __isoc23_scanf __isoc23_fscanf
		__isoc23_vscanf __isoc23_vfscanf __read_chk __fread_chk __fgets_chk fseek fseeko fseeko64 ftell ftello
		ftello64 rewind lseek lseek64 feof ferror clearerr fileno isatty stat stat64 fstat fstat64 access`)
	opening = strings.Fields("fopen fopen64 fdopen fclose open open64 close")
)

// Obstacles are the reasons why a reset cannot restore the program.
func (t *Target) Obstacles() []string {
	obstacles := slices.Clone(t.Program.Obstacles)
	if t.Source == trace.Stdin || t.Source == trace.File {
		obstacles = slices.DeleteFunc(obstacles, func(name string) bool {
			return slices.Contains(reading, name) || slices.Contains(opening, name)
		})
	}
	// In both cases another's variables lie among the program's, and its heap does not.
	if t.static {
		obstacles = append(obstacles, "a statically linked C library")
	}
	if len(t.Sanitizers.Set) > 0 && !slices.Contains(obstacles, "a sanitizer") {
		obstacles = append(obstacles, "a sanitizer")
	}
	return obstacles
}

// Deterministic reports whether the program does the same in every new process.
func (t *Target) Deterministic() bool { return t.resettable() && !t.clock }

func (t *Target) resettable() bool { return t.Source != trace.Harness && len(t.Obstacles()) == 0 }

// These leave no state outside a harness's globals, its thread-local variables and its heap.
var containable = append(strings.Fields(`_Znwm _Znam _Znwj _Znaj _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj
	__cxa_guard_acquire __cxa_guard_release __cxa_guard_abort __cxa_atexit __cxa_pure_virtual __dso_handle
	__gxx_personality_v0 _Unwind_Resume _ZSt9terminatev __cxa_begin_catch`),
	"a constructor", "a destructor", "a thread-local variable")

// restorable reports whether restoring a harness's variables mends a run that ended early.
func (t *Target) restorable() bool {
	return t.Source == trace.Harness && !slices.ContainsFunc(t.Obstacles(), func(name string) bool {
		// C++'s type information is constant, and its helpers that throw only allocate.
		return !slices.Contains(containable, name) && !strings.HasPrefix(name, "_ZTV") &&
			!strings.HasPrefix(name, "_ZTI") && !strings.Contains(name, "__throw_")
	})
}

func (t *Target) uses(names ...string) bool {
	return slices.ContainsFunc(t.Program.Obstacles, func(name string) bool { return slices.Contains(names, name) })
}

// cutsSpoil reports whether a run that is cut short could leave the next one waiting for ever, or
// mislead a sanitizer.
func (t *Target) cutsSpoil() bool {
	return t.Sanitizers.Has(func(s sanitizer.Sanitizer) bool { return s.FollowsCalls }) ||
		t.uses("pthread_mutex_lock", "pthread_rwlock_rdlock", "pthread_rwlock_wrlock", "pthread_spin_lock",
			"mtx_lock", "sem_wait", "flock", "lockf", "_ZNSt3__15mutex4lockEv")
}

func (k Kind) judges() bool { return k == Judge || k == Spawn }

func (t *Target) setup(kind Kind, l lessons) abi.Setup {
	return t.place(abi.Setup{
		InProcess: kind == InProcess, Judge: kind.judges(), Quiet: kind != Spawn, Source: t.Source,
		Resettable: t.resettable() && !kind.judges(), Restorable: t.restorable() && !l.distrustsCuts,
		CutsSpoil: t.cutsSpoil() || l.distrustsCuts, Opens: !t.resettable() || t.uses(opening...),
		Late: l.startsThreads, Sites: len(t.Program.Sites), Slots: t.Program.Slots(),
		AbortsEnd: t.TestComp, WantsExits: t.command.WantsExits, Primers: l.primersFor(kind),
		Sanitizer: abi.Code{Start: t.Sanitizers.Start, End: t.Sanitizers.End}, Libraries: t.libraries,
	})
}
