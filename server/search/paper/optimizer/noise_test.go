package optimizer

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

func TestEachInputOfANoisyTargetIsRerunOnce(t *testing.T) {
	fake.ForNoisy(t, 100, func(t *testing.T, target *fake.Runner, seed uint64) {
		q, random := Queue{MaxBytes: 300}, rand.New(rand.NewPCG(seed, 2))
		target.Observe = func(_ *trace.Batch, r *trace.Result) error {
			q.Note(r, random.IntN(2) == 0)
			return nil
		}
		for range 50 {
			batch := trace.Batch{Inputs: [][]byte{fake.RandomInput(random)}, Limits: trace.Limits{Steps: 10}}
			require.NoError(t, target.Run(&batch, func(int, *trace.Result) bool { return true }))
		}
		require.LessOrEqual(t, q.bytes, q.MaxBytes)
		waiting, before := len(q.entries), target.Executions
		require.NoError(t, q.Run(target, fake.NoisyLimits, trace.PadRandom))
		require.EqualValues(t, waiting, target.Executions-before)
		require.Zero(t, q.bytes)
	})
}
