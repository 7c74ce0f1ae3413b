// Package model learns constraints over small integer variables from the comparisons that runs
// report, and searches for assignments that satisfy what it has learned. All of it is guesswork that
// the next run confirms or corrects.
package model

import (
	"math/rand/v2"

	"fizz/server/target/trace"
)

// Work is counted in steps, each about one evaluation of a constraint. These are estimates.
const (
	// One step compares comparesPerStep numbers or sets, or scans scansPerStep variables.
	comparesPerStep = 8
	scansPerStep    = 16
	// Entering a row into a table takes tableSteps.
	tableSteps = 4
)

// A row's memory is counted in numbers: comparisonSize for each Comparison, and rowOverhead for its
// slices and its entries in tables.
const (
	comparisonSize = 3
	rowOverhead    = 16
)

// Range holds the numbers from Min to Max.
type Range struct{ Min, Max int64 }

// Comparison is one test that a run made. Its Outcome says whether the Relation held.
type Comparison struct {
	Left, Right int64
	Relation    trace.Relation
	Outcome     bool
}

// Model holds the variables that its constraints share.
type Model struct {
	ranges []Range
	// varying lists the variables whose range has more than one number.
	varying []int
	rng     *rand.Rand
	size    int
	steps   int
	search  search
}

// New returns a model with one variable for each range.
func New(ranges []Range, rng *rand.Rand) *Model {
	m := &Model{ranges: ranges, rng: rng}
	for v, r := range ranges {
		if r.Min < r.Max {
			m.varying = append(m.varying, v)
		}
	}
	return m
}

// Size is about how many numbers the constraints hold.
func (m *Model) Size() int { return m.size }

// TakeSteps returns the work done since the last call, in evaluations of a constraint.
func (m *Model) TakeSteps() int {
	steps := m.steps
	m.steps = 0
	return steps
}

// cases is how many combinations of numbers some variables have, up to most.
func (m *Model) cases(scope []int, most int) int {
	product := 1
	for _, v := range scope {
		product = min(product*int(m.ranges[v].Max-m.ranges[v].Min+1), most)
	}
	return product
}
