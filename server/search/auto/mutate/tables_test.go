package mutate

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATableDrawsByWeight(t *testing.T) {
	names := newTable([]row[string]{{rare, "rare"}, {common, "common"}})
	random := Random(1)
	counts := map[string]int{}
	for range 40_000 {
		counts[names.draw(&random)]++
	}
	require.InDelta(t, 10_000, counts["rare"], 500)
	require.InDelta(t, 30_000, counts["common"], 500)
}

func TestAnEmptyInputWithoutADonorAlwaysGrows(t *testing.T) {
	random := Random(1)
	m := NewBytes(&random, nil, nil, 64)
	for range 1000 {
		require.NotEmpty(t, m.resize(nil))
	}
}
