package analysis

import (
	"math"
	"math/rand/v2"
	"slices"
)

// multipliers scale the step that would reach f = 0 if f were linear. All but 0.5 are the report's.
// The half step helps when the whole step leaves the path, where tenths would take many rounds.
var multipliers = [...]float64{1, 0.5, 0.1, 0.01, 0.001, 10, 100, 1000}

const (
	// maxProbes bounds the steps tried for one partial derivative, as in the report's implementation.
	maxProbes = 8
	// budgetPerByte is what each sensitive byte adds to the budget. A guess.
	budgetPerByte = 16
	// A seed that changes only a few variables changes fewVariables of them on average. A guess.
	fewVariables = 2
	// A coordinate is locked if 1/gradient^2 is in the lowest lockedPart of the range that all span.
	// The number is from line 26 of Algorithm 1.
	lockedPart = 0.6
)

// TypedDescent (Algorithm 1) is gradient descent over the sensitive values, first from the
// target's own input and then from random seeds. It returns the sensitive bytes that inverted
// the target, or nil. Each step of effort doubles its budget.
func TypedDescent(s *Scratch, t Target, measure Measure, random *rand.Rand, effort int) ([]byte, error) {
	o := s.newObjective(t, measure, 0)
	o.budget = min(leastBudget+budgetPerByte*len(o.start), baseBudget) << effort
	d := typedDescent{
		objective: o,
		v:         position{slices.Clone(o.start), o.at(o.start)},
		probed:    position{point: slices.Clone(o.start)},
		gradient:  make([]float64, len(o.variables)),
		unlocked:  make([]float64, len(o.variables)),
		delta:     make([]float64, len(o.variables)),
	}
	for ; !o.done(); d.nextSeed(random) {
		// No start gets more than half of what is left: from 10^308 a descent can creep for ever.
		limit := (o.spent + o.budget) / 2
		for moving := finite(d.v.f); moving && o.spent <= limit; {
			moving = d.step() && !o.done()
		}
	}
	return o.solution, o.err
}

type typedDescent struct {
	*objective
	v        position
	probed   position  // the best point seen while computing the gradient
	gradient []float64 // of |f|
	unlocked []float64 // the gradient, with 0 for each locked coordinate
	delta    []float64 // the step to probe next, 0 for none
}

func (d *typedDescent) nextSeed(random *rand.Rand) {
	for k := range seedsAtOnce {
		point := d.add(d.start)
		// With many variables a wholly random point never stays on the path, so every other
		// seed changes only a few.
		few := k%2 == 1 && len(d.variables) > fewVariables
		for _, v := range d.variables {
			if !few || random.IntN(len(d.variables)) < fewVariables {
				seed(point, v, float64(d.spent)/float64(d.budget), random)
			}
		}
	}
	d.v.f = math.Inf(1)
	d.v.moveToBest(d.evaluate())
}

// step is lines 6 to 31. It reports whether |f| fell.
func (d *typedDescent) step() bool {
	d.computeGradient()
	copy(d.unlocked, d.gradient)
	for !d.done() {
		lambda := d.height() / squaredNorm(d.unlocked)
		if lambda == 0 || !finite(lambda) {
			break
		}
		for _, multiplier := range multipliers {
			point := d.add(d.v.point)
			for i, v := range d.variables {
				move(point, v, -multiplier*lambda*d.unlocked[i])
			}
		}
		if d.v.moveToBest(d.evaluate()) {
			return true
		}
		if !lockSteepest(d.unlocked) {
			break
		}
	}
	return d.stepAlongEachAxis() || d.v.moveToBest([][]byte{d.probed.point}, []float64{d.probed.f})
}

// height is how far |f| has to fall. On the boundary of a strict inequality that is still something.
func (d *typedDescent) height() float64 {
	if d.v.f == 0 {
		return 1
	}
	return math.Abs(d.v.f)
}

// computeGradient is lines 6 to 10. Each round probes all the partials that are still unknown.
func (d *typedDescent) computeGradient() {
	d.probed.f = math.Inf(1)
	for i, v := range d.variables {
		d.gradient[i], d.delta[i] = 0, firstDelta(d.v.point, v, d.v.f)
	}
	for range maxProbes {
		for i, v := range d.variables {
			if d.delta[i] != 0 {
				d.delta[i] = move(d.add(d.v.point), v, d.delta[i])
				if d.delta[i] == 0 {
					d.points = d.points[:len(d.points)-1]
				}
			}
		}
		points, f := d.evaluate()
		d.probed.moveToBest(points, f)
		for i, v := range d.variables {
			if d.delta[i] == 0 {
				continue
			}
			partial := rise(d.v.f, f[0]) / d.delta[i]
			if finite(partial) && partial != 0 {
				d.gradient[i], d.delta[i] = partial, 0
			} else {
				d.delta[i] = nextDelta(v, d.delta[i], !finite(partial))
			}
			f = f[1:]
		}
	}
}

// rise is |to| - |from|, but goes on falling past zero, so that a long probe gives the true slope.
func rise(from, to float64) float64 {
	if from == 0 {
		return math.Abs(to)
	}
	return (to - from) * math.Copysign(1, from)
}

func squaredNorm(vector []float64) (sum float64) {
	for _, x := range vector {
		sum += x * x
	}
	return sum
}

// lockSteepest is lines 25 to 30. It reports whether it locked a coordinate.
func lockSteepest(gradient []float64) (locked bool) {
	low, high := math.Inf(1), 0.0
	for _, g := range gradient {
		l := 1 / (g * g)
		if finite(l) {
			low, high = min(low, l), max(high, l)
		}
	}
	for i, g := range gradient {
		l := 1 / (g * g)
		if g != 0 && (!finite(l) || l < low+lockedPart*(high-low)) {
			gradient[i], locked = 0, true
		}
	}
	return locked
}

// stepAlongEachAxis lets one variable make the whole step, for when the path holds the others
// in place or their shares round to nothing.
func (d *typedDescent) stepAlongEachAxis() bool {
	for i, v := range d.variables {
		if d.gradient[i] != 0 {
			move(d.add(d.v.point), v, -d.height()/d.gradient[i])
		}
	}
	return d.v.moveToBest(d.evaluate())
}
