package executor_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/target/executor"
	"fizz/server/target/executor/executortest"
	"fizz/server/target/trace"
)

// Both 'i' and 's' cost less the second time, but after 's' no input does its work.
func TestAnInputThatSpoilsTheProcessIsNoPrimer(t *testing.T) {
	t.Parallel()
	target := executortest.Load(t, buildtest.Source(t, `volatile int sink;
	static void work(int steps) { for (int i = 0; i < steps; i++) sink++; }
	int LLVMFuzzerTestOneInput(const char *data, unsigned long size) {
		static int ready, spoilt;
		if (spoilt) return 0;
		work(100);
		if (*data == 'i' && !ready++) work(100000);
		if (*data == 's' && !spoilt++) work(100000);
		return 0;
	}`, false))
	priming := executor.Priming{
		Judge: executortest.Start(t, target, executor.Judge), Limits: trace.DefaultLimits, Witnesses: [][]byte{[]byte("w")},
	}
	for _, input := range []string{"s", "i"} {
		_, err := priming.Try([]byte(input))
		require.NoError(t, err)
	}
	primers, _ := target.Primers()
	require.Equal(t, [][]byte{[]byte("i")}, primers)
}
