package tool

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"fizz/bench/harness"
)

// Compiler builds for a tool, and takes clang's flags.
type Compiler struct {
	C, Cxx string
	// Environment holds settings in the form NAME=VALUE.
	Environment []string
	// Hash changes whenever the compiler's output may.
	Hash string
}

// For returns the command for C or C++.
func (c Compiler) For(cxx bool) []string {
	program := c.C
	if cxx {
		program = c.Cxx
	}
	return slices.Concat([]string{"env"}, c.Environment, []string{program})
}

// Clang returns the compiler that the others wrap.
func Clang() (Compiler, error) { return newCompiler("clang", "clang++") }

// Compiler implements Tool.
func (LibFuzzer) Compiler() (Compiler, error) { return Clang() }

// Compiler implements Tool. It makes the cmplog build; aflRecipe says why that is the only one.
func (AFL) Compiler() (Compiler, error) {
	compiler, err := newCompiler("afl-clang-fast", "afl-clang-fast++")
	compiler.Environment = []string{aflCmplog}
	compiler.Hash += aflCmplog
	return compiler, err
}

// Compiler implements Tool. The hash covers fizz's plugins and runtime too.
func (f *Fizz) Compiler() (Compiler, error) {
	bin := filepath.Dir(f.Command)
	lib := filepath.Join(bin, "../lib/fizz")
	parts, _ := fs.Glob(os.DirFS(lib), "*.*") // the pattern is valid
	for i, name := range parts {
		parts[i] = filepath.Join(lib, name)
	}
	return newCompiler(filepath.Join(bin, "fizz-cc"), filepath.Join(bin, "fizz-c++"), parts...)
}

func newCompiler(c, cxx string, parts ...string) (Compiler, error) {
	version, err := harness.ClangVersion()
	if err != nil {
		return Compiler{}, err
	}
	path, err := exec.LookPath(c)
	if err != nil {
		return Compiler{}, err
	}
	hash := sha256.Sum256(version)
	for _, part := range append(parts, path) {
		content, err := os.ReadFile(part)
		if err != nil {
			return Compiler{}, err
		}
		hash = sha256.Sum256(append(content, hash[:]...))
	}
	return Compiler{C: c, Cxx: cxx, Hash: fmt.Sprintf("%x", hash)}, nil
}
