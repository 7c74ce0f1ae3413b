package executor_test

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/server/target/executor"
)

func TestWaitingExecutorsLeaveAProcessorFree(t *testing.T) {
	target := load(t, `int pause(void); int main(void) { if (INT) pause(); }`, false)
	ctx, cancel := context.WithCancel(t.Context())
	var waiting sync.WaitGroup
	defer waiting.Wait()
	defer cancel()
	all := runtime.GOMAXPROCS(0)
	for range all {
		e, err := executor.New(ctx, target, executor.Fork)
		require.NoError(t, err)
		waiting.Go(func() {
			assert.ErrorIs(t, e.Run(batch(ints(1)), nil), context.Canceled)
			assert.NoError(t, e.Close())
		})
	}
	require.Eventually(t, func() bool { return runtime.GOMAXPROCS(0) > all }, 30*time.Second, time.Millisecond)
}
