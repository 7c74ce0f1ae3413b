package solver

import (
	"slices"

	"fizz/server/solver/model"
)

// propose returns an assignment that satisfies the model. When there is none, the model is wrong or
// the target is new, and it returns one that tests a guess.
func (w *chainWalk) propose() []int64 {
	if !w.refuted {
		found, exhausted := w.solve(append(slices.Clip(w.order), w.target), w.hint)
		if found != nil {
			return found
		}
		w.refuted = !exhausted
	}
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

// sample returns a random assignment that reaches the target, or at times one that gets part of the way.
func (w *chainWalk) sample() []int64 {
	n := len(w.order)
	if w.rng.IntN(4) == 0 {
		n = w.rng.IntN(n + 1)
	}
	for ; !w.done(); n = w.rng.IntN(n + 1) {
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
	if exhausted && effort == c.effort {
		c.effort += c.effort / 2
	}
	return found, exhausted
}
