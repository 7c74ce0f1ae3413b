package main

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/urfave/cli/v2"

	"fizz/server/build/cc"
	"fizz/server/build/toolchain"
)

func wrapperCommand(name, compiler string, cxx bool) *cli.Command {
	return &cli.Command{
		Name:      name,
		Usage:     "stand in for " + compiler + " in an existing build, as fizz-" + name + " does",
		UsageText: "fizz " + name + " CLANG_ARGUMENTS",
		Description: fmt.Sprintf(`Examples:
   fizz %[1]s -O2 -fsanitize=fuzzer,address harness.c libparser.a -o target
   ./configure %[2]s="fizz %[1]s"`, name, map[bool]string{false: "CC", true: "CXX"}[cxx]),
		SkipFlagParsing: true,
		HideHelp:        true,
		Action:          func(c *cli.Context) error { return cc.Exec(c.Context, c.Args().Slice(), cxx) },
	}
}

func flagsCommand(ops *operands) *cli.Command {
	return &cli.Command{
		Name:      "flags",
		Usage:     "print the flags that fizz-cc adds, for a build that cannot change its compiler",
		UsageText: "fizz flags [flags] [compile|link|shared]",
		Description: `Without a step, it prints those for compiling and for linking an executable.
The flags for linking go after the objects and libraries.

Examples:
   clang program.c $(fizz flags)
   ./configure CFLAGS="-O2 $(fizz flags compile)" LIBS="$(fizz flags link)"`,
		Flags: []cli.Flag{widthFlag(), clangFlag()},
		Action: func(c *cli.Context) error {
			tools, err := toolchain.FindCompiler(c.Context, c.String("clang"), "")
			if err != nil {
				return err
			}
			bits := 64
			if c.Bool("m32") {
				bits = 32
			}
			flags, err := flagsFor(strings.Join(ops.files, " "), tools, bits)
			if err == nil {
				fmt.Fprintln(c.App.Writer, shellescape.QuoteCommand(flags))
			}
			return err
		},
	}
}

func flagsFor(step string, tools *toolchain.Toolchain, bits int) ([]string, error) {
	switch step {
	case "compile":
		return cc.CompileFlags(tools), nil
	case "link":
		return cc.ProgramFlags(tools, bits)
	case "shared":
		return cc.LibraryFlags(tools, bits)
	case "":
		link, err := cc.ProgramFlags(tools, bits)
		return cc.Quietly(slices.Concat(cc.CompileFlags(tools), link)), err
	}
	return nil, fmt.Errorf("unknown step %q; use one of compile, link and shared", step)
}
