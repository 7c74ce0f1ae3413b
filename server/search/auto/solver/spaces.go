package solver

import (
	"math"
	"slices"

	"fizz/server/target/trace"
)

const (
	// maxDimensions bounds a local space, which costs a run for each dimension and each equality. A guess.
	maxDimensions = 32
	// reach is the most steps along an integer direction: more than an int needs, and far from
	// overflowing an int64 when it is multiplied by a rate.
	reach = 1 << 40
	// floatStep is a power of two, so that sums of such steps are exact. Its size is a guess.
	floatStep = 1.0 / 16
	// maxEliminations bounds Euclid's algorithm, which need not end if the slopes are not whole numbers.
	// It is the number of bits in a slope.
	maxEliminations = 64
)

// direction is an axis that moves several fields in proportion: all integers, or all floats.
type direction struct {
	fields []field
	rates  []float64
	// slope is how much one step changed the condition that was last measured.
	slope float64
}

func (d *direction) scale() trace.Type {
	if d.fields[0].typ.Float() {
		return trace.Float64
	}
	return trace.Int64
}

func (d *direction) locate([]byte) (at, last uint128) {
	if d.scale().Float() {
		return rankOf(trace.Float64, 0), ones(64)
	}
	return uint128{lo: reach}, uint128{lo: 2 * reach}
}

func (d *direction) move(input []byte, p uint128) []byte {
	for i, f := range d.fields {
		rate := d.rates[i]
		switch {
		case rate == 0:
		case f.typ.Float():
			f.move(input, rankOf(f.typ, f.number(input)+rate*floatAt(trace.Float64, p)))
		default:
			f.store(input, f.load(input).add(signExtend(int64(rate)*(int64(p.lo)-reach))))
		}
	}
	return input
}

// step returns the position one step forwards (1) or backwards (-1).
func (d *direction) step(sign int64) uint128 {
	if d.scale().Float() {
		return rankOf(trace.Float64, float64(sign)*floatStep)
	}
	return uint128{lo: uint64(reach + sign)}
}

// moveInLocalSpace searches in the directions that keep the earlier equalities true, after the
// local spaces of FIzzer's authors. For integers the directions form a lattice, so no step is rounded.
func (s *search) moveInLocalSpace() {
	if s.focus || s.base.kind == trace.Buffers {
		return
	}
	var integers, floats []field
	for _, f := range append(s.fields(), s.guards...) {
		overlaps := func(g field) bool { return g.offset < f.end() && f.offset < g.end() }
		if f.typ.Float() {
			floats = append(floats, f)
		} else if f.width() <= 64 && !slices.ContainsFunc(integers, overlaps) {
			integers = append(integers, f)
		}
	}
	axes := s.axes
	for _, fields := range [][]field{integers, floats} {
		if len(fields) > 1 && !s.done() {
			s.solveInSpace(s.localSpace(fields[:min(len(fields), maxDimensions)]))
		}
	}
	s.axes = axes
}

// localSpace returns directions that break no earlier equality, with the condition's slope along each.
// Equalities are taken in path order, since only a run that passes one can measure the next.
func (s *search) localSpace(fields []field) []*direction {
	var basis []*direction
	for i := range fields {
		d := &direction{fields: fields, rates: make([]float64, len(fields))}
		d.rates[i] = 1
		basis = append(basis, d)
	}
	for len(basis) > 0 && !s.done() {
		for _, d := range basis {
			s.queueMove(d, d.step(1))
			s.queueMove(d, d.step(-1))
		}
		readings := s.flush()
		first := len(s.base.path)
		for _, x := range readings {
			if !x.reached && x.fork >= 0 && s.base.path[x.fork].F == 0 && s.base.path[x.fork].Predicate.Equality() {
				first = min(first, x.fork)
			}
		}
		for i, d := range basis {
			d.slope = 0
			for j, sign := range [...]float64{1, -1} {
				x := &readings[2*i+j]
				if first == len(s.base.path) && x.reached {
					d.slope = sign * (x.f - s.base.f)
				} else if !x.reached && x.fork == first {
					d.slope = sign * x.forkF
				}
			}
		}
		if first == len(s.base.path) {
			return basis
		}
		eliminate(basis)
		basis = basis[1:]
	}
	return nil
}

// eliminate combines the directions until only the first has a slope. For integers this is Euclid's
// algorithm, which leaves it the greatest common divisor.
func eliminate(basis []*direction) {
	steepness := func(d *direction) float64 {
		if d.slope == 0 || !finite(d.slope) {
			return math.Inf(1)
		}
		return math.Abs(d.slope)
	}
	for range maxEliminations {
		for i, d := range basis {
			if steepness(d) < steepness(basis[0]) {
				basis[0], basis[i] = d, basis[0]
			}
		}
		pivot, rest := basis[0], false
		for _, d := range basis[1:] {
			if math.IsInf(steepness(d), 0) {
				continue
			}
			times := d.slope / pivot.slope
			d.slope = math.Remainder(d.slope, pivot.slope)
			if d.scale().Float() {
				d.slope = 0
			} else {
				times = math.RoundToEven(times)
			}
			for i := range d.rates {
				d.rates[i] -= times * pivot.rates[i]
			}
			rest = rest || d.slope != 0
		}
		if !rest {
			return
		}
	}
}

// solveInSpace first takes the condition as linear: one direction leads to its root, and the others,
// which leave it alone, repair the inequalities that the step breaks. Failing that, it bisects along
// each direction, where inequalities clip the steps.
func (s *search) solveInSpace(basis []*direction) {
	if len(basis) == 0 {
		return
	}
	s.axes = nil
	for _, d := range basis {
		s.axes = append(s.axes, &direction{fields: d.fields, rates: slices.Clone(d.rates)})
	}
	eliminate(basis)
	for _, d := range basis[1:] {
		s.repairAxes = append(s.repairAxes, d)
	}
	s.repairing = s.repairAxes != nil
	s.within(halfShare, unlimited, func() { s.fitLine(basis[0]) })
	s.repairing, s.repairAxes = false, nil
	s.advance()
	s.fitLines()
	s.bisectAxes()
}
