package symbols_test

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/symbols"
	"fizz/server/target/trace"
)

// The first instruction of outer is the store.
const source = `struct Box { static void put(volatile int *p) { *p = 1; } };
static inline void middle(volatile int *p) { Box::put(p); }
namespace n { void outer(volatile int *p) { middle(p); } }
`

func TestInlinedCalls(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "a b.cpp"), []byte(source), 0o666))
	for flag, want := range map[string][]string{
		"-gdwarf-4": {"Box::put a b.cpp:1:52", "middle a b.cpp:2:46", "n::outer a b.cpp:3:45"},
		"-gdwarf-5": {"Box::put a b.cpp:1:52", "middle a b.cpp:2:46", "n::outer a b.cpp:3:45"},
		"-g0":       {"n::outer "},
	} {
		clang := exec.CommandContext(t.Context(), "clang", "-O2", flag, "-shared", "-nostdlib", "-o", flag[1:], "a b.cpp")
		clang.Dir = folder
		log, err := clang.CombinedOutput()
		require.NoError(t, err, "%s", log)
		at := trace.Frame{Object: filepath.Join(folder, flag[1:])}
		file, err := elf.Open(at.Object)
		require.NoError(t, err)
		all, err := file.Symbols()
		require.NoError(t, err)
		require.NoError(t, file.Close())
		at.Address = all[slices.IndexFunc(all, func(s elf.Symbol) bool { return s.Name == "_ZN1n5outerEPVi" })].Value

		var got []string
		for _, f := range new(symbols.Table).Resolve(at) {
			got = append(got, f.Function+" "+f.Location())
		}
		require.Equal(t, want, got, flag)
	}
}

func TestMissingObjectGivesOneFrame(t *testing.T) {
	frames := new(symbols.Table).Resolve(trace.Frame{Object: "/gone/lib.so", Address: 0x20})
	require.Len(t, frames, 1)
	require.Equal(t, "lib.so+0x20", frames[0].Code())
}
