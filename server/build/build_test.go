package build_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build"
	"fizz/server/build/buildtest"
	"fizz/server/target/trace"
)

const emptyMain = "int main(void) { return 0; }\n"

func options(t *testing.T, sources ...string) build.Options {
	o := build.Options{Output: filepath.Join(t.TempDir(), "target"), Lib: buildtest.Lib()}
	for _, source := range sources {
		o.Files = append(o.Files, buildtest.File(t, "program.c", source))
	}
	return o
}

// buildAndRun returns the status and output of the target, run alone on an input.
func buildAndRun(t *testing.T, o build.Options, input string) (int, string) {
	t.Helper()
	require.NoError(t, build.Run(t.Context(), o))
	cmd := exec.Command(o.Output)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	require.NotNil(t, cmd.ProcessState, err)
	return cmd.ProcessState.ExitCode(), string(out)
}

func onBothWidths(t *testing.T, test func(t *testing.T, m32 bool)) {
	t.Run("64", func(t *testing.T) { test(t, false) })
	t.Run("32", func(t *testing.T) { test(t, true) })
}

func TestOldCWithEveryPlugin(t *testing.T) {
	plugins, err := filepath.Glob(filepath.Join(buildtest.Lib(), "fizz-llvm*.so"))
	require.NoError(t, err)
	require.NotEmpty(t, plugins)
	for _, plugin := range plugins {
		clang := strings.NewReplacer("fizz-llvm", "clang-", ".so", "").Replace(filepath.Base(plugin))
		t.Run(clang, func(t *testing.T) {
			onBothWidths(t, func(t *testing.T, m32 bool) {
				deep := strings.Repeat("(", 300) + "x" + strings.Repeat(")", 300)
				o := options(t, `double sqrt(double);
					main() { char x = __VERIFIER_nondet_char(), *p = 1; return sqrt(`+deep+`) * sizeof(long); }`)
				o.M32, o.Clang = m32, clang
				status, _ := buildAndRun(t, o, "\x09")
				require.Equal(t, map[bool]int{false: 24, true: 12}[m32], status)
			})
		})
	}
}

func TestSeveralFilesFlagsAndObjects(t *testing.T) {
	object := filepath.Join(t.TempDir(), "three.o")
	three := buildtest.File(t, "three.c", "int three(void) { return 3; }")
	require.NoError(t, exec.Command("cc", "-c", three, "-o", object).Run())

	o := options(t, `
		#ifdef __OPTIMIZE__
		#error optimised before instrumenting
		#endif
		int main(void) { return __VERIFIER_nondet_char() + two() + three(); }`,
		"int two(void) { return TWO; }")
	o.Flags = []string{"-O2", "-DTWO=2", object}
	status, _ := buildAndRun(t, o, "\x01")
	require.Equal(t, 6, status)
}

func TestOnlyUndefinedSymbolsAreStubbed(t *testing.T) {
	onBothWidths(t, func(t *testing.T, m32 bool) {
		o := options(t, `
			#include <math.h>
			#include <stdio.h>
			#include <stdlib.h>
			extern long jiffies;
			int kernel_call(int);
			unsigned char __VERIFIER_nondet_u8(void);
			static void bye(void) { fputs("bye", stdout); }
			int main(void) {
			  atexit(bye);
			  return atoi("5") + cbrt(__VERIFIER_nondet_u8()) + jiffies + kernel_call(1);
			}`)
		var notes strings.Builder
		o.M32, o.Stderr = m32, &notes
		status, out := buildAndRun(t, o, "\x09")
		require.Equal(t, 7, status)
		require.Equal(t, "bye", out)
		require.Contains(t, notes.String(), "nothing defines jiffies, kernel_call;")
	})
}

func TestUndeclaredInputsAreNamed(t *testing.T) {
	onBothWidths(t, func(t *testing.T, m32 bool) {
		o := options(t, `float __VERIFIER_nondet_float(void);
			int main(void) {
			  return __VERIFIER_nondet_int() + __VERIFIER_nondet_float() + __VERIFIER_nondet_long() +
			         __VERIFIER_nondet_double() + __VERIFIER_nondet_double();
			}`)
		var notes strings.Builder
		o.M32, o.Stderr = m32, &notes
		require.NoError(t, build.Run(t.Context(), o))
		want := []string{"add: long __VERIFIER_nondet_long(void);", "add: double __VERIFIER_nondet_double(void);"}
		if m32 {
			want = want[1:]
		}
		require.Equal(t, want, regexp.MustCompile(`add: .*`).FindAllString(notes.String(), -1))
	})
}

func TestWellKnownSymbolsLink(t *testing.T) {
	onBothWidths(t, func(t *testing.T, m32 bool) {
		o := options(t, fmt.Sprintf("void %s(); void *all[] = {%s}; int main(int n, char **v) { return !!all[n]; }",
			strings.Join(build.WellKnown, "(), "), strings.Join(build.WellKnown, ", ")))
		o.M32, o.Flags = m32, []string{"-fno-builtin"}
		status, _ := buildAndRun(t, o, "")
		require.Equal(t, 1, status)
	})
}

func TestSanitizers(t *testing.T) {
	const source = `
		#include <stdlib.h>
		int main(void) {
		  char n = __VERIFIER_nondet_char(), *p = calloc(5, 1);
		  int sum = p[n] + (0x7ffffffe + n);
		  free(p);
		  return sum == 0;
		}`
	onBothWidths(t, func(t *testing.T, m32 bool) {
		sanitizer, report := "address", "heap-buffer-overflow"
		if m32 {
			sanitizer, report = "undefined", "program.c:5:34: runtime error: signed integer overflow"
		}
		o := options(t, source)
		o.M32, o.Sanitize = m32, []string{sanitizer}
		status, out := buildAndRun(t, o, "\x05")
		require.NotZero(t, status)
		require.Contains(t, out, report)
		s := open(t, o.Output)
		require.Equal(t, trace.Sanitized, s.run(5).Ending)
		require.Equal(t, trace.Normal, s.run(1).Ending)
	})
}

func TestProgramLabel(t *testing.T) {
	t.Chdir(t.TempDir())
	const name = `-odd "name" \ é.c`
	require.NoError(t, os.WriteFile(name, []byte(emptyMain), 0o666))
	o := build.Options{Files: []string{name}, Output: "-target", Lib: buildtest.Lib()}
	require.NoError(t, build.Run(t.Context(), o))
	file, hash, err := build.Program(o.Output)
	require.NoError(t, err)
	require.Equal(t, name, file)
	require.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(emptyMain))), hash)

	for _, other := range []string{name, "/bin/sh"} {
		_, _, err = build.Program(other)
		require.ErrorContains(t, err, "not a target that fizz built")
	}
}

// clangWithout is a clang that gets an extra flag, which hides some libraries from it.
func clangWithout(t *testing.T, flag string) string {
	path := buildtest.File(t, "clang", `#!/bin/sh
		[ "$1" = -print-resource-dir ] && exec clang "$1"
		exec clang `+flag+`"$(dirname "$0")" "$@"`)
	require.NoError(t, os.Chmod(path, 0o777))
	return path
}

func TestFailuresKeepTheOldTarget(t *testing.T) {
	for _, c := range []struct {
		want, source string
		change       func(*build.Options)
	}{
		{"program.c:1:25: error", "int main(void) { return x; }", nil},
		{"no main function", "int f(void) { return 0; }", nil},
		{"no function __VERIFIER_nondetint", "int main(void) { return __VERIFIER_nondetint(); }", nil},
		{"undefined reference to `helper'", "int main(void) { return helper(); }", nil},
		{"no function __VERIFIER_nondet_int128 for 32-bit", "int main(void) { __VERIFIER_nondet_int128(); }",
			func(o *build.Options) { o.M32 = true }},
		{"cannot find -lnone", "int main(void) { return __VERIFIER_nondet_u8(); }",
			func(o *build.Options) { o.Flags = []string{"-lnone"} }},
		{"only one of them", emptyMain, func(o *build.Options) { o.Files = append(o.Files, o.Files...) }},
		{"apt install gcc-multilib", emptyMain,
			func(o *build.Options) { o.M32, o.Clang = true, clangWithout(t, "--sysroot=") }},
		{"apt install libclang-rt-", emptyMain,
			func(o *build.Options) { o.Sanitize, o.Clang = []string{"address"}, clangWithout(t, "-resource-dir=") }},
		{`unknown sanitizer "hand"`, emptyMain, func(o *build.Options) { o.Sanitize = []string{"hand"} }},
		{"none.c: no such file", emptyMain, func(o *build.Options) { o.Files = []string{"none.c"} }},
		{"not a C or C++ source", emptyMain, func(o *build.Options) { o.Files = []string{"build.go"} }},
		{"would overwrite", emptyMain, func(o *build.Options) { o.Output = o.Files[0] }},
		{"not a regular file", emptyMain, func(o *build.Options) { o.Output = t.TempDir() }},
	} {
		o := options(t, c.source)
		old := o.Output
		require.NoError(t, os.WriteFile(old, []byte("old"), 0o666))
		if c.change != nil {
			c.change(&o)
		}
		require.ErrorContains(t, build.Run(t.Context(), o), c.want)

		left, err := os.ReadDir(filepath.Dir(old))
		require.NoError(t, err)
		require.Len(t, left, 1, c.want)
		content, err := os.ReadFile(old)
		require.NoError(t, err)
		require.Equal(t, "old", string(content), c.want)
	}
}
