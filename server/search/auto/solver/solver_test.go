package solver_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/server/search/auto/solver"
	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

// impossible gives every technique something to try.
func impossible(m *machine) {
	x, y, z := m.between(10, 0, 20), m.between(20, 0, 20), m.between(30, 0, 20)
	m.require(1, x, eq, y)
	m.Int(goal, 2*x+2*z, eq, 7)
}

var wantGoal = solver.Goal{Site: goal, Direction: true}

// analyses returns the analysis and the input of each run spent on impossible.
func analyses(t *testing.T, seed uint64, without ...string) (names, inputs []string) {
	t.Helper()
	runner := newRunner(impossible)
	runner.Observe = func(b *trace.Batch, r *trace.Result) error {
		names, inputs = append(names, b.Analysis), append(inputs, string(r.Input))
		return nil
	}
	solution, err := newSolver(runner, seed, without...).Solve(wantGoal, solver.Budget{Executions: 5000})
	require.NoError(t, err)
	require.Nil(t, solution)
	return names, inputs
}

func TestKeepsToItsBudget(t *testing.T) {
	for _, executions := range []int{0, 1, 7, 100, 3000} {
		runner := newRunner(impossible)
		solution, err := newSolver(runner, 1).Solve(wantGoal, solver.Budget{Executions: executions})
		require.NoError(t, err)
		assert.Nil(t, solution)
		assert.LessOrEqual(t, runner.Executions, uint64(executions))
	}
	runner, steps := newRunner(impossible), uint64(0)
	runner.Observe = func(_ *trace.Batch, r *trace.Result) error { steps += r.Steps; return nil }
	_, err := newSolver(runner, 1).Solve(wantGoal, solver.Budget{Executions: math.MaxInt, Steps: 5000})
	require.NoError(t, err)
	assert.InDelta(t, 2550, steps, 2500)
}

func TestPassesOnTheRunnersError(t *testing.T) {
	runner := newRunner(impossible)
	runner.Budget = 50
	_, err := newSolver(runner, 1).Solve(wantGoal, solver.Budget{Executions: 1000})
	assert.Same(t, fake.ErrBudget, err)
}

func TestASeedRepeatsItsRuns(t *testing.T) {
	_, first := analyses(t, 5)
	_, second := analyses(t, 5)
	assert.Equal(t, first, second)
}

func TestWithoutTurnsATechniqueOff(t *testing.T) {
	all, _ := analyses(t, 1)
	assert.Subset(t, solver.Techniques, all)
	for _, name := range []string{"substitution", "linear", "bisection", "spaces", "repair", "chain", "flips"} {
		assert.True(t, slices.Contains(all, name), name)
		names, _ := analyses(t, 1, name)
		assert.False(t, slices.Contains(names, name), name)
	}
}

func TestOnlyTheGivenContextsCount(t *testing.T) {
	program := func(m *machine) {
		m.Call(1, func() { m.Int(goal, m.Int32(), eq, 0) })
		m.Call(2, func() { m.Int(goal, m.Int32(), eq, 99) })
	}
	g, second := wantGoal, replay(t, program, nil)[1].Context
	g.Input, g.Context = ints(0, 0, 77), func(c uint32) bool { return c == second }
	solution, err := newSolver(newRunner(program), 1).Solve(g, solver.Budget{Executions: 20})
	require.NoError(t, err)
	assert.Equal(t, ints(0, 99, 77), solution, "the unread tail stays")
	assert.Equal(t, ints(0, 0, 77), g.Input)
}

func TestGivesUpWhenTheInputMissesTheSite(t *testing.T) {
	runner := newRunner(func(m *machine) { m.Int(1, m.Int32(), eq, 5) })
	solution, err := newSolver(runner, 1).Solve(wantGoal, solver.Budget{Executions: 1000})
	require.NoError(t, err)
	assert.Nil(t, solution)
	assert.LessOrEqual(t, runner.Executions, uint64(2))
}

// A program that overwrites the shared memory, or is nondeterministic, can report anything.
func TestSurvivesGarbledResults(t *testing.T) {
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 1))
		operand := func() uint64 { return rng.Uint64() >> rng.IntN(65) }
		runner, rarity := newRunner(impossible), 1+rng.IntN(40)
		runner.Observe = func(_ *trace.Batch, r *trace.Result) error {
			r.Blob = []byte("0123456789abcdefghijklmnopqrstuvwxyz")
			for i := range r.Records {
				rec := &r.Records[i]
				if rng.IntN(rarity) == 0 {
					rec.Operands, rec.Predicate = trace.Operands(rng.IntN(10)), trace.Predicate(rng.IntN(7))
					rec.Left, rec.Right, rec.NBytes = operand(), operand(), uint32(rng.IntN(20))
					rec.F = []float64{0, math.NaN(), math.Inf(-1), math.MaxFloat64, rng.NormFloat64()}[rng.IntN(5)]
					rec.Direction = rec.Site != goal && rng.IntN(2) == 0
				}
			}
			if rng.IntN(rarity) == 0 && len(r.Values) > 0 {
				r.Values[rng.IntN(len(r.Values))].Type = trace.Type(rng.IntN(16))
				r.Input, r.Records = r.Input[:rng.IntN(len(r.Input)+1)], r.Records[rng.IntN(len(r.Records)+1):]
			}
			return nil
		}
		solution, err := newSolver(runner, seed).Solve(wantGoal, solver.Budget{Executions: 2000})
		require.NoError(t, err)
		require.Nil(t, solution)
	}
}
