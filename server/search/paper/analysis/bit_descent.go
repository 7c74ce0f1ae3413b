package analysis

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// One seed in randomSeedOdds is wholly random. The k-th of the others flips about flipsPerSeed times k
// bits at most. Guesses.
const (
	randomSeedOdds = 4
	flipsPerSeed   = 4
)

// BitDescent (Algorithm 2) is descent over the single sensitive bits, first from the target's own
// input and then from random seeds. It returns the sensitive bytes that inverted the target,
// or nil. Each step of effort doubles its budget.
func BitDescent(s *Scratch, t Target, measure Measure, random *rand.Rand, effort int) ([]byte, error) {
	o := s.newObjective(t, measure, 0)
	var bits []sensitiveBit
	for _, v := range o.variables {
		for i := range v.Type.Bits() {
			bits = append(bits, sensitiveBit{index: 8*int(v.Offset) + i})
		}
	}
	// One descent takes up to m steps of m evaluations.
	o.budget = min(leastBudget+len(bits)*len(bits)/2, baseBudget) << effort

	v := position{slices.Clone(o.start), o.at(o.start)}
	for ; !o.done(); nextBitSeed(o, &v, bits, random) {
		for i := range bits {
			bits[i].magnitude = 0
		}
		for moving := finite(v.f); moving && !o.done(); {
			moving = flipBestBit(o, &v, bits) || flipBestSuffix(o, &v, bits)
		}
	}
	return o.solution, o.err
}

type sensitiveBit struct {
	index int // within a point
	// magnitude is the report's mag: the most that flipping the bit has changed |f|.
	magnitude float64
}

// nextBitSeed moves to the best of a few seeds. Their Hamming distances from the target's own
// input favour the small, since a wholly random point seldom stays on the path.
func nextBitSeed(o *objective, v *position, bits []sensitiveBit, random *rand.Rand) {
	for k := range seedsAtOnce {
		point := o.add(o.start)
		if k%randomSeedOdds == 0 {
			for i := range point {
				point[i] = byte(random.Uint32())
			}
			continue
		}
		for range 2 + random.IntN(min(len(bits), flipsPerSeed*k)) {
			flip(point, bits[random.IntN(len(bits))].index)
		}
	}
	v.f = math.Inf(1)
	v.moveToBest(o.evaluate())
}

// flipBestBit is lines 6 to 12.
func flipBestBit(o *objective, v *position, bits []sensitiveBit) bool {
	for _, bit := range bits {
		flip(o.add(v.point), bit.index)
	}
	points, f := o.evaluate()
	for i := range bits {
		if finite(f[i]) {
			bits[i].magnitude = max(bits[i].magnitude, math.Abs(math.Abs(f[i])-math.Abs(v.f)))
		}
	}
	return v.moveToBest(points, f)
}

// flipBestSuffix is lines 13 to 20: it flips the least important bits together, as a carry would.
func flipBestSuffix(o *objective, v *position, bits []sensitiveBit) bool {
	slices.SortStableFunc(bits, func(a, b sensitiveBit) int { return cmp.Compare(a.magnitude, b.magnitude) })
	point := v.point
	for _, bit := range bits {
		// A bit without magnitude changes nothing or leaves the path.
		if bit.magnitude > 0 {
			point = o.add(point)
			flip(point, bit.index)
		}
	}
	return v.moveToBest(o.evaluate())
}
