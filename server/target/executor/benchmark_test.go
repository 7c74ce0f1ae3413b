package executor_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

func benchmarkMode(b *testing.B, mode trace.Mode) {
	e := start(b, load(b, counting, false), executor.InProcess)
	work := screen()
	work.Mode = mode
	for i := range int32(1024) {
		work.Inputs = append(work.Inputs, ints(i%32, i))
	}
	for b.Loop() {
		require.NoError(b, e.Run(work, func(int, *trace.Result) bool { return true }))
	}
	b.ReportMetric(float64(e.Spent().Executions)/b.Elapsed().Seconds(), "runs/s")
}

func BenchmarkScreen(b *testing.B) { benchmarkMode(b, trace.Screen) }

func BenchmarkTrace(b *testing.B) { benchmarkMode(b, trace.Trace) }
