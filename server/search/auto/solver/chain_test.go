package solver_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/server/search/auto/solver"
	"fizz/server/target/trace"
)

// passAssumptions plays the scheduler: it solves the assumption that ends the run, until the run
// meets the goal. It returns the executions that took.
func passAssumptions(t *testing.T, program func(*machine), budget int) uint64 {
	t.Helper()
	runner := newRunner(program)
	s := newSolver(runner, 1)
	var input []byte
	for {
		records := replay(t, program, input)
		if slices.ContainsFunc(records, meetsGoal) {
			t.Log(runner.Executions, "runs")
			return runner.Executions
		}
		last := records[len(records)-1]
		var err error
		input, err = s.Solve(solver.Goal{
			Input: input, Site: last.Site, Direction: true, Last: true,
			Context: func(c uint32) bool { return c == last.Context },
		}, solver.Budget{Executions: budget})
		require.NoError(t, err)
		require.NotNil(t, input, "stuck at record %d after %d runs", len(records), runner.Executions)
	}
}

func (m *machine) allDifferent(site uint32, xs []int64) {
	for i, x := range xs {
		for _, y := range xs[:i] {
			m.require(site, x, ne, y)
			site++
		}
	}
}

func (m *machine) several(site uint32, n int, least, most int64) []int64 {
	xs := make([]int64, n)
	for i := range xs {
		xs[i] = m.between(site+2*uint32(i), least, most)
	}
	return xs
}

func TestEasyAssumptionsAreCheap(t *testing.T) {
	const values = 300
	runs := passAssumptions(t, func(m *machine) {
		for i := range int64(values) {
			m.between(1, 1000*i+7, 1000*i+9)
		}
		m.Test(goal, true)
	}, 100)
	assert.Less(t, runs, uint64(10*values))
}

func TestPermutationWithDistinctGaps(t *testing.T) {
	const n = 10
	runs := passAssumptions(t, func(m *machine) {
		xs, gaps := m.several(100, n, 0, n-1), m.several(200, n-1, 1, n-1)
		m.allDifferent(1000, xs)
		m.allDifferent(2000, gaps)
		for i, gap := range gaps {
			d := xs[i] - xs[i+1]
			if !m.Int(uint32(3000+i), d, ge, 0) {
				d = -d
			}
			m.require(uint32(4000+i), gap, eq, d)
		}
		m.Test(goal, true)
	}, 100_000)
	assert.Less(t, runs, uint64(20_000))
}

func TestPermutationWithDistinctDifferences(t *testing.T) {
	const n = 8
	runs := passAssumptions(t, func(m *machine) {
		xs := m.several(100, n, 1, n)
		var rows [][]int64
		for lag := 1; lag < n-1; lag++ {
			rows = append(rows, m.several(uint32(200*lag), n-lag, 1-n, n-1))
		}
		m.allDifferent(5000, xs)
		for r, row := range rows {
			m.allDifferent(uint32(6000+100*r), row)
		}
		for r, row := range rows {
			for i, d := range row {
				m.require(uint32(9000+100*r+i), xs[i]-xs[i+r+1], eq, d)
			}
		}
		m.Test(goal, true)
	}, 100_000)
	assert.Less(t, runs, uint64(20_000))
}

func TestAssumptionsInLoops(t *testing.T) {
	const queens = 12
	runs := passAssumptions(t, func(m *machine) {
		var columns [queens]int64
		for i := range columns {
			columns[i] = m.between(1, 0, queens-1)
		}
		for i, x := range columns {
			for j, y := range columns[:i] {
				m.require(10, x, ne, y)
				m.require(11, x-y, ne, int64(i-j))
				m.require(12, y-x, ne, int64(i-j))
			}
		}
		m.Test(goal, true)
	}, 100_000)
	assert.Less(t, runs, uint64(20_000))
}

func TestClausesWithFlatDistances(t *testing.T) {
	const variables = 50
	rng := rand.New(rand.NewPCG(7, 0))
	// A clause forbids one setting of three variables, and none forbids the odd ones being 1.
	type literal struct{ variable, value int64 }
	var clauses [][3]literal
	for len(clauses) < 4*variables {
		var clause [3]literal
		for i := range clause {
			clause[i] = literal{rng.Int64N(variables), rng.Int64N(2)}
		}
		if slices.ContainsFunc(clause[:], func(l literal) bool { return l.value != l.variable%2 }) {
			clauses = append(clauses, clause)
		}
	}
	runs := passAssumptions(t, func(m *machine) {
		xs := m.several(1, variables, 0, 1)
		for i, clause := range clauses {
			forbidden := true
			for j, l := range clause {
				forbidden = m.Int(uint32(1000+3*i+j), xs[l.variable], trace.Equal, l.value) && forbidden
			}
			m.assume(uint32(5000+i), !forbidden)
		}
		m.Test(goal, true)
	}, 100_000)
	assert.Less(t, runs, uint64(20_000))
}
