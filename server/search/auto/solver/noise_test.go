package solver_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/auto/solver"
	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

// randomGoal returns the other outcome of a condition that a random input has passed, or nil.
func randomGoal(t *testing.T, target *fake.Runner, random *rand.Rand) *solver.Goal {
	input := fake.RandomInput(random)
	records := fake.Trace(t, target, input).Records
	if len(records) == 0 {
		return nil
	}
	rec := records[len(records)-1-random.IntN(1+random.IntN(len(records)))]
	return &solver.Goal{Input: input, Site: rec.Site, Direction: !rec.Direction, Last: random.IntN(4) == 0}
}

func TestNoisyTargetsKeepItToItsBudgetAndItsGoal(t *testing.T) {
	fake.ForNoisy(t, 60, func(t *testing.T, target *fake.Runner, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 2))
		// With some techniques off, the later ones get their turn.
		without := map[string]bool{}
		for _, name := range solver.Techniques {
			without[name] = random.IntN(4) == 0
		}
		memory := []int{0, 400, 2000}[random.IntN(3)] // little of it splits the batches
		s := solver.New(target, random, solver.Options{
			Limits: fake.NoisyLimits, Untyped: target.Untyped, MaxMemory: memory, Without: without,
		})
		for range 12 {
			target.Observe = nil
			goal := randomGoal(t, target, random)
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

func TestBatchesOfALongInputFitInMemory(t *testing.T) {
	const length, memory = 100_000, 1 << 20
	target, largest := &fake.Runner{Untyped: true}, 0
	target.Program = func(m *fake.Machine) {
		x := m.Uint32()
		m.Uint(goal, uint64(uint32(x^x<<7^x>>9)), eq, 0x12345678)
	}
	target.Observe = func(b *trace.Batch, _ *trace.Result) error {
		largest = max(largest, len(slices.Concat(b.Inputs...)))
		return nil
	}
	s := solver.New(target, rand.New(rand.NewPCG(1, 0)), solver.Options{
		Limits: trace.Limits{Bytes: length}, Untyped: true, MaxMemory: memory,
	})
	solution, err := s.Solve(solver.Goal{Input: make([]byte, length), Site: goal, Direction: true}, solver.Budget{Executions: 3000})
	require.NoError(t, err)
	require.NotNil(t, solution, "it takes the readings of 32 variants at once")
	require.LessOrEqual(t, largest, memory/4)
}
