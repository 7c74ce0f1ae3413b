package tree

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/fake"
)

func TestInvariantsHoldOnNoisyTargets(t *testing.T) {
	fake.ForNoisy(t, 40, func(t *testing.T, target *fake.Runner, seed uint64) {
		random, tr := rand.New(rand.NewPCG(seed, 2)), New(MinMemory)
		for range 20 {
			input := fake.RandomInput(random)
			for range 5 {
				tr.Add(fake.Trace(t, target, input), None)
			}
			if tr.Root() == None {
				continue
			}
			changeAtRandom(tr, randomNode(tr, random), random)
			if random.IntN(8) == 0 {
				tr.Forget(randomNode(tr, random), nil)
			}
			require.Empty(t, violation(tr))
		}
	})
}
