package model_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/server/search/auto/solver/model"
	"fizz/server/target/trace"
)

func newModel(variables int, most int64) *model.Model {
	return model.New(slices.Repeat([]model.Range{{Max: most}}, variables), rand.New(rand.NewPCG(1, 2)))
}

// learn shows a new constraint random assignments, and counts those that taught it something.
func learn(m *model.Model, samples int, compare func(x []int64) model.Comparison) (c *model.Constraint, lessons int) {
	c = m.NewConstraint(true)
	for range samples {
		x, _ := m.Solve(nil, nil, 1000)
		comparison := compare(x)
		comparison.Outcome = comparison.Relation.Holds(comparison.Left, comparison.Right)
		if c.Observe(x, []model.Comparison{comparison}) {
			lessons++
		}
	}
	return c, lessons
}

func TestLearnsASumFromFewRuns(t *testing.T) {
	m := newModel(20, 100)
	c, lessons := learn(m, 100, func(x []int64) model.Comparison {
		return model.Comparison{Left: x[3] - x[11], Right: x[7] + 95, Relation: trace.Level}
	})
	assert.LessOrEqual(t, lessons, 8)
	x, _ := m.Solve([]*model.Constraint{c}, nil, 1_000_000)
	require.NotNil(t, x)
	assert.Equal(t, x[7]+95, x[3]-x[11])
}

func TestTabulatesWhatIsNoSum(t *testing.T) {
	m := newModel(20, 5)
	c, lessons := learn(m, 1000, func(x []int64) model.Comparison {
		return model.Comparison{Left: x[2] * x[9], Right: 15, Relation: trace.Level}
	})
	assert.Less(t, lessons, 2*6*6)
	x, _ := m.Solve([]*model.Constraint{c}, nil, 1_000_000)
	require.NotNil(t, x)
	assert.EqualValues(t, 15, x[2]*x[9])
}

func TestTellsNoSolutionFromNoEffortLeft(t *testing.T) {
	const pigeons = 6
	m := newModel(pigeons, pigeons-2)
	var apart []*model.Constraint
	for i := range pigeons {
		for j := range i {
			c, _ := learn(m, 50, func(x []int64) model.Comparison {
				return model.Comparison{Left: x[i], Right: x[j], Relation: trace.Below | trace.Above}
			})
			apart = append(apart, c)
		}
	}
	x, exhausted := m.Solve(apart, nil, 100)
	assert.Nil(t, x)
	assert.True(t, exhausted)
	x, exhausted = m.Solve(apart, nil, 1_000_000)
	assert.Nil(t, x)
	assert.False(t, exhausted)
}

func TestKeepsAHintThatFits(t *testing.T) {
	hint := []int64{4, 0, 9, 2}
	x, _ := newModel(len(hint), 9).Solve(nil, hint, 1000)
	assert.Equal(t, hint, x)
}
