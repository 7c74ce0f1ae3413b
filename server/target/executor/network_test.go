package executor_test

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"fizz/server/build/files"
	"fizz/server/network/broker"
	"fizz/server/network/remote"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// startRemote returns an executor whose batches cross a socket to a worker.
func startRemote(t *testing.T, target *executor.Target, kind executor.Kind) *remote.Executor {
	ctx, cancel := context.WithCancel(context.Background())
	near, err := broker.Open(ctx, broker.Options{Listen: ":0"}, t.TempDir(), zap.NewNop())
	require.NoError(t, err)
	far, err := broker.Open(ctx, broker.Options{Connect: near.Address()}, "", zap.NewNop())
	require.NoError(t, err)
	worker, err := remote.NewWorker(ctx, executor.Command{Path: target.Path()}, 1)
	require.NoError(t, err)
	served := make(chan error)
	go func() { served <- worker.Serve(ctx, far) }()
	hash, err := files.Hash(target.Path())
	require.NoError(t, err)
	pool, err := remote.NewPool(ctx, near, target, hash)
	require.NoError(t, err)
	e, err := pool.New(ctx, kind)
	require.NoError(t, err)
	t.Cleanup(func() {
		require.NoError(t, e.Close())
		cancel()
		require.NoError(t, <-served)
		require.NotZero(t, worker.Executions())
		far.Close()
		near.Close()
	})
	return e
}

func TestRemoteExecutorConforms(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	b := batch()
	for i := range int32(24) {
		b.Inputs = append(b.Inputs, ints(i*3%8, random.Int32N(100)))
	}
	b.Padding, b.Seed = trace.PadMixed, 5
	for name, source := range statefulPrograms {
		t.Run(name, func(t *testing.T) {
			onBothWidths(t, source, func(t *testing.T, target *executor.Target) {
				want := run(t, start(t, target, executor.InProcess), b)
				require.Equal(t, want, run(t, startRemote(t, target, executor.InProcess), b))
			})
		})
	}
}

func TestRemoteBatchesAndTracesLargerThanAMessageArriveWhole(t *testing.T) {
	t.Parallel()
	target := load(t, `int main(void) { unsigned x = INT; for (int i = INT; i > 0; i--) SHOW(x = x * 69069 + 1); }`, false)
	noise := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	b := batch(ints(1, 150_000), append(ints(2, 3), noise...), ints(3, 0))
	b.Limits.Records, b.Limits.Bytes = 400_000, 4<<20
	e := startRemote(t, target, executor.Fork)
	got := run(t, e, b)
	require.Len(t, shown(got[0]), 150_000)
	require.Equal(t, run(t, start(t, target, executor.Fork), b), got)
	require.EqualValues(t, 3, e.Spent().Executions)
}

func TestRemoteExecutorKeepsItsGuideAndStopsEarly(t *testing.T) {
	t.Parallel()
	target := load(t, `int main(void) { if (INT == 7) return 1; }`, false)
	slots, e := target.Program.Slots(), startRemote(t, target, executor.Spawn)
	b := batch(ints(1), ints(2), ints(7))
	b.Mode, b.AllHits = trace.Screen, false
	guide := &trace.Guide{Seen: make([]uint8, slots), Closest: make([]uint64, slots), Watch: make([]uint8, slots)}
	b.Guide = guide
	visits := 0
	require.NoError(t, e.Run(b, func(int, *trace.Result) bool { visits++; return false }))
	require.Equal(t, 1, visits)

	b.Guide = nil
	got := run(t, e, b)
	require.Nil(t, got[1])
	require.NotNil(t, got[2], "what ran after the stop must still be novel")
	require.Equal(t, make([]*trace.Result, 3), run(t, e, b))
}
