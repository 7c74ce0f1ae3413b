package auto

import (
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/coverage"
)

// funcStage is a stage whose turn is a function.
type funcStage struct {
	noHooks
	run func() (bool, error)
}

func (s funcStage) turn() (bool, error) { return s.run() }

// shares runs three stages with equal least shares and unequal turns, and returns each one's part of the cost.
func shares(t *testing.T, wins, idle func(stage, turn int) bool) [3]float64 {
	var s scheduler
	var clock uint64
	var spent [3]float64
	turn := 0
	for i, cost := range []uint64{400_000, 50_000, 2_000_000} {
		s.add(funcStage{run: func() (bool, error) {
			if idle(i, turn) {
				return false, nil
			}
			if wins(i, turn) {
				s.reward(&coverage.Gain{Features: coverage.Features{coverage.Outcomes: {0}}})
			}
			clock += cost
			spent[i] += float64(cost)
			return true, nil
		}}, 1)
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

// slowStage asks for a quarter of its least share.
type slowStage struct{ funcStage }

func (slowStage) backoff() float64 { return 4 }

func TestAStageThatBacksOffGetsLess(t *testing.T) {
	var turns [2]uint64
	counting := func(i int) funcStage {
		return funcStage{run: func() (bool, error) {
			turns[i]++
			return true, nil
		}}
	}
	var s scheduler
	s.add(counting(0), 1)
	s.add(slowStage{counting(1)}, 1)
	for range 1000 {
		require.NoError(t, s.turn(func() uint64 { return turns[0] + turns[1] }))
	}
	require.InDelta(t, 200, turns[1], 1)
}
