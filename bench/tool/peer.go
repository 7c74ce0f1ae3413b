package tool

import "fizz/bench/task"

const maxInput = 4096

// endings are the functions that peer.h turns into the end of a run.
var endings = []string{"exit", "_exit", "_Exit", "abort", "__assert_fail"}

// isolate returns the command that hands a task's main and its calls of the given functions to
// the harness. It hides all else, since tasks define names like read that a peer's runtime uses.
func isolate(object string, functions ...string) []string {
	command := []string{"objcopy", object, "--keep-global-symbol=bench_main"}
	for _, name := range append([]string{"main"}, functions...) {
		command = append(command, "--redefine-sym", name+"=bench_"+name)
	}
	return command
}

// compileHarness returns the command that makes harness.o.
func compileHarness(t task.Task, width, source string) []string {
	command := []string{"clang", width, "-O2", "-fno-pie", "-c", source, "-o", "harness.o"}
	if t.M32 {
		command = append(command, "-DTASK_ILP32")
	}
	return command
}
