package solver

import (
	"math/bits"
	"slices"

	"fizz/server/search/auto/solver/model"
)

// testsBetweenSearches follows a search that gave up: a wrong model can be as hard to refute as a
// right one is to solve.
const testsBetweenSearches = 12

// propose returns an assignment that satisfies the model. When there is none, the model is wrong or
// the target is new, and it returns one that tests a guess.
func (w *chainWalk) propose() []int64 {
	if !w.refuted && w.pause == 0 {
		found, exhausted := w.solve(append(slices.Clip(w.order), w.target), w.hint)
		if found != nil {
			return found
		}
		if w.refuted = !exhausted; exhausted && !w.done() {
			w.chain.effort += w.chain.effort / 2
			w.pause = testsBetweenSearches
		}
	}
	w.pause = max(w.pause-1, 0)
	var found []int64
	switch w.tests++; w.tests % 3 {
	case 2:
		found = w.stirVariable()
	case 0:
		found = w.doubtConstraint()
	}
	if found == nil {
		found = w.sample()
	}
	return found
}

// stirVariable reaches the target with a new number in a variable that has never varied there, and
// so may pass for a constant. Random solutions miss such numbers when few solutions have them.
func (w *chainWalk) stirVariable() []int64 {
	c := &w.chain
	for range c.values {
		c.stirs++
		v := c.stirs % len(c.values)
		if number, steady := w.target.Steady(v); steady && c.bounds[v].Min < c.bounds[v].Max && !w.done() {
			if found, _ := w.solve(append(slices.Clip(w.order), model.Unlike(v, number)), nil); found != nil {
				return found
			}
		}
	}
	return nil
}

// doubtConstraint solves the model without one constraint. The deepest have seen the fewest runs, so
// they are doubted first.
func (w *chainWalk) doubtConstraint() []int64 {
	n := len(w.order)
	if n == 0 {
		return nil
	}
	doubted := n - 1 - w.chain.doubts%n
	w.chain.doubts++
	found, _ := w.solve(append(slices.Delete(slices.Clone(w.order), doubted, doubted+1), w.target), nil)
	return found
}

// sample returns a random assignment that reaches the target, or one that gets part of the way. Only
// that can refute a guess that its own solutions confirm, like a - b for |a - b|.
func (w *chainWalk) sample() []int64 {
	// Most stop a little short, where the guesses rest on the fewest runs.
	shorter := func(n int) int { return max(n-1-w.rng.IntN(1<<w.rng.IntN(bits.Len(uint(n))+1)), 0) }
	n := len(w.order)
	if w.tests > 1 && w.rng.IntN(3) > 0 {
		n = shorter(n)
	}
	for ; !w.done(); n = shorter(n) {
		if found, _ := w.solve(w.order[:n], nil); found != nil {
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
