package campaign

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestExchangeReachesOtherRunningJobsOnce(t *testing.T) {
	x := newExchange(3)
	x.leave(2)
	input := []byte{1}
	x.publish(0, input)
	input[0] = 2
	require.Empty(t, x.collect(0))
	require.Equal(t, [][]byte{{1}}, x.collect(1))
	require.Empty(t, x.collect(1))
	require.Empty(t, x.collect(2))
}
