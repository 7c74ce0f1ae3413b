package hints_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/auto/hints"
)

func TestKeySetAgreesWithAMap(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	var set hints.KeySet
	for _, size := range []int{10, 5000, 3, 3, 2000} {
		set.Clear()
		model := map[uint64]bool{}
		for range 2 * size {
			key := uint64(random.IntN(size)) << 40
			require.Equal(t, !model[key], set.Add(key))
			model[key] = true
		}
	}
}
