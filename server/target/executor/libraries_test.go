package executor_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// library builds a shared library whose function shows a number, and crashes on 'c'.
func library(t *testing.T, number string) string {
	path := filepath.Join(t.TempDir(), "lib"+number+".so")
	out, err := exec.Command("clang", "-w", "-shared", "-fPIC", pluginFlag(t), "-o", path,
		buildtest.File(t, "plugin.c", bytesPrelude+`void f(int c) { SHOW(`+number+`); if (c == 'c') strcpy(0, (char *)&c); }`),
		filepath.Join(buildtest.Lib(), "libfizzshim64.a")).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return path
}

func TestLibrariesLoadedAtRunTime(t *testing.T) {
	t.Parallel()
	target := loadWith(t, compile(t, `#include <dlfcn.h>
		char **paths;
		void use(int i, int c) {
		  void *library = dlopen(paths[i], RTLD_NOW);
		  ((void (*)(int))dlsym(library, "f"))(c);
		  dlclose(library);
		}
		int LLVMFuzzerInitialize(int *argc, char ***argv) { paths = *argv; use(1, 0); return 0; }
		HARNESS { use(1, 0); use(2, 0); if (size) use(3, data[0]); return 0; }`,
		"-rdynamic", "-Wl,-u,__fizz_exports"), library(t, "1"), library(t, "2"), library(t, "3"))
	onEachKind(t, target, func(t *testing.T, e *executor.Executor) {
		var seen [][]int64
		require.ErrorIs(t, e.Run(texts("", "a", ""), func(_ int, r *trace.Result) bool {
			seen = append(seen, shown(r))
			return true
		}), executor.ErrNewLibrary)
		require.Equal(t, [][]int64{{1, 2}}, seen)
	})

	whole, err := target.Reload(t.Context())
	require.NoError(t, err)
	require.Greater(t, len(whole.Program.Sites), len(target.Program.Sites))
	onEachKind(t, whole, func(t *testing.T, e *executor.Executor) {
		require.Equal(t, []int64{1, 2, 3}, shown(run(t, e, texts("a"))[0]))
	})
	require.Equal(t, trace.Crash, requirePlaces(t, whole, texts("c"))[0].Ending)
}
