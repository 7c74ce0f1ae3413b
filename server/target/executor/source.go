package executor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

// InputMark stands for the input file in a target's arguments.
const InputMark = "@@"

func hasInputMark(arg string) bool { return strings.Contains(arg, InputMark) }

func (t *Target) source(hello abi.Hello) trace.Source {
	switch {
	case hello.Harness && !hello.Main:
		return trace.Harness
	case t.Program.Verifier:
		return trace.Nondet
	case slices.ContainsFunc(t.command.Args, hasInputMark):
		return trace.File
	case hello.Harness: // its main is a driver for running without a fuzzer
		return trace.Harness
	case t.Program.Needs.None(): // it calls nothing that could read
		return trace.Nondet
	default:
		return trace.Stdin
	}
}

// arguments are those for a target whose input file is in that folder.
func (t *Target) arguments(inputFolder string) []string {
	if t.command.Folder == "" {
		inputFolder = "." // where it runs
	}
	args := slices.Clone(t.command.Args)
	for i, arg := range args {
		args[i] = strings.ReplaceAll(arg, InputMark, inputFolder+"/"+abi.InputName)
	}
	return args
}

// place says where the target runs.
func (t *Target) place(s abi.Setup) abi.Setup {
	s.Folder, s.Depth, s.Staged = t.command.Folder, t.staging.depth, t.staging.entries
	return s
}

// anchored makes the name of an existing file absolute.
func anchored(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	if _, err := os.Stat(name); err != nil {
		return name
	}
	here, err := os.Getwd()
	if err != nil {
		return name
	}
	return here + "/" + name
}
