package executor

import (
	"slices"
	"strings"

	"fizz/server/abi"
	"fizz/server/trace"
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
	if t.Source != trace.Stdin && t.Source != trace.File {
		return t.Program.Obstacles
	}
	return slices.DeleteFunc(slices.Clone(t.Program.Obstacles), func(name string) bool {
		return slices.Contains(reading, name) || slices.Contains(opening, name)
	})
}

func (t *Target) resettable() bool { return t.Source != trace.Harness && len(t.Obstacles()) == 0 }

// These leave no state outside a harness's globals, its thread-local variables and its heap.
var containable = append(strings.Fields(`_Znwm _Znam _Znwj _Znaj _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj
	__cxa_guard_acquire __cxa_guard_release __cxa_guard_abort __cxa_atexit __cxa_pure_virtual __dso_handle
	__gxx_personality_v0 _Unwind_Resume _ZSt9terminatev __cxa_begin_catch`),
	"a constructor", "a destructor", "a thread-local variable")

// restorable reports whether restoring a harness's variables mends a run that ended early.
func (t *Target) restorable() bool {
	return t.Source == trace.Harness && !slices.ContainsFunc(t.Program.Obstacles, func(name string) bool {
		// C++'s type information is constant, and its helpers that throw only allocate.
		return !slices.Contains(containable, name) && !strings.HasPrefix(name, "_ZTV") &&
			!strings.HasPrefix(name, "_ZTI") && !strings.Contains(name, "__throw_")
	})
}

func (t *Target) uses(names ...string) bool {
	return slices.ContainsFunc(t.Program.Obstacles, func(name string) bool { return slices.Contains(names, name) })
}

// locks reports whether a run that is cut short could leave the next one waiting for ever.
func (t *Target) locks() bool {
	return t.uses("pthread_mutex_lock", "pthread_rwlock_rdlock", "pthread_rwlock_wrlock", "pthread_spin_lock",
		"mtx_lock", "sem_wait", "flock", "lockf", "_ZNSt3__15mutex4lockEv")
}

// A fork copies no thread, so then each process that runs inputs calls LLVMFuzzerInitialize.
func (t *Target) initializesLate() bool { return t.Source == trace.Harness && t.threaded }

func (t *Target) setup(kind Kind) abi.Setup {
	return abi.Setup{
		InProcess: kind == InProcess, Resettable: t.resettable(), Quiet: kind != Spawn, Source: t.Source,
		InitializeLate: t.initializesLate(), Locks: t.locks(), Opens: !t.resettable() || t.uses(opening...),
		Sanitizer: t.sanitizer, Libraries: t.libraries, Restorable: t.restorable(),
	}
}
