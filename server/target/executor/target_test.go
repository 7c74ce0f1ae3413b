package executor_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/target/executor"
	"fizz/server/target/executor/executortest"
)

func TestChoice(t *testing.T) {
	t.Parallel()
	pure := load(t, `int main(void) { return abs(INT) + !malloc(1) + rand(); }`, false)
	kind, err := pure.Choose(executor.Auto)
	require.NoError(t, err)
	require.Equal(t, executor.InProcess, kind)

	impure := load(t, `#include <pthread.h>
		void *idle(void *unused) { return unused; }
		__attribute__((constructor)) void early(void) { pthread_t t; pthread_create(&t, 0, idle, 0); }
		int main(void) { return INT; }`, false)
	for asked, want := range map[executor.Kind]executor.Kind{executor.Auto: executor.Fork, executor.Spawn: executor.Spawn} {
		kind, err = impure.Choose(asked)
		require.NoError(t, err)
		require.Equal(t, want, kind)
	}
	_, err = impure.Choose(executor.InProcess)
	require.ErrorContains(t, err, "threads before main; use --executor fork")
}

func TestLoadRefusals(t *testing.T) {
	t.Parallel()
	const early = `int main(void) { return INT; } __attribute__((constructor)) void f(void) { exit(3); }`
	failing := buildtest.Source(t, executortest.Prelude+early, false)
	content, err := os.ReadFile(failing)
	require.NoError(t, err)
	for path, want := range map[string]string{
		t.TempDir() + "/none":                      "cannot read the target",
		buildtest.File(t, "a.c", "int a;"):         "not an executable",
		"/bin/sh":                                  "not built by fizz",
		buildtest.File(t, "copy", string(content)): "chmod +x",
		failing: "ended before its first input (exit status 3)",
	} {
		_, err := executor.Load(t.Context(), path, nil)
		require.ErrorContains(t, err, want)
	}
}

func TestAddressesRepeatInASearch(t *testing.T) {
	t.Parallel()
	if exec.Command("setarch", "-R", "true").Run() != nil {
		t.Skip("this machine does not let a process turn randomisation off")
	}
	target := loadWith(t, compile(t, `HARNESS { SHOW(malloc(1)); SHOW(&environ); SHOW(stdin); return 0; }`, "-D_GNU_SOURCE"))
	addresses := func() []int64 { return shown(run(t, start(t, target, executor.InProcess), texts("a"))[0]) }
	first := addresses()
	require.Len(t, first, 3)
	require.Equal(t, first, addresses())
}
