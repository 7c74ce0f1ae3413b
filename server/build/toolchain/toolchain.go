// Package toolchain finds a clang, the LLVM tools of its version, and fizz's plugin and runtimes.
// It builds any plugin or runtime that was not installed with fizz.
package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// The plugin is known to build with these versions. fizz tries a newer clang if the user names it.
const oldestLLVM, newestLLVM = 14, 22

// Toolchain is a set of programs and libraries that fit together. Its fields are paths.
type Toolchain struct {
	Major int // LLVM's version

	Clang, Opt, Link, Nm, Symbolizer string
	Plugin                           string
	// Include is the folder of fizz.h, beside that of the libraries.
	Include string

	provide func(first part, others ...part) (string, error)
}

// Runtime returns the archive that an executable of 32 or 64 bits is linked with.
func (t *Toolchain) Runtime(bits int) (string, error) {
	return t.provide(runtimePart(bits), shimPart(bits))
}

// Shim returns the archive that stands in for the runtime in a shared library.
func (t *Toolchain) Shim(bits int) (string, error) {
	return t.provide(shimPart(bits), runtimePart(bits))
}

// Find is FindCompiler for those who also need Opt, Link and Nm.
func Find(ctx context.Context, clang, lib string) (*Toolchain, error) {
	return find(ctx, clang, lib, "opt", "llvm-link", "llvm-nm")
}

// FindCompiler returns the toolchain of a clang.
//
// If clang is empty, it takes FIZZ_CLANG. Without that, it takes the first clang on PATH whose plugin
// came with fizz, or else the first whose plugin can be built.
//
// lib is the folder of plugins and runtimes. If it is empty, FindCompiler takes FIZZ_LIB. Without that,
// it takes ../lib/fizz relative to the executable, and builds what is missing in the user's cache.
//
// ctx also applies to later builds of a runtime, by Runtime and Shim.
func FindCompiler(ctx context.Context, clang, lib string) (*Toolchain, error) {
	return find(ctx, clang, lib)
}

func find(ctx context.Context, clang, lib string, tools ...string) (*Toolchain, error) {
	l, err := findLibrary(lib)
	if err != nil {
		return nil, err
	}
	in, err := choose(ctx, clang, l, tools)
	if err != nil {
		return nil, err
	}
	t := &Toolchain{
		Major: in.major, Clang: in.clang,
		Opt: in.tool("opt"), Link: in.tool("llvm-link"), Nm: in.tool("llvm-nm"), Symbolizer: in.tool("llvm-symbolizer"),
		Include: filepath.Join(l.folder, "..", "..", "include"),
		provide: func(first part, others ...part) (string, error) { return l.provide(ctx, in, first, others...) },
	}
	if t.Plugin, err = t.provide(pluginPart(in.major), runtimePart(64), shimPart(64)); err != nil {
		return nil, err
	}
	return t, nil
}

func choose(ctx context.Context, clang string, l library, tools []string) (best installation, err error) {
	versions := l.versions()
	if l.named && len(versions) == 0 {
		return best, fmt.Errorf("fizz's plugin is not in %s; run make in fizz's source folder, "+
			"or set FIZZ_LIB to the folder that holds it", l.folder)
	}
	var first error
	bestState := Unavailable
	for _, candidate := range candidates(cmp.Or(clang, os.Getenv("FIZZ_CLANG")), versions) {
		in, state, err := inspect(ctx, candidate, l, tools)
		if state == Cached {
			state = Buildable // or else filling the cache could change the choice in the middle of a build
		}
		if state < bestState {
			best, bestState = in, state
		}
		if bestState == Shipped || bestState == Buildable && len(versions) == 0 {
			break
		}
		if first == nil || errors.Is(first, errWrapper) {
			first = err
		}
	}
	switch {
	case bestState != Unavailable:
		return best, nil
	case len(versions) == 0:
		return best, fmt.Errorf("%w; fizz needs clang and its LLVM (on Debian: apt install clang llvm-dev), "+
			"on PATH or named with --clang or FIZZ_CLANG", first)
	}
	return best, fmt.Errorf("%w; to use clang %[2]d, install it (on Debian: apt install clang-%[2]d llvm-%[2]d) "+
		"or name it with --clang or FIZZ_CLANG", first, versions[0])
}

// candidates lists the programs on PATH that have this name, best first. If name is empty, it lists
// every clang and clang-N.
func candidates(name string, shipped []int) []string {
	found := onPath(cmp.Or(name, "clang"))
	if name != "" {
		return found
	}
	versions := slices.Clone(shipped)
	for v := newestLLVM; v >= oldestLLVM; v-- {
		if !slices.Contains(shipped, v) {
			versions = append(versions, v)
		}
	}
	for _, v := range versions {
		programs := onPath(fmt.Sprintf("clang-%d", v))
		if filepath.IsAbs(programs[0]) {
			found = append(found, programs...)
		}
	}
	return found
}

func inspect(ctx context.Context, clang string, l library, tools []string) (installation, PluginState, error) {
	in, err := identify(ctx, clang)
	if err != nil {
		return in, Unavailable, err
	}
	state, err := l.state(in)
	if err != nil {
		return in, state, err
	}
	for _, tool := range tools {
		if _, err := os.Stat(in.tool(tool)); err != nil {
			return in, Unavailable, fmt.Errorf("%s comes without its LLVM tools: %w; "+
				"install them (on Debian: apt install llvm-%d)", clang, err, in.major)
		}
	}
	return in, state, nil
}

// Compiler is a clang on PATH.
type Compiler struct {
	Clang  string
	Major  int
	Plugin PluginState
}

// Survey lists the LLVM versions whose plugins came with fizz, and one clang of each version on
// PATH. It builds nothing.
func Survey(ctx context.Context) (shipped []int, found []Compiler, err error) {
	l, err := findLibrary("")
	if err != nil {
		return nil, nil, err
	}
	shipped = l.versions()
	for _, clang := range candidates("", shipped) {
		in, state, _ := inspect(ctx, clang, l, nil) // the state says enough
		if in.major != 0 && !slices.ContainsFunc(found, func(c Compiler) bool { return c.Major == in.major }) {
			found = append(found, Compiler{clang, in.major, state})
		}
	}
	return shipped, found, nil
}
