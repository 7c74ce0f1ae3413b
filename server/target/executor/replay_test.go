package executor_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// These are ways in which a run could succeed under fizz and fail when its test is replayed.

func TestNaNHasNoPayload(t *testing.T) {
	const source = `float __VERIFIER_nondet_float(void);
	int main(void) {
		union { float f; unsigned bits; } x = {__VERIFIER_nondet_float()};
		if (x.bits == 0x7fc00000) reach_error();
	}`
	onEveryExecutor(t, source, func(t *testing.T, e *executor.Executor) {
		results := run(t, e, batch(ints(-1), ints(0x7f800001), ints(0x7f800000)))
		require.True(t, results[0].ErrorReached)
		require.True(t, results[1].ErrorReached)
		require.False(t, results[2].ErrorReached)
	})
}

func TestOnlyFunctionsCanBeCalled(t *testing.T) {
	// The byte 0xc3 is a return instruction, and some place in the code has it.
	const source = `static void fine(void) {}
	int main(void) {
		const unsigned char *code = (const unsigned char *)fine;
		if (__VERIFIER_nondet_int()) for (code++; *code != 0xc3;) code++;
		((void (*)(void))code)();
	}`
	onEveryExecutor(t, source, func(t *testing.T, e *executor.Executor) {
		results := run(t, e, batch(ints(0), ints(1)))
		require.Equal(t, trace.Normal, results[0].Ending)
		require.Equal(t, trace.Crash, results[1].Ending)
	})
}

func TestHeapEndsNearItsUse(t *testing.T) {
	const source = `int main(void) {
		char *block = malloc(__VERIFIER_nondet_int());
		block[9 << 20] = 1;
	}`
	onEveryExecutor(t, source, func(t *testing.T, e *executor.Executor) {
		results := run(t, e, batch(ints(16), ints(10<<20), ints(16)))
		require.Equal(t, trace.Crash, results[0].Ending)
		require.Equal(t, trace.Normal, results[1].Ending)
		require.Equal(t, trace.Crash, results[2].Ending)
	})
}
