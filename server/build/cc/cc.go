// Package cc stands in for clang: it adds the pass to what is compiled, and the runtime to what is linked.
package cc

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"fizz/server/build/toolchain"
)

// Command returns a clang command that has these arguments and the flags that fizz adds. With cxx it
// acts as clang++. lib is the folder of fizz's plugins; see toolchain.FindCompiler for its default.
func Command(ctx context.Context, args []string, cxx bool, lib string) (*exec.Cmd, error) {
	var l line
	args = l.read(args, 0)
	tools, err := toolchain.FindCompiler(ctx, l.clang, lib)
	if err != nil {
		return nil, err
	}
	variables, err := l.Environment()
	if err != nil {
		return nil, err
	}
	l.noCXXLibrary = l.noCXXLibrary || l.noLibraries || cxx // clang++ links it by itself
	before := sanitizersOfEnvironment()
	var after []string
	if l.compiles {
		before = append(before, l.AFLMacros()...)
	}
	if l.compiles && !l.preprocesses {
		before = slices.Concat(before, CompileFlags(tools), l.againstMerging())
	}
	// If the last flag still waits for its value, clang would take our first flag as that value.
	if l.linkable && !l.preprocesses && !l.stops && l.pending == "" {
		if after, err = l.linkFlags(tools); err != nil {
			return nil, err
		}
		if (l.Fuzzer || l.FuzzerNoLink) && !l.shared && !l.bare {
			before = append(before, BuilderFlags()...)
		}
	}
	args = slices.Concat(Quietly(before), args, Quietly(after))
	if cxx {
		args = slices.Insert(args, 0, "--driver-mode=g++")
	}
	cmd := exec.CommandContext(ctx, tools.Clang, args...)
	cmd.Env = append(os.Environ(), variables...)
	return cmd, nil
}

// Exec replaces this process with the clang that Command returns. It returns only if that fails.
func Exec(ctx context.Context, args []string, cxx bool) error {
	if os.Getenv(toolchain.Probe) != "" {
		fmt.Println(toolchain.Probe)
		os.Exit(0)
	}
	cmd, err := Command(ctx, args, cxx, "")
	if err != nil {
		return err
	}
	return fmt.Errorf("cannot start %s: %w; check it with fizz doctor",
		cmd.Path, syscall.Exec(cmd.Path, cmd.Args, cmd.Environ()))
}

func (l *line) linkFlags(tools *toolchain.Toolchain) ([]string, error) {
	bits := cmp.Or(l.bits, 64)
	if l.shared || l.bare {
		return LibraryFlags(tools, bits)
	}
	flags, err := ProgramFlags(tools, bits)
	if l.Fuzzer {
		// --undefined makes the linker look for the harness in archives too.
		flags = slices.Concat(flags, []string{"-Wl,--undefined=" + Harness}, l.libFuzzerLibraries())
	}
	if l.noLibraries {
		flags = append(flags, "-lgcc", "-lgcc_eh", "-lc") // what the runtime needs
	}
	return flags, err
}

// Quietly wraps flags so that clang does not warn if they are unused. Under -Werror, that warning
// would fail the build over a flag that the user never gave.
func Quietly(flags []string) []string {
	if len(flags) == 0 {
		return nil
	}
	return slices.Concat([]string{"--start-no-unused-arguments"}, flags, []string{"--end-no-unused-arguments"})
}
