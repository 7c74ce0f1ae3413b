package executor

import (
	"os"
	"path/filepath"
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

// arguments are those for a target that runs in its scratch folder.
func (t *Target) arguments() []string {
	args := slices.Clone(t.args)
	for i, arg := range args {
		if strings.Contains(arg, InputMark) {
			args[i] = strings.ReplaceAll(arg, InputMark, "./"+abi.InputName)
		} else if option, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
			args[i] = option + "=" + anchored(value)
		} else {
			args[i] = anchored(arg)
		}
	}
	return args
}

// anchored makes the name of an existing file absolute. A lone dot seldom means a folder.
func anchored(name string) string {
	if _, err := os.Stat(name); err != nil || name == "." || filepath.IsAbs(name) {
		return name
	}
	here, err := os.Getwd()
	if err != nil {
		return name
	}
	return here + "/" + name
}
