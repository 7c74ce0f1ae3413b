package model_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/auto/solver/model"
	"fizz/server/target/trace"
)

func solveFormula(f *model.Formula) []int64 {
	for {
		numbers, possible := f.Solve()
		if numbers != nil || !possible {
			return numbers
		}
	}
}

func TestFormulaAgreesWithBacktracking(t *testing.T) {
	const variables, most = 5, 3
	terms := []func(a, b int64) int64{
		func(_, _ int64) int64 { return 2 },
		func(a, _ int64) int64 { return a },
		func(a, b int64) int64 { return a - b },
		func(a, b int64) int64 { return a * b % 5 },
	}
	solved := 0
	const problems = 40
	for seed := range uint64(problems) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := newModel(variables, most)
		var constraints []*model.Constraint
		var checks []func([]int64) model.Comparison
		for range 5 {
			left, right, v := terms[random.IntN(len(terms))], terms[random.IntN(len(terms))], random.Perm(variables)
			relation := trace.Predicate(random.IntN(int(trace.PredicateCount))).Relation(true)
			check := func(x []int64) model.Comparison {
				return model.Comparison{Left: left(x[v[0]], x[v[1]]), Right: right(x[v[2]], x[v[3]]), Relation: relation}
			}
			c, _ := learn(m, 300, check)
			constraints, checks = append(constraints, c), append(checks, check)
		}
		want, _ := m.Solve(constraints, nil, 1_000_000)
		got := solveFormula(m.NewFormula(constraints, 1<<20))
		require.Equal(t, want != nil, got != nil, "seed %d", seed)
		if got == nil {
			continue
		}
		solved++
		for _, check := range checks {
			c := check(got)
			require.True(t, c.Relation.Holds(c.Left, c.Right), "seed %d", seed)
		}
	}
	require.Positive(t, solved)
	require.Less(t, solved, problems)
}

func TestFormulaBeyondItsMemoryIsGivenUp(t *testing.T) {
	numbers, possible := newModel(10, 200).NewFormula(nil, 1<<10).Solve()
	require.Nil(t, numbers)
	require.False(t, possible)
}
