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

// Command returns the clang that does what the arguments ask, with fizz's additions. With cxx it
// acts as clang++. An empty lib is as for toolchain.Find.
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
	var before, after []string
	if l.compiles && !l.preprocesses {
		before = append(CompileFlags(tools), l.againstMerging()...)
	}
	// After a flag that lacks its value, ours would be taken for it.
	if l.linkable && !l.preprocesses && !l.stops && l.pending == "" {
		if after, err = l.linkFlags(tools); err != nil {
			return nil, err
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

// Exec replaces this process with Command's, so it returns only an error.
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
		// The harness may be in an archive. Builds count on the math library that libFuzzer brings.
		flags = append(flags, "-Wl,--undefined="+Harness, "-lm")
	}
	if l.noLibraries {
		flags = append(flags, "-lgcc", "-lgcc_eh", "-lc") // what the runtime needs
	}
	return flags, err
}

// Quietly keeps -Werror from failing on flags that the user did not give.
func Quietly(flags []string) []string {
	if len(flags) == 0 {
		return nil
	}
	return slices.Concat([]string{"--start-no-unused-arguments"}, flags, []string{"--end-no-unused-arguments"})
}
