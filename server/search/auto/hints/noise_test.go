package hints

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

func TestEditsFromNoisyRunsStartInTheInputAndApplyToAnyOther(t *testing.T) {
	fake.ForNoisy(t, 100, func(t *testing.T, target *fake.Runner, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 2))
		f := Finder{Longest: fake.NoisyLimits.Bytes, MaxIndexed: random.IntN(2) * 16}
		for range 10 {
			r, other := fake.Trace(t, target, fake.RandomInput(random)), fake.RandomInput(random)
			for _, e := range f.Edits(r) {
				require.LessOrEqual(t, e.At, len(r.Input))
				require.Equal(t, r.Records[e.Record.Index].ID, e.Record.ID)
				require.Equal(t, string(e.With), string(e.Apply(nil, r.Input)[e.At:][:len(e.With)]))
				require.LessOrEqual(t, len(e.Apply(nil, other)), len(other)+len(e.With))
			}
			// Spelling looks for a comparison of one run in the next.
			again := fake.Trace(t, target, r.Input).Records
			for _, rec := range r.Records {
				_, by, found := Next(again, rec.ID, byte(rec.Left), 0)
				require.True(t, !found || slices.ContainsFunc(again, func(rec trace.Record) bool { return rec.ID == by }))
			}
		}
	})
}

func TestALongInputIsSearchedAtItsEnds(t *testing.T) {
	input := make([]byte, 1000)
	input[3], input[500], input[990] = 7, 7, 7
	r := &trace.Result{Input: input, Records: []trace.Record{{Operands: trace.Signed, Left: 7, Right: 9}}}
	var places []int
	for _, e := range (&Finder{MaxIndexed: 100}).Edits(r) {
		places = append(places, e.At)
	}
	require.Equal(t, []int{990, 3}, places)
}
