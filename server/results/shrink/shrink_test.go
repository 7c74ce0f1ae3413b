package shrink_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/results/shrink"
	"fizz/server/target/trace"
)

// program reads values of one type for as long as there are any.
func program(kind trace.Type, fails func(input []byte) bool) shrink.Probe {
	return func(input []byte) (shrink.Case, bool, error) {
		c := shrink.Case{Input: input}
		for offset := 0; offset < len(input) && kind != trace.Untyped; offset += kind.Size() {
			c.Values = append(c.Values, trace.Value{Offset: uint32(offset), Type: kind})
		}
		return c, fails(input), nil
	}
}

func shrunk(t *testing.T, input []byte, probe shrink.Probe) []byte {
	t.Helper()
	c, fails, _ := probe(input)
	require.True(t, fails)
	runs := 0
	c, err := shrink.Run(c, func(input []byte) (shrink.Case, bool, error) {
		runs++
		require.Less(t, runs, 1000)
		return probe(input)
	})
	require.NoError(t, err)
	return c.Input
}

func TestBytes(t *testing.T) {
	noise := bytes.Repeat([]byte("noise"), 400)
	input := bytes.Join([][]byte{[]byte("H\xff"), []byte("<<"), []byte(">>"), nil}, noise)
	require.Equal(t, "H0<<>>", string(shrunk(t, input, program(trace.Untyped, func(in []byte) bool {
		return len(in) > 2 && in[0] == 'H' && bytes.Contains(in[2:], []byte("<<")) && bytes.Contains(in, []byte(">>"))
	}))))
}

func TestIntegersGoToTheirBounds(t *testing.T) {
	for want, fails := range map[int32]func(int32) bool{
		1000:          func(x int32) bool { return x >= 1000 },
		-78:           func(x int32) bool { return x < -77 },
		1:             func(x int32) bool { return x != 0 },
		123456789:     func(x int32) bool { return x == 123456789 },
		math.MinInt32: func(x int32) bool { return x == math.MinInt32 },
	} {
		for _, start := range []int32{math.MinInt32, -99999, 123456789} {
			if !fails(start) {
				continue
			}
			input := binary.LittleEndian.AppendUint32(nil, uint32(start))
			got := shrunk(t, append(input, 9, 9, 9, 9), program(trace.Int32, func(in []byte) bool {
				return len(in) > 0 && fails(int32(binary.LittleEndian.Uint32(in)))
			}))
			require.Equal(t, binary.LittleEndian.AppendUint32(nil, uint32(want)), got, "%d from %d", want, start)
		}
	}
}

func TestFloatsLoseDigits(t *testing.T) {
	encode := func(x float64) []byte { return binary.LittleEndian.AppendUint64(nil, math.Float64bits(x)) }
	require.Equal(t, encode(3.14), shrunk(t, encode(math.Pi), program(trace.Float64, func(in []byte) bool {
		return len(in) > 0 && math.Abs(math.Float64frombits(binary.LittleEndian.Uint64(in))-3.14) < 0.01
	})))
}

func TestErrorKeepsTheBestSoFar(t *testing.T) {
	probe := program(trace.Untyped, func(in []byte) bool { return len(in) > 0 })
	start, _, _ := probe(make([]byte, 64))
	runs := 0
	got, err := shrink.Run(start, func(input []byte) (shrink.Case, bool, error) {
		runs++
		if runs > 2 {
			return shrink.Case{}, false, io.EOF
		}
		return probe(input)
	})
	require.ErrorIs(t, err, io.EOF)
	require.Len(t, got.Input, 32)
	require.Equal(t, 3, runs)
}
