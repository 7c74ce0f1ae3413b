package toolchain

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// library is the folder with fizz's plugins and runtimes. Only this file knows what is in it.
type library string

func findLibrary(lib string) (library, error) {
	if lib = cmp.Or(lib, os.Getenv("FIZZ_LIB")); lib != "" {
		absolute, err := filepath.Abs(lib)
		return library(absolute), err
	}
	self, err := os.Executable() // on Linux, with symbolic links resolved
	if err != nil {
		return "", fmt.Errorf("cannot find fizz's own folder: %w; set FIZZ_LIB to its lib/fizz", err)
	}
	return library(filepath.Join(filepath.Dir(self), "..", "lib", "fizz")), nil
}

const pluginName = "fizz-llvm%d.so"

// versions lists the LLVM versions that have a plugin, newest first.
func (l library) versions() []int {
	entries, _ := os.ReadDir(string(l)) // a folder that cannot be read has none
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

// plugin returns the plugin that matches a clang.
func (l library) plugin(in installation) (string, error) {
	versions := l.versions()
	if !slices.Contains(versions, in.major) {
		names := fmt.Sprint(versions)
		return "", fmt.Errorf("%s is LLVM %d, but fizz's plugin was built for LLVM %s; "+
			"run make plugin CLANG=%[1]s in fizz's source folder", in.clang, in.major, names[1:len(names)-1])
	}
	return filepath.Join(string(l), fmt.Sprintf(pluginName, in.major)), nil
}

// Runtime returns the archive that an executable of 32 or 64 bits is linked with.
func (t *Toolchain) Runtime(bits int) (string, error) { return t.lib.archive("rt", "runtime", bits) }

// Shim returns the archive that stands in for the runtime in a shared library.
func (t *Toolchain) Shim(bits int) (string, error) {
	return t.lib.archive("shim", "runtime for libraries", bits)
}

func (l library) archive(name, what string, bits int) (string, error) {
	path := filepath.Join(string(l), fmt.Sprintf("libfizz%s%d.a", name, bits))
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("fizz's %d-bit %s is missing: %w; run make in fizz's source folder",
			bits, what, err)
	}
	return path, nil
}
