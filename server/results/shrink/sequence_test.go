package shrink_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/results/shrink"
)

func TestSequenceKeepsOnlyWhatIsNeeded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		inputs, needed := make([][]byte, 1+random.IntN(300)), []byte{}
		for i := range inputs {
			inputs[i] = []byte{byte(random.IntN(20))}
			if i == 0 || random.IntN(60) == 0 {
				needed = append(needed, inputs[i][0])
			}
		}
		shortest, err := shrink.Sequence(inputs, func(fewer [][]byte) (bool, error) {
			left := needed
			for _, input := range fewer {
				if len(left) > 0 && input[0] == left[0] {
					left = left[1:]
				}
			}
			return len(left) == 0, nil
		})
		require.NoError(t, err)
		require.Equal(t, needed, slices.Concat(shortest...))
	}
}
