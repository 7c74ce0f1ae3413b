package trace_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/trace"
)

func TestPlainBytesHaveTheLayoutOfUntypedValues(t *testing.T) {
	input, values := []byte("abc"), []trace.Value{{Offset: 0}, {Offset: 1}, {Offset: 2}}
	plain, listed := trace.LayoutOf(input, nil), trace.LayoutOf(input, values)
	require.Equal(t, values, slices.Collect(plain.All()))
	for offset := range 5 {
		require.Equal(t, min(offset, 3), plain.Before(offset))
		require.Equal(t, min(offset, 3), listed.Before(offset))
	}
}

func TestChunksHoldEachInputOnce(t *testing.T) {
	a, b, long := []byte("aa"), []byte("b"), []byte("long")
	require.Equal(t, [][][]byte{{a, b}, {b}, {long}, {a}}, slices.Collect(trace.Chunks([][]byte{a, b, b, long, a}, 3)))
}
