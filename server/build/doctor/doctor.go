// Package doctor checks that a machine can build and run targets, by doing so.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"fizz/server/build/toolchain"
)

// Check is the result of trying one thing.
type Check struct {
	Name string
	// Required says that fizz cannot be used without it.
	Required bool
	// Found describes what works. If the check failed, Err gives the cause and the remedy.
	Found string
	Err   error
}

type doctor struct {
	clang, lib string
	tools      *toolchain.Toolchain
	temp       string
}

// Run reports each check as it ends, and stops after a required one has failed. It returns whether
// fizz is usable. Clang and lib are as for toolchain.Find.
func Run(ctx context.Context, clang, lib string, report func(Check)) (bool, error) {
	temp, err := os.MkdirTemp("", "fizz-doctor-")
	if err != nil {
		return false, fmt.Errorf("cannot make a folder to build in: %w; set TMPDIR to another", err)
	}
	defer os.RemoveAll(temp) //nolint:errcheck // nothing is lost
	d := &doctor{clang: clang, lib: lib, temp: temp}
	for _, c := range []struct {
		name     string
		required bool
		try      func(context.Context) (string, error)
	}{
		{"clang and plugin", true, d.findTools},
		{"64-bit targets", true, d.plain},
		{"32-bit targets", false, d.narrow},
		{"fizz-cc, C++, libraries", false, d.wrapped},
		{"sanitizers", false, d.sanitized},
		{"symbolizer", false, d.symbolizer},
		{"gdb", false, debugger},
	} {
		found, err := c.try(ctx)
		if ctx.Err() != nil {
			return false, errors.New("interrupted before the checks were done")
		}
		report(Check{c.name, c.required, found, err})
		if err != nil && c.required {
			return false, nil
		}
	}
	return true, nil
}

func (d *doctor) findTools(ctx context.Context) (_ string, err error) {
	if d.tools, err = toolchain.Find(ctx, d.clang, d.lib); err != nil {
		return "", err
	}
	return fmt.Sprintf("%s (LLVM %d), %s", d.tools.Clang, d.tools.Major, d.tools.Plugin), nil
}

// symbolizer makes a sanitized target crash. The report has source lines only if a symbolizer is installed.
func (d *doctor) symbolizer(ctx context.Context) (string, error) {
	if _, err := os.Stat(d.path(sanitizedTarget)); err != nil {
		return "", errors.New("not tried, since it serves only the sanitizers")
	}
	cmd := exec.CommandContext(ctx, d.path(sanitizedTarget))
	cmd.Stdin = strings.NewReader(overflowing)
	report, _ := cmd.CombinedOutput() // it fails by design
	if !strings.Contains(string(report), sourceName+":") {
		return "", fmt.Errorf("the sanitizers' reports lack source lines; install llvm-symbolizer "+
			"(on Debian: apt install llvm-%d), or name it in ASAN_SYMBOLIZER_PATH", d.tools.Major)
	}
	return "the sanitizers' reports have source lines", nil
}

func debugger(ctx context.Context) (string, error) {
	out, err := exec.CommandContext(ctx, "gdb", "--version").Output()
	if err != nil {
		return "", fmt.Errorf("%w, so fizz replay --gdb does not work; install it (on Debian: apt install gdb)", err)
	}
	version, _, _ := strings.Cut(string(out), "\n")
	return version, nil
}

func (d *doctor) path(name string) string { return filepath.Join(d.temp, name) }
