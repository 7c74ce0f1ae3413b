package paper

import (
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/server/search/paper/tree"
	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

var errReached = errors.New("reach_error was called")

// untilError returns a runner that fails with errReached, after storing the analysis in by.
func untilError(p fake.Program, budget uint64, by *string) *fake.Runner {
	return &fake.Runner{Program: p, Budget: budget, Observe: func(b *trace.Batch, r *trace.Result) error {
		if !r.ErrorReached {
			return nil
		}
		*by = b.Analysis
		return errReached
	}}
}

var shortRuns = trace.Limits{Records: 300, Bytes: 200}

func TestPuzzles(t *testing.T) {
	for name, puzzle := range puzzles {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(3) {
				var by string
				runner := untilError(puzzle.program, puzzle.within, &by)
				require.Equal(t, errReached, New(runner, Options{Seed: seed}).Run())
				t.Logf("%s after %d executions", by, runner.Executions)
				if puzzle.by != "" {
					assert.Equal(t, puzzle.by, by)
				}
			}
		})
	}
}

func TestGoesOnUntilEveryBranchIsTaken(t *testing.T) {
	taken := map[[3]bool]bool{}
	runner := &fake.Runner{Budget: 10000, Program: func(m *fake.Machine) {
		var branch [3]bool
		for i := range branch {
			branch[i] = m.Int(uint32(i), m.Int32(), trace.Equal, 1001)
		}
		taken[branch] = true
	}}
	require.NoError(t, New(runner, Options{}).Run())
	assert.Len(t, taken, 8)
}

func TestAnInfeasibleConditionDepletesTheStrategy(t *testing.T) {
	runner := &fake.Runner{Budget: 100000, Program: func(m *fake.Machine) {
		m.Int(1, 2*m.Int8(), trace.Equal, 1)
	}}
	assert.NoError(t, New(runner, Options{}).Run())
	assert.NoError(t, New(&fake.Runner{Program: func(*fake.Machine) {}}, Options{}).Run())
}

func TestOtherPaddingsGetPastAnEarlyCrash(t *testing.T) {
	var by string
	runner := untilError(func(m *fake.Machine) {
		if m.Int32() == 0 {
			m.End(trace.Crash)
		}
		goal(m, m.Int(1, m.Int32(), trace.Equal, 4242))
	}, 1000, &by)
	assert.Equal(t, errReached, New(runner, Options{}).Run())
}

func TestImportsJoinTheTree(t *testing.T) {
	var by string
	runner := untilError(func(m *fake.Machine) {
		if m.Uint32() == 0xdeadbeef { // no record guides the search here
			goal(m, m.Int(1, m.Int32(), trace.Equal, 4242))
		}
	}, 1000, &by)
	pending := [][]byte{{0xef, 0xbe, 0xad, 0xde}}
	search := New(runner, Options{Imports: func() (inputs [][]byte) {
		inputs, pending = pending, nil
		return inputs
	}})
	assert.Equal(t, errReached, search.Run())
}

func TestDivergenceIsSurvived(t *testing.T) {
	var by string
	noise := rand.New(rand.NewPCG(1, 0))
	search := New(untilError(func(m *fake.Machine) {
		x := m.Int32()
		if noise.IntN(10) == 0 {
			m.Test(9, true)
		}
		goal(m, m.Int(1, x, trace.Equal, 4242) && m.Int(2, m.Int32(), trace.Equal, 777))
	}, 10000, &by), Options{})
	assert.Equal(t, errReached, search.Run())
	assert.Positive(t, search.Divergences())
}

func TestASeedRepeatsARunEvenWhenForgetting(t *testing.T) {
	digest := func(seed uint64) uint64 {
		hash := fnv.New64()
		runner := &fake.Runner{Program: automaton, Budget: 10000, Observe: func(_ *trace.Batch, r *trace.Result) error {
			_, err := hash.Write(r.Input)
			return err
		}}
		options := Options{Limits: shortRuns, Seed: seed, MaxMemory: tree.MinMemory}
		require.Equal(t, fake.ErrBudget, New(runner, options).Run())
		return hash.Sum64()
	}
	first := digest(1)
	assert.Equal(t, first, digest(1))
	assert.NotEqual(t, first, digest(2))
}

func TestEndlessPathsStayWithinMemoryAndTheSearchGoesOn(t *testing.T) {
	for seed := range uint64(2) {
		runner := &fake.Runner{Program: automaton, Budget: 30000}
		search := New(runner, Options{Limits: shortRuns, Seed: seed, MaxMemory: tree.MinMemory})
		var peak int64
		forgets, nodes, reached := 0, 0, false
		runner.Observe = func(_ *trace.Batch, r *trace.Result) error {
			if search.tree.Len() < nodes {
				forgets++
			}
			nodes, peak, reached = search.tree.Len(), max(peak, search.tree.Memory()), reached || r.ErrorReached
			return nil
		}
		require.Equal(t, fake.ErrBudget, search.Run())
		assert.LessOrEqual(t, peak, int64(tree.MinMemory))
		assert.Greater(t, forgets, 5)
		assert.True(t, reached)
	}
}

func TestRunGoesOnAfterAnError(t *testing.T) {
	var by string
	runner := untilError(puzzles["monte_carlo"].program, 0, &by)
	search := New(runner, Options{})
	err := fake.ErrBudget
	for errors.Is(err, fake.ErrBudget) && runner.Budget < 100000 {
		runner.Budget += 1000
		err = search.Run()
	}
	assert.Equal(t, errReached, err)
}

// BenchmarkSearch reports the cost of one run, that of the fake target included.
func BenchmarkSearch(b *testing.B) {
	for name, limits := range map[string]trace.Limits{"short": {Records: 40}, "long": DefaultLimits} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			runner := &fake.Runner{Program: automaton, Budget: uint64(b.N)}
			for runner.Executions < runner.Budget {
				if err := New(runner, Options{Limits: limits, MaxMemory: 256 << 20}).Run(); err != nil {
					require.Equal(b, fake.ErrBudget, err)
				}
			}
		})
	}
}
