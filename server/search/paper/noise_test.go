package paper

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/paper/tree"
	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

func TestNoisyTargetsEndItByBudgetOrDepletionWithinItsMemory(t *testing.T) {
	fake.ForNoisy(t, 40, func(t *testing.T, target *fake.Runner, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 2))
		target.Budget = 10_000
		search := New(target, Options{
			Limits: fake.NoisyLimits, Seed: seed, MaxMemory: tree.MinMemory, Untyped: target.Untyped,
			Imports: func() [][]byte { return [][]byte{fake.RandomInput(random)}[:random.IntN(8)/7] },
		})
		require.Contains(t, []error{fake.ErrBudget, nil}, search.Run())
		require.LessOrEqual(t, search.tree.Memory(), int64(tree.MinMemory))
	})
}

// twoConditions can reach its goal without inverting the first.
func twoConditions(m *fake.Machine) {
	m.Int(1, m.Int32(), trace.Equal, 123456)
	goal(m, m.Int(2, m.Int32(), trace.Equal, 654321))
}

func TestDropGivesUpOnlyTheNodeThatPanicked(t *testing.T) {
	var by string
	runner := untilError(twoConditions, 10_000, &by)
	search, observe := New(runner, Options{}), runner.Observe
	runner.Observe = func(b *trace.Batch, r *trace.Result) error {
		if b.Analysis == "typed_descent" && search.subject == search.tree.Root() {
			panic("on purpose")
		}
		return observe(b, r)
	}
	require.Panics(t, func() { _ = search.Run() })
	require.NotEmpty(t, search.Subject())
	search.Drop()
	require.Equal(t, errReached, search.Run())
}

func TestDropOutsideAnAnalysisStartsANewTree(t *testing.T) {
	var by string
	var search *Search
	damaged := false
	search = New(untilError(twoConditions, 10_000, &by), Options{Imports: func() [][]byte {
		if !damaged {
			damaged, search.selector = true, nil
		}
		return nil
	}})
	require.Panics(t, func() { _ = search.Run() })
	search.Drop()
	require.Equal(t, errReached, search.Run())
}
