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

// obstacles are the reasons why a reset cannot restore the program.
func (t *Target) obstacles() []string {
	if t.Source != trace.Stdin && t.Source != trace.File {
		return t.Program.Obstacles
	}
	return slices.DeleteFunc(slices.Clone(t.Program.Obstacles), func(name string) bool {
		return slices.Contains(reading, name) || slices.Contains(opening, name)
	})
}

func (t *Target) resettable() bool { return t.Source != trace.Harness && len(t.obstacles()) == 0 }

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
		Sanitizer: t.sanitizer, Libraries: t.libraries,
	}
}
