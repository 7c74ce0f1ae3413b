package campaign

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestExchangeReachesOtherJobsOnce(t *testing.T) {
	x := newExchange(1 << 10)
	input := []byte{1}
	x.publish(0, input)
	input[0] = 2
	x.inject([]byte{3})
	require.Equal(t, [][]byte{{3}}, x.collect(0))
	require.Equal(t, [][]byte{{1}, {3}}, x.collect(1))
	require.Empty(t, x.collect(1))
	require.Equal(t, [][]byte{{1}, {3}}, x.collect(7), "a job that starts later")
}

func TestExchangeDropsTheOldestWhenFull(t *testing.T) {
	x := newExchange(2 * (1 + parcelOverhead))
	x.inject([]byte{0})
	require.Len(t, x.collect(0), 1)
	for i := range byte(4) {
		x.inject([]byte{1 + i})
	}
	require.Equal(t, [][]byte{{3}, {4}}, x.collect(0))
	require.Equal(t, [][]byte{{3}, {4}}, x.collect(1))
	require.Equal(t, 2, x.lost())
}
