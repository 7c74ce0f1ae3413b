package executor_test

import (
	"testing"

	"fizz/server/build/buildtest"
	"fizz/server/target/executor"
	"fizz/server/target/executor/executortest"
)

var (
	ints  = executortest.Ints
	batch = executortest.Batch
	start = executortest.Start
	run   = executortest.Run
	shown = executortest.Shown
)

func load(t testing.TB, source string, m32 bool) *executor.Target {
	t.Helper()
	return executortest.Load(t, buildtest.Source(t, executortest.Prelude+source, m32))
}

func onBothWidths(t *testing.T, source string, test func(*testing.T, *executor.Target)) {
	t.Parallel()
	for name, m32 := range map[string]bool{"32": true, "64": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, load(t, source, m32))
		})
	}
}

// onEveryExecutor runs a test on both widths, with each kind of executor that the program allows.
func onEveryExecutor(t *testing.T, source string, test func(*testing.T, *executor.Executor)) {
	onBothWidths(t, source, func(t *testing.T, target *executor.Target) {
		for _, kind := range []executor.Kind{executor.InProcess, executor.Fork, executor.Spawn} {
			if _, err := target.Choose(kind); err == nil {
				t.Run(string(kind), func(t *testing.T) { test(t, start(t, target, kind)) })
			}
		}
	})
}
