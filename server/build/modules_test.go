package build_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/build/cc"
	"fizz/server/target/abi"
	"fizz/server/target/executor/executortest"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

func TestModulesCompiledSeparately(t *testing.T) {
	withEveryPlugin(t, func(t *testing.T, clang string, m32 bool) {
		width := map[bool]string{false: "-m64", true: "-m32"}[m32]
		cc := func(name string, args ...string) string {
			output := filepath.Join(t.TempDir(), name)
			cmd, err := cc.Command(t.Context(), append(args, "--clang="+clang, width, "-o", output), false, buildtest.Lib())
			require.NoError(t, err)
			out, err := cmd.CombinedOutput()
			require.NoError(t, err, "%s", out)
			return output
		}
		compile := func(name, source string, flags ...string) string {
			file := buildtest.File(t, "module.c", executortest.Prelude+source)
			return cc(name, append(flags, file)...)
		}
		link := func(inputs ...string) subject {
			return open(t, cc("target", append(inputs, "-pie")...))
		}
		const helper = "\nint helper(int x) { static int calls; return x + calls++ < -3; }"
		main := compile("main.o", "int helper(int); int main(void) { return helper(INT) == 1; }", "-c", "-fPIE", "-O0")
		pure := compile("pure.o", helper, "-c", "-fPIE", "-O2")
		library := compile("library.so", helper+`char *f(void) { return strtok(0, ""); }`, "-shared", "-fPIC", "-O0")

		forward, backward, shared := link(main, pure), link(pure, main), link(main, library)
		require.Equal(t, forward.Sites, backward.Sites)
		require.Equal(t, forward.run(-9), backward.run(-9))
		require.True(t, forward.Needs.None())
		require.Equal(t, program.Needs{Outside: []program.Symbol{{Name: "strtok"}}, Features: abi.SharedCode}, shared.Needs)
		for _, s := range slices.Repeat([]subject{forward, shared}, 2) {
			r := s.run(-9)
			require.Equal(t, trace.Normal, r.Ending)
			require.Len(t, r.Records, 2)
			require.Equal(t, -6.0, s.onLine(r, 2)[0].F)
			require.True(t, s.onLine(r, 1)[0].Direction)
		}
	})
}
