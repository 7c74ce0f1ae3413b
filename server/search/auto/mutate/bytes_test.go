package mutate

import (
	"bytes"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestByteMutantsKeepTheirBoundAndTheirNeighbours(t *testing.T) {
	for _, longest := range []int{1, 7, 300} {
		random := Random(longest)
		m := NewBytes(&random, []int64{-5, 1 << 40}, [][]byte{[]byte("a word")}, longest)
		seed, donor, lengths := Seed{}, Seed{}, map[int]bool{}
		for range 20_000 {
			before := bytes.Clone(seed.Input)
			buffer := m.Append(append(make([]byte, 0, random.Below(400)), "first"...), &seed, &donor)
			require.Equal(t, "first", string(buffer[:5]))
			require.Equal(t, before, seed.Input)
			require.LessOrEqual(t, len(buffer)-5, longest)
			seed, donor = Seed{Input: buffer[5:]}, seed
			lengths[len(seed.Input)] = true
		}
		require.True(t, lengths[longest])
		require.Greater(t, len(lengths), longest/2)
	}
}

func TestByteMutantsUseGivenAndLearnedWords(t *testing.T) {
	random := Random(1)
	m := NewBytes(&random, nil, [][]byte{[]byte("given")}, 64)
	m.LearnWord([]byte("learned"))
	var all []byte
	for range 200 {
		all = m.Append(all, &Seed{Input: []byte("........")}, &Seed{})
	}
	require.Contains(t, string(all), "given")
	require.Contains(t, string(all), "learned")
}

func TestLinesFitTheirFormat(t *testing.T) {
	random := Random(1)
	m := NewBytes(&random, nil, nil, 64)
	m.LearnFormat("ID:%3lu-%*c %[x-z]%s 100%% %[^]]")
	fit := regexp.MustCompile(`^ID:-?\d+-[a-z] x \S+ 100% [^\]]+$`)
	count := 0
	for range 100 {
		if fit.Match(m.line()) {
			count++
		}
	}
	require.Greater(t, count, 50)
}
