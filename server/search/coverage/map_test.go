package coverage_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/search/coverage"
	"fizz/server/target/executor"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// load returns a program with a function that has several contexts, and a branch's false slot.
func load(t *testing.T) (*program.Program, uint32) {
	target, err := executor.Load(t.Context(), buildtest.Source(t, `
		int f(int x) { if (x == 5) return 1; return x > 9; }
		int main(void) {
		  int x = __VERIFIER_nondet_int();
		  if (f(x) + f(x + 1) == 2) reach_error();
		}`, false), nil)
	require.NoError(t, err)
	p := target.Program
	branch := slices.IndexFunc(p.Sites, func(s program.Site) bool { return s.Branches && s.Operands != trace.NoOperands })
	require.GreaterOrEqual(t, branch, 0)
	return p, p.Sites[branch].Slot(0, false)
}

func TestMapAgreesWithSets(t *testing.T) {
	t.Parallel()
	p, _ := load(t)
	for seed := range uint64(100) {
		random, m := rand.New(rand.NewPCG(seed, 0)), coverage.New(p, true)
		hits, slots, outcomes := map[trace.Hit]bool{}, map[uint32]bool{}, map[uint32]bool{}
		for range 50 {
			var r trace.Result
			var want coverage.Features
			for _, i := range random.Perm(p.Slots())[:random.IntN(4)] {
				hit := trace.Hit{Slot: uint32(i), Class: 1 << random.IntN(3)}
				outcome := p.OutcomeOf(hit.Slot)
				if !slots[hit.Slot] {
					want[coverage.Slots] = append(want[coverage.Slots], hit.Slot)
				} else if !hits[hit] {
					want[coverage.HitCounts] = append(want[coverage.HitCounts], hit.Slot)
				}
				if !outcomes[outcome] {
					want[coverage.Outcomes] = append(want[coverage.Outcomes], outcome)
				}
				hits[hit], slots[hit.Slot], outcomes[outcome] = true, true, true
				r.Hits = append(r.Hits, hit)
			}
			got := m.Add(&r)
			for domain := range coverage.DomainCount {
				require.ElementsMatch(t, want[domain], got.Of(domain), "seed %d", seed)
			}
			require.False(t, m.Add(&r).Covers())
			for slot := range uint32(p.Slots()) {
				require.Equal(t, slots[slot], m.Passed(slot))
				require.Equal(t, outcomes[p.OutcomeOf(slot)], m.Covered(p.OutcomeOf(slot)))
			}
		}
	}
}

func TestDistancesAndGuide(t *testing.T) {
	t.Parallel()
	p, slot := load(t)
	approach := func(m *coverage.Map, distance uint64) *coverage.Gain {
		return m.Add(&trace.Result{Approaches: []trace.Approach{{Slot: slot, NBytes: 4, Distance: distance}}})
	}
	require.Empty(t, approach(coverage.New(p, false), 9).Of(coverage.Distances))

	m := coverage.New(p, true)
	guide := func(wantChanged ...uint32) *trace.Guide {
		g, changed := m.Guide()
		require.Equal(t, wantChanged, changed)
		return g
	}
	require.EqualValues(t, coverage.WatchFresh, guide().Watch[slot])
	gain := approach(m, 9)
	require.Equal(t, coverage.Features{coverage.Distances: {slot}}, gain.Features)
	require.EqualValues(t, 4, gain.Prefix[coverage.Distances])
	require.Empty(t, approach(m, 9).Of(coverage.Distances))
	require.Nil(t, guide(), "the target keeps its distances itself")
	m.Invalidate()
	require.EqualValues(t, 9, guide().Closest[slot])

	m.SetWatch(slot, coverage.WatchStale)
	require.EqualValues(t, coverage.WatchStale, guide(slot).Watch[slot])

	m.Add(&trace.Result{Hits: []trace.Hit{{Slot: slot ^ 1, Class: 1}}})
	m.SetWatch(slot, coverage.WatchFresh)
	require.Zero(t, guide(slot).Watch[slot], "the other outcome is covered")
	require.Empty(t, approach(m, 2).Of(coverage.Distances))
}

func TestTheBestDomainOfAGain(t *testing.T) {
	t.Parallel()
	p, slot := load(t)
	gain := coverage.New(p, true).Add(&trace.Result{Approaches: []trace.Approach{{Slot: slot, Distance: 9}}, NewStateAt: 8})
	require.False(t, gain.Covers())
	for _, want := range []coverage.Domain{coverage.Distances, coverage.States} {
		best, found := gain.Best()
		require.True(t, found)
		require.Equal(t, want, best)
		gain = gain.Without(best)
	}
	_, found := gain.Best()
	require.False(t, found)
}
