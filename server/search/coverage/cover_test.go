package coverage_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/coverage"
)

func TestMinimalCoverOrder(t *testing.T) {
	require.Empty(t, coverage.MinimalCover(nil, 0))
	require.Equal(t, []int{2, 3, 0}, coverage.MinimalCover([]coverage.Candidate{
		{Goals: []uint32{0, 1, 2, 3, 4}, Rank: 1},
		{Goals: []uint32{0, 1, 2}, Cost: 9},
		{Goals: []uint32{0, 1, 2}, Cost: 1},
		{Goals: []uint32{2, 3}},
		{},
	}, 5))
}

func TestMinimalCoverIsGreedyAndComplete(t *testing.T) {
	const limit = 40
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		candidates := make([]coverage.Candidate, random.IntN(30))
		for i := range candidates {
			c := &candidates[i]
			c.Rank, c.Cost = random.IntN(3), random.Uint64N(5)
			for _, goal := range random.Perm(limit)[:random.IntN(10)] {
				c.Goals = append(c.Goals, uint32(goal))
			}
		}
		var covered [limit]bool
		fresh := func(c coverage.Candidate) (n int) {
			for _, goal := range c.Goals {
				if !covered[goal] {
					n++
				}
			}
			return n
		}
		for _, i := range coverage.MinimalCover(candidates, limit) {
			chosen := candidates[i]
			require.Positive(t, fresh(chosen), "seed %d", seed)
			for _, other := range candidates {
				better := other.Rank < chosen.Rank && fresh(other) > 0 ||
					other.Rank == chosen.Rank && fresh(other) > fresh(chosen)
				require.False(t, better, "seed %d", seed)
			}
			for _, goal := range chosen.Goals {
				covered[goal] = true
			}
		}
		for _, c := range candidates {
			require.Zero(t, fresh(c), "seed %d", seed)
		}
	}
}
