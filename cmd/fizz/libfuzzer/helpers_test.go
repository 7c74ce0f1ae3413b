package libfuzzer_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
)

const headers = `#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define HARNESS int LLVMFuzzerTestOneInput(const uint8_t *d, size_t n)
volatile int sink;
`

// sesame tells one input by a hash, so that no search finds it without the help of a seed or a dictionary.
const sesame = `static int is_open_sesame(const uint8_t *d, size_t n) {
  uint32_t hash = 2166136261u;
  for (size_t i = 0; i < n; i++) hash = (hash ^ d[i]) * 16777619 ^ hash >> 13;
  return hash == 0xd61be431;
}
`

// exported builds the regression test by the command that fizz export prints, and runs it.
const exported = `eval "$(fizz export -o 'a test.c' | grep '^  cc ')"; ASAN_OPTIONS=symbolize=0 ./regression`

// briefly makes a campaign of fizz fuzz short and the same every time.
const briefly = " --overwrite -j1 --seed 1 --time 0 --max-execs 30000 "

// folder is where scripts run, with this checkout's bin first on PATH.
type folder struct {
	*testing.T
	path string
}

// newFolder has the source as p.c, unless that is empty.
func newFolder(t *testing.T, source string) folder {
	f := folder{t, t.TempDir()}
	if source != "" {
		f.put("p.c", headers+source)
	}
	return f
}

func (f folder) put(name, content string) {
	path := filepath.Join(f.path, name)
	require.NoError(f, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(f, os.WriteFile(path, []byte(content), 0o666))
}

// try returns a script's exit status and all that it wrote.
func (f folder) try(script string) (status int, output string) {
	cmd := exec.CommandContext(f.Context(), "sh", "-ec", script)
	cmd.Dir = f.path
	cmd.Env = append(os.Environ(), "PATH="+filepath.Join(buildtest.Lib(), "..", "..", "bin")+":"+os.Getenv("PATH"))
	out, _ := cmd.CombinedOutput()
	return cmd.ProcessState.ExitCode(), string(out)
}

func (f folder) sh(status int, script string) string {
	f.Helper()
	got, output := f.try(script)
	require.Equal(f, status, got, "%s\n%s", script, output)
	return output
}
