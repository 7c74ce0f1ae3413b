package executor

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"fizz/server/target/abi"
)

// checkInputArgs refuses Command.InputArgs where it is not safe, or where it is not clear where the
// input goes. The runtime checks the kernel again, and ends rather than run the program unconfined.
func (c *Command) checkInputArgs() error {
	if !c.InputArgs {
		return nil
	}
	marked := slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return !hasInputMark(arg) })
	if len(marked) > 1 || len(marked) == 1 && marked[0] != InputMark {
		return errors.New("under --input-args there is no input file, and @@ only says where the made-up arguments go; " +
			"give it at most once, as an argument of its own")
	}
	_, _, failure := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if failure != 0 {
		return fmt.Errorf("--input-args needs Landlock, which this kernel or container does not offer (%w), "+
			"so made-up arguments could change any of your files; use Linux 5.13 or later with landlock in its lsm= list, "+
			"and in a container allow the landlock system calls", failure)
	}
	return nil
}

// checkTakesArguments refuses a program whose main would not see the input.
func (t *Target) checkTakesArguments(hello abi.Hello) error {
	var cause string
	switch {
	case !hello.Main || hello.Driver:
		cause = "is a harness"
	case t.Program.Verifier:
		cause = "takes its input from __VERIFIER_nondet_*"
	case hello.Entry && !hello.Harness && !hello.UsesArguments:
		cause = "has a main without parameters"
	default:
		return nil
	}
	return fmt.Errorf("%s %s, so it would not read a command line; leave out --input-args", t.path, cause)
}
