package toolchain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/toolchain"
)

// machine is a folder with a PATH, some LLVM installations and a lib/fizz of its own.
type machine struct {
	t    *testing.T
	root string
}

func newMachine(t *testing.T, plugins ...int) machine {
	m := machine{t, t.TempDir()}
	t.Setenv("PATH", m.root+"/bin")
	t.Setenv("FIZZ_LIB", m.root+"/lib")
	t.Setenv("FIZZ_CLANG", "")
	for _, v := range plugins {
		m.write(fmt.Sprintf("lib/fizz-llvm%d.so", v), "")
	}
	return m
}

func (m machine) write(name, content string) {
	path := filepath.Join(m.root, name)
	require.NoError(m.t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(m.t, os.WriteFile(path, []byte(content), 0o777))
}

func (m machine) install(clang string, major int) {
	m.write("bin/"+clang, fmt.Sprintf("#!/bin/sh\necho '%s/llvm-%[2]d/lib/clang/%[2]d.0.6'\n", m.root, major))
	for _, tool := range []string{"opt", "llvm-link", "llvm-nm"} {
		m.write(fmt.Sprintf("llvm-%d/bin/%s", major, tool), "")
	}
}

func (m machine) requireFinds(clang, want string, major int) {
	m.t.Helper()
	got, err := toolchain.Find(m.t.Context(), clang, "")
	require.NoError(m.t, err)
	require.Equal(m.t, m.root+"/bin/"+want, got.Clang)
	require.Equal(m.t, fmt.Sprintf("%s/llvm-%d/bin/opt", m.root, major), got.Opt)
	require.Equal(m.t, fmt.Sprintf("%s/lib/fizz-llvm%d.so", m.root, major), got.Plugin)
}

func (m machine) requireFails(clang, want string) {
	m.t.Helper()
	_, err := toolchain.Find(m.t.Context(), clang, "")
	require.ErrorContains(m.t, err, want)
}

func TestPrecedence(t *testing.T) {
	m := newMachine(t, 14, 19)
	m.install("clang", 14)
	m.install("clang-14", 14)
	m.install("clang-19", 19)
	m.requireFinds("", "clang", 14)
	t.Setenv("FIZZ_CLANG", "clang-19")
	m.requireFinds("", "clang-19", 19)
	m.requireFinds("clang-14", "clang-14", 14)
}

func TestAnotherClangComesFirst(t *testing.T) {
	m := newMachine(t, 14)
	m.install("clang", 17)
	m.requireFails("", "clang is LLVM 17, but fizz's plugin was built for LLVM 14")
	m.install("clang-14", 14)
	m.requireFinds("", "clang-14", 14)
	m.requireFails("clang", "make plugin CLANG="+m.root+"/bin/clang")
}

func TestMissingParts(t *testing.T) {
	newMachine(t).requireFails("", "run make")

	m := newMachine(t, 14)
	m.requireFails("", "apt install clang-14")
	m.write("bin/other", "#!/bin/sh\n")
	m.requireFails("other", "other is not clang")

	m.install("clang", 14)
	tools, err := toolchain.Find(t.Context(), "", "")
	require.NoError(t, err)
	_, err = tools.Runtime(32)
	require.ErrorContains(t, err, "32-bit runtime is missing")

	require.NoError(t, os.Remove(tools.Opt))
	m.requireFails("", "apt install llvm-14")
}

func TestWithoutShippedPlugin(t *testing.T) {
	m := newMachine(t)
	t.Setenv("FIZZ_LIB", "")
	t.Setenv("XDG_CACHE_HOME", m.root+"/cache")
	m.requireFails("", "apt install clang llvm-dev")
	m.install("clang", 13)
	m.requireFails("", "needs 14 or later")
	m.install("clang", 17)
	m.requireFails("", "apt install llvm-17-dev")

	// This clang leaves an output and fails, which must not pass for a plugin the next time.
	m.write("llvm-17/include/llvm/Passes/PassBuilder.h", "")
	m.write("llvm-17/bin/clang", "#!/bin/sh\necho half >fizz-llvm17.so; echo out of memory; exit 1\n")
	m.requireFails("", "out of memory")
	m.requireFails("", "out of memory")

	m.write("file", "")
	t.Setenv("XDG_CACHE_HOME", m.root+"/file")
	m.requireFails("", "set XDG_CACHE_HOME")
}

func TestClangWithoutToolsIsPassedOver(t *testing.T) {
	m := newMachine(t, 14, 19)
	m.install("clang-14", 14)
	m.install("clang-19", 19)
	require.NoError(t, os.Remove(m.root+"/llvm-19/bin/opt"))
	m.requireFinds("", "clang-14", 14)
}
