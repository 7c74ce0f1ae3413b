package solver

import (
	"math/bits"
	"slices"

	"fizz/server/search/auto/solver/model"
)

// Both are guesses.
const (
	// After a search of the model has run out of effort, testsBetweenSearches runs test the model before
	// it is searched again. It may be wrong, and showing that it has no solution can take very long.
	testsBetweenSearches = 12
	// One sample in fullSampleOdds satisfies all the constraints before the target.
	fullSampleOdds = 3
)

// propose returns an assignment that satisfies the model. When there is none, the model is wrong or
// the target is new, and it returns one that tests a guess.
func (w *chainWalk) propose() []int64 {
	if !w.unsatisfiable && w.pause == 0 {
		found, exhausted := w.solve(append(slices.Clip(w.order), w.target), w.hint)
		if found != nil {
			return found
		}
		w.unsatisfiable = !exhausted
		if exhausted && !w.done() {
			// With half as much again each time, all the failed searches cost at most twice the next.
			w.chain.effort += w.chain.effort / 2
			w.pause = testsBetweenSearches
		}
	}
	w.pause = max(w.pause-1, 0)
	var found []int64
	// The three kinds of test take turns. Sampling also stands in when another finds nothing.
	w.tests++
	switch w.tests % 3 {
	case 2:
		found = w.perturbVariable()
	case 0:
		found = w.relaxConstraint()
	}
	if found == nil {
		found = w.sample()
	}
	return found
}

// perturbVariable returns a solution in which one variable has a number that it has never had at the
// target. Until then the model may take that variable for a constant. Random solutions miss such
// numbers when few solutions have them.
func (w *chainWalk) perturbVariable() []int64 {
	c := &w.chain
	for range c.values {
		c.perturbations++
		v := c.perturbations % len(c.values)
		number, steady := w.target.Steady(v)
		if steady && c.bounds[v].Min < c.bounds[v].Max && !w.done() {
			found, _ := w.solve(append(slices.Clip(w.order), model.Unlike(v, number)), nil)
			if found != nil {
				return found
			}
		}
	}
	return nil
}

// relaxConstraint solves the model without one constraint. The deepest have seen the fewest runs, so
// they are the likeliest to be wrong, and are left out first.
func (w *chainWalk) relaxConstraint() []int64 {
	n := len(w.order)
	if n == 0 {
		return nil
	}
	relaxed := n - 1 - w.chain.relaxations%n
	w.chain.relaxations++
	found, _ := w.solve(append(slices.Delete(slices.Clone(w.order), relaxed, relaxed+1), w.target), nil)
	return found
}

// sample returns a random assignment that reaches the target, or one that gets part of the way. Only
// such a run can refute a wrong guess that holds for all solutions of the model, like a - b for |a - b|.
func (w *chainWalk) sample() []int64 {
	// Most stop a little short, where the guesses rest on the fewest runs.
	shorter := func(n int) int { return max(n-1-w.rng.IntN(1<<w.rng.IntN(bits.Len(uint(n))+1)), 0) }
	n := len(w.order)
	if w.tests > 1 && w.rng.IntN(fullSampleOdds) > 0 {
		n = shorter(n)
	}
	for ; !w.done(); n = shorter(n) {
		found, _ := w.solve(w.order[:n], nil)
		if found != nil {
			return found
		}
	}
	return w.hint
}

func (w *chainWalk) solve(constraints []*model.Constraint, hint []int64) (found []int64, exhausted bool) {
	c := &w.chain
	effort := min(c.effort, stepsPerExecution*min(w.left().Executions, c.effort))
	found, exhausted = c.model.Solve(constraints, hint, effort)
	w.charge(c.model.TakeSteps())
	return found, exhausted
}
