package mutate_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/auto/mutate"
	"fizz/server/target/fake"
)

// On a noisy target a parent and its donor disagree on the types that an origin reads, and a lost
// run has no values at all.
func TestMutantsOfNoisyRunsLeaveTheirParentsAlone(t *testing.T) {
	fake.ForNoisy(t, 60, func(t *testing.T, target *fake.Runner, seed uint64) {
		random := mutate.Random(seed)
		typed := mutate.New(&random, []int64{1000}, []float64{2.5})
		offspring := typed.Append
		if target.Untyped {
			offspring = mutate.NewBytes(&random, nil, nil, fake.NoisyLimits.Bytes).Append
		}
		var seeds []*mutate.Seed
		for input := fake.RandomInput(rand.New(&random)); len(seeds) < 200; {
			r := fake.Trace(t, target, input)
			seeds = append(seeds, &mutate.Seed{Input: r.Input, Values: r.Values})
			typed.Learn(seeds[len(seeds)-1])

			parent, donor := mutate.Pick(&random, seeds), mutate.Pick(&random, seeds)
			before := slices.Concat(parent.Input, donor.Input)
			buffer := offspring([]byte("kept"), parent, donor)
			require.Equal(t, "kept", string(buffer[:4]))
			require.Equal(t, before, slices.Concat(parent.Input, donor.Input))
			input = buffer[4:]
			require.LessOrEqual(t, len(input), 4*fake.NoisyLimits.Bytes)
		}
	})
}
