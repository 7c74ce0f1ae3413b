package executor

import (
	"fmt"
	"slices"
	"strings"

	"fizz/server/abi"
	"fizz/server/trace"
)

// InputMark stands for the input file in a target's arguments.
const InputMark = "@@"

func (t *Target) source(hello abi.Hello) trace.Source {
	switch {
	case hello.Harness && !hello.Main:
		return trace.Harness
	case t.Program.Verifier:
		return trace.Nondet
	case slices.ContainsFunc(t.args, func(arg string) bool { return strings.Contains(arg, InputMark) }):
		return trace.File
	case hello.Harness: // its main is a driver for running without a fuzzer
		return trace.Harness
	case len(t.Program.Obstacles) == 0: // it calls nothing that could read
		return trace.Nondet
	default:
		return trace.Stdin
	}
}

func (t *Target) arguments() []string {
	args := slices.Clone(t.args)
	for i, arg := range args {
		args[i] = strings.ReplaceAll(arg, InputMark, fmt.Sprintf("/proc/self/fd/%d", abi.InputFD))
	}
	return args
}

func (t *Target) resettable() bool { return t.Source == trace.Nondet && len(t.Program.Obstacles) == 0 }

// locks reports whether a run that is cut short could leave the next one waiting for ever.
func (t *Target) locks() bool {
	return slices.ContainsFunc(t.Program.Obstacles, func(name string) bool {
		return strings.HasPrefix(name, "pthread_") && strings.HasSuffix(name, "lock") ||
			slices.Contains([]string{"mtx_lock", "sem_wait", "flock", "lockf"}, name)
	})
}

func (t *Target) setup(kind Kind) abi.Setup {
	return abi.Setup{
		InProcess: kind == InProcess, Resettable: t.resettable(), Quiet: kind != Spawn, Source: t.Source,
		InitializeLate: t.Source == trace.Harness && t.threaded, Locks: t.locks(),
	}
}
