package model

import (
	"slices"

	"fizz/server/target/trace"
)

// A Boolean may be computed from several comparisons. It is taken to repeat only the last of them once
// trustedRows runs agree with that. A guess.
const trustedRows = 8

// Constraint is one test that a run must pass, as a relation between two learned terms.
type Constraint struct {
	model *Model
	want  bool
	// rows are the observations that taught it something.
	rows []row
	// unfitted says that the terms below have not been fitted to them.
	unfitted bool

	// back says which comparison, counted from the last, the terms are the operands of.
	back int
	// agrees says that this comparison has the same outcome as the last, not the opposite.
	agrees      bool
	relation    trace.Relation
	left, right term
	// clues are the operands of the comparisons before it. Their variables are the likely scope of a table.
	clues []clue
	scope []int

	// weight counts the dead ends that it caused, and open its variables that a search has not set.
	weight, open int
}

// row is an assignment, and the comparisons that it led to.
type row struct {
	numbers     []int64
	comparisons []Comparison
}

// operand names the left or right side of a comparison, counted from the last.
type operand struct {
	back  int
	right bool
}

type clue struct {
	operand
	sum sum
}

func (r *row) comparison(back int) *Comparison { return &r.comparisons[len(r.comparisons)-1-back] }

func (r *row) operand(o operand) int64 {
	if o.right {
		return r.comparison(o.back).Right
	}
	return r.comparison(o.back).Left
}

// NewConstraint returns a constraint that holds when a run's test has the wanted outcome.
func (m *Model) NewConstraint(want bool) *Constraint {
	return &Constraint{model: m, want: want, weight: 1}
}

// Unlike returns a constraint that keeps a variable from one number. It must not be shown runs.
func Unlike(variable int, number int64) *Constraint {
	return &Constraint{
		relation: trace.Below | trace.Above, scope: []int{variable},
		left:  term{sum: sum{signs: [2]int64{1}, variables: [2]int{variable}}},
		right: term{sum: sum{constant: number}},
	}
}

// Steady reports whether a variable has had the same number in every run that taught c something.
func (c *Constraint) Steady(variable int) (number int64, steady bool) {
	if len(c.rows) == 0 {
		return 0, false
	}
	number = c.rows[0].numbers[variable]
	return number, !slices.ContainsFunc(c.rows, func(r row) bool { return r.numbers[variable] != number })
}

// Observe shows the constraint a run: its test is the last comparison, and those before it may have
// fed it. The constraint keeps numbers, which must not change. Observe reports whether it learned anything.
func (c *Constraint) Observe(numbers []int64, comparisons []Comparison) bool {
	c.model.steps += len(comparisons)
	r := row{numbers, comparisons}
	verdict := c.judge(&r)
	if verdict == predicted {
		return false
	}
	r.comparisons = slices.Clone(comparisons)
	c.rows = append(c.rows, r)
	c.model.size += len(numbers) + comparisonSize*len(comparisons) + rowOverhead
	if verdict == contradicted || len(c.rows) == trustedRows {
		c.fit()
	} else {
		c.left.note(c.rows, len(c.rows)-1)
		c.right.note(c.rows, len(c.rows)-1)
	}
	return true
}

// Collect is Observe for the first runs, if many are at hand. It leaves the learning to the next call of
// Observe. One fit to many runs is far quicker than correcting a guess after each.
func (c *Constraint) Collect(numbers []int64, comparisons []Comparison) {
	c.rows = append(c.rows, row{numbers, slices.Clone(comparisons)})
	c.model.size += comparisonSize*len(comparisons) + rowOverhead
	c.unfitted = true
}

// Cases is how many combinations of numbers the larger of its tables has room for, up to most.
func (c *Constraint) Cases(most int) int {
	return max(c.model.cases(c.left.scope, most), c.model.cases(c.right.scope, most))
}

type verdict uint8

const (
	predicted verdict = iota
	unknown
	contradicted
)

func (c *Constraint) judge(r *row) verdict {
	if len(c.rows) == 0 || c.unfitted || c.back >= len(r.comparisons) ||
		(r.comparison(c.back).Outcome == r.comparison(0).Outcome) != c.agrees {
		return contradicted
	}
	if c.left.table != nil || c.right.table != nil {
		for _, k := range c.clues {
			if k.back >= len(r.comparisons) || k.sum.value(r.numbers) != r.operand(k.operand) {
				return contradicted
			}
		}
	}
	v := predicted
	for _, t := range [...]*term{&c.left, &c.right} {
		n, known := t.value(r.numbers)
		if !known {
			v = unknown
		} else if n != r.operand(t.operand) {
			return contradicted
		}
	}
	// Early rows are kept even when predicted: they rule out the wrong guesses of a later fit.
	if v == predicted && len(c.rows) < trustedRows &&
		!slices.ContainsFunc(c.rows, func(old row) bool { return slices.Equal(old.numbers, r.numbers) }) {
		return unknown
	}
	return v
}

// fit finds the simplest terms that explain all the rows.
func (c *Constraint) fit() {
	shortest := len(c.rows[0].comparisons)
	for i := range c.rows {
		shortest = min(shortest, len(c.rows[i].comparisons))
	}
	c.back, c.unfitted = 0, false
	if shortest > 1 && c.passesOn() {
		c.back = 1
	}
	first := &c.rows[0]
	c.agrees = first.comparison(c.back).Outcome == first.comparison(0).Outcome
	c.relation = first.comparison(c.back).Relation
	if c.want != c.agrees {
		c.relation = c.relation.Not()
	}

	c.clues = c.clues[:0]
	var likely []int
	for back := c.back + 1; back < shortest; back++ {
		for _, o := range [...]operand{{back, false}, {back, true}} {
			s, ok := c.model.fitSum(c.rows, o)
			if ok {
				c.clues = append(c.clues, clue{o, s})
				likely = union(likely, s.scope())
			}
		}
	}
	c.left = c.model.fitTerm(c.rows, operand{c.back, false}, likely)
	c.right = c.model.fitTerm(c.rows, operand{c.back, true}, likely)
	c.scope = union(slices.Clone(c.left.scope), c.right.scope)
}

// passesOn reports whether the test only repeats the comparison before it, as in assume(x < y).
// If that comparison has a constant operand and others come before it, it is more likely one literal
// of a clause.
func (c *Constraint) passesOn() bool {
	first := &c.rows[0]
	alone, leftVaries, rightVaries := true, false, false
	for i := range c.rows {
		r := &c.rows[i]
		if (r.comparison(1).Outcome == r.comparison(0).Outcome) != (first.comparison(1).Outcome == first.comparison(0).Outcome) {
			return false
		}
		alone = alone && len(r.comparisons) == 2
		leftVaries = leftVaries || r.comparison(1).Left != first.comparison(1).Left
		rightVaries = rightVaries || r.comparison(1).Right != first.comparison(1).Right
	}
	return alone || leftVaries && rightVaries && len(c.rows) >= trustedRows
}

// allows reports whether an assignment satisfies the constraint. If a table does not have the answer
// yet, it says yes, so that a run will find out.
func (c *Constraint) allows(numbers []int64) bool {
	left, known := c.left.value(numbers)
	if !known {
		return true
	}
	right, known := c.right.value(numbers)
	return !known || c.relation.Holds(left, right)
}

func union(set, more []int) []int {
	for _, v := range more {
		if !slices.Contains(set, v) {
			set = append(set, v)
		}
	}
	return set
}
