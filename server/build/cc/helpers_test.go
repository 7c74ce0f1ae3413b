package cc_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/target/executor/executortest"
	"fizz/server/target/program"
)

// project is a folder of sources, in which commands run with this checkout's bin first on PATH.
type project struct {
	t   *testing.T
	dir string
}

type files map[string]string

func newProject(t *testing.T, sources files) project {
	t.Parallel()
	p := project{t, t.TempDir()}
	for name, text := range sources {
		require.NoError(t, os.WriteFile(p.path(name), []byte(text), 0o666))
	}
	return p
}

func (p project) path(name string) string { return filepath.Join(p.dir, name) }

func (p project) try(script string) (string, error) {
	cmd := exec.CommandContext(p.t.Context(), "sh", "-ec", script)
	cmd.Dir = p.dir
	bin := filepath.Join(buildtest.Lib(), "..", "..", "bin")
	cmd.Env = append(os.Environ(), "BIN="+bin, "PATH="+bin+":"+os.Getenv("PATH"), "MAKEFLAGS=", "LC_ALL=C")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// sh runs a script that must succeed, and returns all that it printed.
func (p project) sh(script string) string {
	p.t.Helper()
	out, err := p.try(script)
	require.NoError(p.t, err, "%s\n%s", script, out)
	return out
}

func (p project) requireFails(script, message string) {
	p.t.Helper()
	out, err := p.try(script)
	require.Error(p.t, err, script)
	require.Contains(p.t, out, message, script)
}

// requireFinding fuzzes a target and returns its findings' inputs.
func (p project) requireFinding(target string) string {
	p.t.Helper()
	p.sh("fizz fuzz --overwrite -o out --seed 1 --jobs 1 --stop-at-first --max-execs 300000 --time 5m " + target + " && exit 9 || [ $? = 1 ]")
	return p.sh("cat out/findings/*/input")
}

func (p project) sites(target string) []program.Site {
	p.t.Helper()
	return executortest.Load(p.t, p.path(target)).Program.Sites
}

// branching lists the function of each branch in a target, sorted.
func (p project) branching(target string) (functions []string) {
	p.t.Helper()
	for _, site := range p.sites(target) {
		if site.Branches {
			functions = append(functions, site.Function)
		}
	}
	slices.Sort(functions)
	return functions
}

const (
	// magic aborts on "fiZZ".
	magic = `#include <stdlib.h>
#include <string.h>
int check(const char *data, size_t size) {
  unsigned word;
  if (size < sizeof word) return 0;
  memcpy(&word, data, sizeof word);
  if (word == 0x5a5a6966) abort();
  return 0;
}
`
	harness = `#include <stddef.h>
int check(const char *data, size_t size);
int LLVMFuzzerTestOneInput(const char *data, size_t size) { return size > 64 ? 0 : check(data, size); }
`
	hello = `#include <stdio.h>
int main(int argc, char **argv) { if (argc > 0) puts("hello"); return 0; }
`
)
