package solver

import (
	"slices"

	"fizz/server/target/trace"
)

// maxBits is the most input bits that are flipped: one for each bit of a uint128.
const maxBits = 128

// solveBits solves equalities whose operands are mixed bit by bit, so that their distance is no guide.
func (s *search) solveBits() {
	if !s.base.integer() || s.base.predicate.Relation(s.cond.want)&trace.Level == 0 {
		return
	}
	var places []int
	for _, f := range s.fields() {
		for i := 0; i < f.width() && len(places) < maxBits; i++ {
			place := 8*f.offset + i
			if f.typ != trace.Bool && s.free(f) && !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	s.solveXors(places)
	s.liftBits(places)
}

func flipBit(input []byte, place int) { input[place/8] ^= 1 << (place % 8) }

func (x *reading) mismatch() uint128 { return x.left.xor(x.right) }

// solveXors takes the mismatch of the operands as linear over GF(2), as it is for shifts, rotations,
// masks and CRCs, and solves by Gaussian elimination.
func (s *search) solveXors(places []int) {
	for _, place := range places {
		flipBit(s.variant(), place)
	}
	type row struct{ change, flips uint128 }
	var pivots [maxBits]row
	reduce := func(r row) row {
		for !r.change.zero() {
			pivot := pivots[r.change.trailingZeros()]
			if pivot.change.zero() {
				break
			}
			r = row{r.change.xor(pivot.change), r.flips.xor(pivot.flips)}
		}
		return r
	}
	for i, x := range s.flush() {
		r := reduce(row{x.mismatch().xor(s.base.mismatch()), bit(i)})
		if x.reached && !r.change.zero() {
			pivots[r.change.trailingZeros()] = r
		}
	}
	r := reduce(row{change: s.base.mismatch()})
	if r.change.zero() {
		flipBits(s.variant(), places, r.flips)
		s.flush()
	}
}

func flipBits(input []byte, places []int, flips uint128) {
	for ; !flips.zero(); flips = flips.and(flips.sub(one)) {
		flipBit(input, places[flips.trailingZeros()])
	}
}

// liftBits makes the operands agree from the lowest bit up. Sums, products and left shifts carry only
// upwards, so a bit that agrees can be kept.
func (s *search) liftBits(places []int) {
	var flips uint128
	for agree := s.base.mismatch().trailingZeros(); !s.done(); {
		for i := range places {
			flipBits(s.variant(), places, flips.xor(bit(i)))
		}
		best := -1
		for i, x := range s.flush() {
			n := x.mismatch().trailingZeros()
			if x.reached && n > agree {
				best, agree = i, n
			}
		}
		if best < 0 {
			return
		}
		flips = flips.xor(bit(best))
	}
}
