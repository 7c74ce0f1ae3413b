package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// library is the folder with the plugins and runtimes that came with fizz.
type library struct {
	folder string
	// named is set if the user chose the folder. A missing part is then an error, and fizz does not build it.
	named bool
}

func findLibrary(lib string) (library, error) {
	lib = cmp.Or(lib, os.Getenv("FIZZ_LIB"))
	if lib != "" {
		absolute, err := filepath.Abs(lib)
		return library{absolute, true}, err
	}
	self, err := os.Executable() // on Linux, with symbolic links resolved
	if err != nil {
		return library{}, fmt.Errorf("cannot find fizz's own folder: %w; set FIZZ_LIB to its lib/fizz", err)
	}
	return library{folder: filepath.Join(filepath.Dir(self), "..", "lib", "fizz")}, nil
}

const pluginName = "fizz-llvm%d.so"

// versions lists the LLVM versions that have a plugin, newest first.
func (l library) versions() []int {
	entries, _ := os.ReadDir(l.folder) // a folder that cannot be read has none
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

func (l library) path(p part) string { return filepath.Join(l.folder, p.file) }

// PluginState says where the plugin for a clang comes from.
type PluginState int

// The states, best first.
const (
	Shipped PluginState = iota
	Cached
	Buildable
	Unavailable
)

func (s PluginState) String() string {
	return [...]string{"plugin installed", "plugin in the cache", "plugin will be built on first use", "no plugin"}[s]
}

// state says where the plugin for an installation comes from. If it is Unavailable, the error says why.
func (l library) state(in installation) (PluginState, error) {
	plugin := pluginPart(in.major)
	if exists(l.path(plugin)) {
		return Shipped, nil
	}
	lack := fmt.Sprintf("%s is LLVM %d, for which fizz has no plugin yet", in.clang, in.major)
	names := fmt.Sprint(l.versions())
	if names != "[]" {
		lack = fmt.Sprintf("%s is LLVM %d, but fizz's plugin was built for LLVM %s", in.clang, in.major, names[1:len(names)-1])
	}
	if in.major < oldestLLVM {
		return Unavailable, fmt.Errorf("%s is LLVM %d, but fizz needs %d or later", in.clang, in.major, oldestLLVM)
	}
	if l.named {
		return Unavailable, fmt.Errorf("%s; run make plugin CLANG=%s in fizz's source folder, or unset FIZZ_LIB", lack, in.clang)
	}
	c, err := openCache(in)
	switch {
	case err != nil:
		return Unavailable, err
	case c.has(plugin):
		return Cached, nil
	case exists(filepath.Join(in.root, "include", "llvm", "Passes", "PassBuilder.h")):
		return Buildable, nil
	}
	return Unavailable, fmt.Errorf("%s; fizz builds one if you install LLVM's headers (on Debian: apt install llvm-%d-dev)",
		lack, in.major)
}

// provide returns the path of the first part. If the library lacks that part, provide builds it in the
// cache, and at the same time builds any of the other parts that the library lacks.
func (l library) provide(ctx context.Context, in installation, first part, others ...part) (string, error) {
	shipped := func(p part) bool { return exists(l.path(p)) }
	if shipped(first) {
		return l.path(first), nil
	}
	if l.named {
		return "", fmt.Errorf("fizz's %d-bit runtime is missing: there is no %s; run make in fizz's source folder",
			first.bits, l.path(first))
	}
	c, err := openCache(in)
	if err != nil {
		return "", err
	}
	return c.path(first), c.provide(ctx, append([]part{first}, slices.DeleteFunc(others, shipped)...)...)
}
