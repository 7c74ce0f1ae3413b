package executor

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

// InputMark stands for the input file in a target's arguments.
const InputMark = "@@"

// defaultInputName has no extension, which could mislead a program.
const defaultInputName = "input"

// inputMarks matches each InputMark. Of three @ in a row the first stays, as in the @FILE of a compiler.
var inputMarks = regexp.MustCompile(`@?@@`)

// ReplaceInputMark puts a path in the place of each InputMark.
func ReplaceInputMark(arg, path string) string {
	return inputMarks.ReplaceAllStringFunc(arg, func(mark string) string { return strings.TrimSuffix(mark, InputMark) + path })
}

// CheckInputName refuses a Command.InputName that is not a plain file name.
func CheckInputName(name string) error {
	if strings.Contains(name, "/") || len(name) > unix.NAME_MAX || slices.Contains([]string{"", ".", "..", abi.NestedName}, name) {
		return fmt.Errorf("%.80q cannot be the input file's name; give one without a folder, such as input.png", name)
	}
	return nil
}

func (c *Command) inputName() string { return cmp.Or(c.InputName, defaultInputName) }

func (c *Command) takesFile() bool { return slices.ContainsFunc(c.Args, hasInputMark) }

func hasInputMark(arg string) bool { return strings.Contains(arg, InputMark) }

func (t *Target) source(hello abi.Hello) trace.Source {
	switch {
	case hello.Harness && !hello.Main, t.entersMain():
		return trace.Harness
	case t.Program.Verifier:
		return trace.Nondet
	case t.command.takesFile():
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
	if t.command.InputArgs {
		return t.command.Args // the runtime replaces the mark
	}
	if t.command.Folder == "" {
		inputFolder = "." // where it runs
	}
	args := slices.Clone(t.command.Args)
	for i, arg := range args {
		args[i] = ReplaceInputMark(arg, inputFolder+"/"+t.command.inputName())
	}
	return args
}

// place says where and how the target starts.
func (t *Target) place(s abi.Setup) abi.Setup {
	s.Folder, s.Depth, s.Staged = t.command.Folder, t.staging.depth, t.staging.entries
	s.InputName, s.TakesFile = t.command.inputName(), t.command.takesFile()
	s.EntersMain, s.Confined = t.entersMain(), t.command.InputArgs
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
