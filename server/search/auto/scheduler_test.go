package auto

import (
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/coverage"
)

// shares runs three stages with equal floors and unequal turns, and returns each one's part of the cost.
func shares(t *testing.T, wins, idle func(stage, turn int) bool) [3]float64 {
	var s scheduler
	var clock uint64
	var spent [3]float64
	turn := 0
	for i, cost := range []uint64{400_000, 50_000, 2_000_000} {
		s.stages = append(s.stages, &stage{floor: 1, run: func() (bool, error) {
			if idle(i, turn) {
				return false, nil
			}
			if wins(i, turn) {
				s.reward(&coverage.Gain{Outcomes: 1}, false)
			}
			clock += cost
			spent[i] += float64(cost)
			return true, nil
		}})
	}
	for ; turn < 100_000; turn++ {
		require.NoError(t, s.turn(func() uint64 { return clock }))
	}
	for i := range spent {
		spent[i] /= float64(clock)
	}
	return spent
}

func never(_, _ int) bool { return false }

func TestStagesShareCostNotTurns(t *testing.T) {
	for _, share := range shares(t, never, never) {
		require.InDelta(t, 1.0/3, share, 0.01)
	}
}

func TestWinnerGetsMostButNobodyStarves(t *testing.T) {
	got := shares(t, func(stage, _ int) bool { return stage == 2 }, never)
	require.Greater(t, got[2], 0.85)
	require.Greater(t, min(got[0], got[1]), 0.02)
}

func TestOldWinsFade(t *testing.T) {
	got := shares(t, func(stage, turn int) bool { return stage == 1 && turn < 100 }, never)
	require.Less(t, got[1], 0.45)
}

func TestIdleStageSavesNoTurns(t *testing.T) {
	got := shares(t, never, func(stage, turn int) bool { return stage == 2 && turn < 99_000 })
	require.Less(t, got[2], 0.02)
	require.Positive(t, got[2])
}
