// Package toolchain finds a clang, the LLVM tools of its version, and fizz's plugin and runtimes.
package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Toolchain is a set of programs and libraries that fit together. Its fields are paths.
type Toolchain struct {
	Major int // LLVM's version

	Clang, Opt, Link, Nm string
	Plugin               string

	lib string
}

// Find returns the toolchain of a clang. An empty clang means FIZZ_CLANG, or else one on PATH
// that has a plugin. An empty lib means FIZZ_LIB, or else ../lib/fizz from the executable.
func Find(ctx context.Context, clang, lib string) (*Toolchain, error) {
	lib, err := library(lib)
	if err != nil {
		return nil, err
	}
	versions := pluginVersions(lib)
	if len(versions) == 0 {
		return nil, fmt.Errorf("fizz's plugin is not in %s; run make in fizz's source folder, "+
			"or set FIZZ_LIB to the folder that holds it", lib)
	}
	candidates := []string{cmp.Or(clang, os.Getenv("FIZZ_CLANG"))}
	if candidates[0] == "" {
		candidates[0] = "clang"
		for _, v := range versions {
			candidates = append(candidates, fmt.Sprintf("clang-%d", v))
		}
	}
	var first error
	for _, candidate := range candidates {
		t, err := inspect(ctx, candidate, lib, versions)
		if err == nil {
			return t, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

// Runtime returns the runtime archive for 32 or 64 bits.
func (t *Toolchain) Runtime(bits int) (string, error) {
	path := filepath.Join(t.lib, fmt.Sprintf("libfizzrt%d.a", bits))
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("fizz's %d-bit runtime is missing: %w; run make in fizz's source folder",
			bits, err)
	}
	return path, nil
}

func library(lib string) (string, error) {
	if lib = cmp.Or(lib, os.Getenv("FIZZ_LIB")); lib != "" {
		return filepath.Abs(lib)
	}
	self, err := os.Executable() // on Linux, with symbolic links resolved
	if err != nil {
		return "", fmt.Errorf("cannot find fizz's own folder: %w; set FIZZ_LIB to its lib/fizz", err)
	}
	return filepath.Join(filepath.Dir(self), "..", "lib", "fizz"), nil
}

const pluginName = "fizz-llvm%d.so"

// pluginVersions lists the LLVM versions that have a plugin, newest first.
func pluginVersions(lib string) []int {
	entries, _ := os.ReadDir(lib) // a folder that cannot be read has none
	var versions []int
	for _, e := range entries {
		var v int
		if _, err := fmt.Sscanf(e.Name(), pluginName, &v); err == nil {
			versions = append(versions, v)
		}
	}
	slices.Sort(versions)
	slices.Reverse(versions)
	return versions
}

func inspect(ctx context.Context, clang, lib string, versions []int) (*Toolchain, error) {
	remedy := fmt.Sprintf("install clang %[1]d (on Debian: apt install clang-%[1]d llvm-%[1]d), "+
		"or name it with --clang", versions[0])

	// The resource folder is ROOT/lib/clang/VERSION, also behind a wrapper such as ccache.
	out, err := exec.CommandContext(ctx, clang, "-print-resource-dir").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot run the compiler %s as clang: %w; %s", clang, err, remedy)
	}
	resources := strings.TrimSpace(string(out))
	version, _, _ := strings.Cut(filepath.Base(resources), ".")
	major, err := strconv.Atoi(version)
	if err != nil {
		return nil, fmt.Errorf("the compiler %s is not clang; %s", clang, remedy)
	}
	if !slices.Contains(versions, major) {
		return nil, fmt.Errorf("%s is LLVM %d, but fizz's plugin was built for LLVM %s; "+
			"run make plugin CLANG=%[1]s in fizz's source folder, or %[4]s",
			clang, major, strings.Trim(fmt.Sprint(versions), "[]"), remedy)
	}

	bin := filepath.Join(resources, "..", "..", "..", "bin")
	t := &Toolchain{
		Major:  major,
		Clang:  clang,
		Opt:    filepath.Join(bin, "opt"),
		Link:   filepath.Join(bin, "llvm-link"),
		Nm:     filepath.Join(bin, "llvm-nm"),
		Plugin: filepath.Join(lib, fmt.Sprintf(pluginName, major)),
		lib:    lib,
	}
	for _, tool := range []string{t.Opt, t.Link, t.Nm} {
		if _, err := os.Stat(tool); err != nil {
			return nil, fmt.Errorf("%s comes without its LLVM tools: %w; "+
				"install them (on Debian: apt install llvm-%d)", clang, err, major)
		}
	}
	return t, nil
}
