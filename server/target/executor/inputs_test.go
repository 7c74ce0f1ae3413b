package executor_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/abi"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

type inputFunctions struct {
	kind         trace.Type
	cType, names string
}

func inputFunctionsOf(bits int) []inputFunctions {
	list := []inputFunctions{
		{trace.Bool, "_Bool", "bool"},
		{trace.Int8, "char", "char"},
		{trace.Uint8, "unsigned char", "uchar u8 unsigned_char"},
		{trace.Int16, "short", "short"},
		{trace.Uint16, "unsigned short", "ushort u16 unsigned_short"},
		{trace.Int32, "int", "int"},
		{trace.Uint32, "unsigned", "uint unsigned u32 unsigned_int"},
		{trace.Int64, "long long", "longlong loff_t"},
		{trace.Uint64, "unsigned long long", "ulonglong sector_t"},
		{trace.Float32, "float", "float"},
		{trace.Float64, "double", "double"},
	}
	long, ulong := trace.Int32, trace.Uint32
	if bits == 64 {
		long, ulong = trace.Int64, trace.Uint64
		list = append(list, inputFunctions{trace.Int128, "__int128", "int128"},
			inputFunctions{trace.Uint128, "unsigned __int128", "uint128"})
	}
	return append(list, inputFunctions{long, "long", "long"}, inputFunctions{ulong, "char *", "pointer pchar"},
		inputFunctions{ulong, "unsigned long", "ulong unsigned_long size_t pthread_t"})
}

func TestEveryInputFunctionIsTyped(t *testing.T) {
	t.Parallel()
	for _, bits := range []int{32, 64} {
		source := `void __VERIFIER_nondet_memory(void *, size_t);
			#define READ(T, f) { T f(void); T v = f(); for (int i = 0; i < sizeof v; i++) SHOW(((char *)&v)[i]); }
			int main(void) { char m[2]; __VERIFIER_nondet_memory(m, 2); SHOW(m[0]); SHOW(m[1]);`
		types, size := []trace.Type{trace.Uint8, trace.Uint8}, 2
		for _, f := range inputFunctionsOf(bits) {
			for name := range strings.FieldsSeq(f.names) {
				source += fmt.Sprintf("READ(%s, __VERIFIER_nondet_%s)\n", f.cType, name)
				types, size = append(types, f.kind), size+f.kind.Size()
			}
		}
		input, want := make([]byte, size), make([]int64, size)
		for i := range input {
			input[i] = byte(i%100 + 1)
			want[i] = int64(input[i])
		}
		want[2] &= 1 // the bool

		r := run(t, start(t, load(t, source+"}", bits == 32), executor.InProcess), batch(input))[0]
		require.Equal(t, input, r.Input)
		require.Equal(t, want, shown(r))
		require.Len(t, r.Values, len(types))
		for i, v := range r.Values {
			require.Equal(t, types[i], v.Type, "value %d on %d bits", i, bits)
		}
	}
}

func TestPaddings(t *testing.T) {
	const source = `int main(void) { for (int i = 0; i < 20; i++) { int x = INT; SHOW(x); } }`
	onBothWidths(t, source, func(t *testing.T, target *executor.Target) {
		e := start(t, target, executor.InProcess)
		pad := func(padding trace.Padding, seed uint64, input []byte) *trace.Result {
			b := batch(input)
			b.Padding, b.Seed = padding, seed
			return run(t, e, b)[0]
		}
		for padding, fill := range map[trace.Padding]byte{trace.PadZero: 0, trace.Pad85: 85} {
			r := pad(padding, 0, []byte{7})
			require.Equal(t, append([]byte{7}, bytes.Repeat([]byte{fill}, 79)...), r.Input)
			require.Equal(t, int64(fill)*0x01010100+7, shown(r)[0])
		}
		for padding := trace.PadSmall; padding < trace.PaddingCount; padding++ {
			r := pad(padding, 1, nil)
			require.Equal(t, r.Input, pad(padding, 1, nil).Input, "the seed repeats padding %d", padding)
			require.Equal(t, r.Records, pad(trace.PadZero, 0, r.Input).Records, "padding %d replays", padding)
		}
		require.NotEqual(t, pad(trace.PadRandom, 1, nil).Input, pad(trace.PadRandom, 2, nil).Input)
		require.Equal(t, bytes.Repeat(ints(1234), 20), pad(trace.PadEcho, 1, ints(1234)).Input)
		for _, x := range shown(pad(trace.PadSmall, 1, nil)) {
			require.Less(t, uint64(x), uint64(128))
		}
	})
}

func TestErrorAndAssume(t *testing.T) {
	t.Parallel()
	const program = `void __VERIFIER_error(void), __VERIFIER_assume(int);
		int main(void) { int x = INT; __VERIFIER_assume(x);
		  if (x == 1) reach_error();
		  if (x == 2) __VERIFIER_error();
		  SHOW(x); }`
	for name, c := range map[string]struct {
		definitions string
		after       trace.Ending
	}{
		"declared": {"", trace.Aborted},
		"defined": {`void reach_error(void) {} void __VERIFIER_error(void) {}
			void __VERIFIER_assume(int c) { if (!c) exit(0); }`, trace.Normal},
	} {
		t.Run(name, func(t *testing.T) {
			onBothWidths(t, program+c.definitions, func(t *testing.T, target *executor.Target) {
				results := run(t, start(t, target, executor.InProcess), batch(ints(0), ints(1), ints(2), ints(3)))
				for x := 1; x <= 2; x++ {
					require.True(t, results[x].ErrorReached)
					require.Equal(t, c.after, results[x].Ending)
					site := target.Program.Sites[results[x].ErrorSite]
					require.Equal(t, abi.Error, site.Role)
					require.Equal(t, 2+x, site.Line)
				}
				require.Equal(t, trace.Normal, results[0].Ending)
				require.Empty(t, shown(results[0]))
				require.False(t, results[3].ErrorReached)
				require.Equal(t, []int64{3}, shown(results[3]))
			})
		})
	}
}

func TestProgramDefinesLibraryNames(t *testing.T) {
	const source = `
		int read(int x) { return x + 1; }
		void *malloc(size_t n) { return (void *)77; }
		void *memcpy(void *to, const void *from, size_t n) { abort(); }
		struct big { int a[200]; } from = {{5}}, to;
		int main(void) { SHOW(read(INT)); SHOW(malloc(1)); to = from; SHOW(to.a[0] + INT); }`
	onEveryExecutor(t, source, func(t *testing.T, e *executor.Executor) {
		require.Equal(t, []int64{2, 77, 5}, shown(run(t, e, batch(ints(1)))[0]))
	})
}

func TestTargetRunsAlone(t *testing.T) {
	const source = `int main(void) { int x = INT; if (x == 1) reach_error(); for (int i = 0; i < 999; i++) {} return x; }`
	onBothWidths(t, source, func(t *testing.T, target *executor.Target) {
		for input, want := range map[string]string{
			string(ints(7)): "exit status 7", "\x07": "exit status 0", string(ints(1)): "signal: aborted",
		} {
			cmd := exec.Command(target.Path())
			cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(input)
			_ = cmd.Run() // the state says it all
			require.Contains(t, cmd.ProcessState.String(), want)
		}
	})
}
