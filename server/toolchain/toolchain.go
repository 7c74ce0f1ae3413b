// Package toolchain finds a clang, the LLVM tools of its version, and fizz's plugin and runtimes.
package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Toolchain is a set of programs and libraries that fit together. Its fields are paths.
type Toolchain struct {
	Major int // LLVM's version

	Clang, Opt, Link, Nm, Symbolizer string
	Plugin                           string

	lib library
}

// Find is FindCompiler for those who also need Opt, Link and Nm.
func Find(ctx context.Context, clang, lib string) (*Toolchain, error) {
	t, err := FindCompiler(ctx, clang, lib)
	if err != nil {
		return nil, err
	}
	for _, tool := range []string{t.Opt, t.Link, t.Nm} {
		if _, err := os.Stat(tool); err != nil {
			return nil, fmt.Errorf("%s comes without its LLVM tools: %w; "+
				"install them (on Debian: apt install llvm-%d)", t.Clang, err, t.Major)
		}
	}
	return t, nil
}

// FindCompiler returns the toolchain of a clang. An empty clang means FIZZ_CLANG, or else one on
// PATH that has a plugin. An empty lib means FIZZ_LIB, or else ../lib/fizz from the executable.
func FindCompiler(ctx context.Context, clang, lib string) (*Toolchain, error) {
	l, err := findLibrary(lib)
	if err != nil {
		return nil, err
	}
	versions := l.versions()
	if len(versions) == 0 {
		return nil, fmt.Errorf("fizz's plugin is not in %s; run make in fizz's source folder, "+
			"or set FIZZ_LIB to the folder that holds it", l)
	}
	names := []string{cmp.Or(clang, os.Getenv("FIZZ_CLANG"))}
	if names[0] == "" {
		names[0] = "clang"
		for _, v := range versions {
			names = append(names, fmt.Sprintf("clang-%d", v))
		}
	}
	var first error
	for _, name := range names {
		for _, candidate := range onPath(name) {
			t, err := inspect(ctx, candidate, l)
			if err == nil {
				return t, nil
			}
			if first == nil || errors.Is(first, errWrapper) {
				first = err
			}
		}
	}
	return nil, fmt.Errorf("%w; to use clang %[2]d, install it (on Debian: apt install clang-%[2]d llvm-%[2]d) "+
		"or name it with --clang or FIZZ_CLANG", first, versions[0])
}

func inspect(ctx context.Context, clang string, l library) (*Toolchain, error) {
	in, err := identify(ctx, clang)
	if err != nil {
		return nil, err
	}
	plugin, err := l.plugin(in)
	if err != nil {
		return nil, err
	}
	bin := filepath.Join(in.root, "bin")
	return &Toolchain{
		Major:      in.major,
		Clang:      clang,
		Opt:        filepath.Join(bin, "opt"),
		Link:       filepath.Join(bin, "llvm-link"),
		Nm:         filepath.Join(bin, "llvm-nm"),
		Symbolizer: filepath.Join(bin, "llvm-symbolizer"),
		Plugin:     plugin,
		lib:        l,
	}, nil
}
