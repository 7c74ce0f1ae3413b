package solver_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/fake"
	"fizz/server/solver"
	"fizz/server/trace"
)

// randomGoal returns the other outcome of a condition that a random input has passed, or nil.
func randomGoal(t *testing.T, target *fake.Runner, random *rand.Rand, limits trace.Limits) (goal *solver.Goal) {
	input := make([]byte, random.IntN(48))
	for i := range input {
		input[i] = byte(random.IntN(1 << random.IntN(9)))
	}
	require.NoError(t, target.Run(&trace.Batch{Inputs: [][]byte{input}, Limits: limits}, func(_ int, r *trace.Result) bool {
		if len(r.Records) > 0 {
			rec := r.Records[len(r.Records)-1-random.IntN(1+random.IntN(len(r.Records)))]
			goal = &solver.Goal{Input: input, Site: rec.Site, Direction: !rec.Direction, Last: random.IntN(4) == 0}
		}
		return true
	}))
	return goal
}

func TestNoisyTargetsKeepItToItsBudgetAndItsGoal(t *testing.T) {
	limits := trace.Limits{Records: 200, Bytes: 256, Steps: 1000}
	fake.ForNoisy(t, 100, func(t *testing.T, target *fake.Runner, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 2))
		// With some techniques off, the later ones get their turn.
		without := map[string]bool{}
		for _, name := range solver.Techniques {
			without[name] = random.IntN(4) == 0
		}
		memory := []int{0, 400, 2000}[random.IntN(3)] // little of it splits the batches
		s := solver.New(target, random, solver.Options{
			Limits: limits, Untyped: target.Untyped, MaxMemory: memory, Without: without,
		})
		for range 12 {
			target.Observe = nil
			goal := randomGoal(t, target, random, limits)
			if goal == nil {
				continue
			}
			met := false
			target.Observe = func(_ *trace.Batch, r *trace.Result) error {
				met = met || slices.ContainsFunc(r.Records, func(rec trace.Record) bool {
					return rec.Site == goal.Site && rec.Direction == goal.Direction
				})
				return nil
			}
			given, before, budget := slices.Clone(goal.Input), target.Executions, 1+random.IntN(2000)
			solution, err := s.Solve(*goal, solver.Budget{Executions: budget})
			require.NoError(t, err)
			require.LessOrEqual(t, target.Executions-before, uint64(budget))
			require.True(t, solution == nil || met, "a solution that no run has shown")
			require.Equal(t, given, goal.Input)
		}
	})
}
