package solver

import (
	"bytes"
	"slices"

	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// Extrapolation looks at up to maxLoops calls that read input, and repeats up to maxIterations
	// different iterations of each.
	maxLoops      = 8
	maxIterations = 6
	// maxGrowth bounds the bytes that repeating an iteration adds.
	maxGrowth = 1 << 20
)

// repetition is an axis: how many iterations a loop makes. Steps up insert copies of one iteration's
// values, and steps down remove it and those that follow.
type repetition struct {
	body []byte
	// starts holds the offset of the iteration and of each later one.
	starts []int
	copies int // the most that fit
}

func (r *repetition) scale() trace.Type { return trace.Uint64 }

func (r *repetition) locate([]byte) (at, last uint128) {
	n := uint64(len(r.starts) - 1)
	return uint128{lo: n}, uint128{lo: n + uint64(r.copies)}
}

func (r *repetition) move(input []byte, p uint128) []byte {
	from, more := r.starts[0], int(p.lo)-(len(r.starts)-1)
	if more <= 0 {
		return slices.Delete(input, from, r.starts[-more])
	}
	size, added := len(input), more*len(r.body)
	input = slices.Grow(input, added)[:size+added]
	copy(input[from+added:], input[from:size])
	for i := range more {
		copy(input[from+i*len(r.body):], r.body)
	}
	return input
}

// extrapolate solves conditions on counters. It sees how the distance moves when a loop runs once
// more, and goes as many iterations as that calls for. More iterations change which evaluation
// of the condition matters, so it follows whichever is closest.
func (s *search) extrapolate() {
	if s.skip > 0 {
		// The closest evaluation would be one of those that do not count.
		return
	}
	whole := s.nested(condition{s.cond.id, closest, s.cond.want}, s.base.input, true)
	if whole == nil {
		return
	}
	for progress := true; progress && !whole.done(); {
		progress = false
		for _, r := range whole.repetitions() {
			// Bisection follows if the line did not even halve the distance.
			if whole.fitLine(r) && whole.bestDistance >= whole.base.distance()/2 {
				whole.within(smallShare, unlimited, func() { whole.bisect(r) })
			}
			// The other repetitions hold offsets in this base. On a noisy target, advancing may
			// leave it for an input that proves to be no closer.
			if whole.bestDistance < whole.base.distance() || whole.done() {
				progress = whole.advance()
				break
			}
		}
	}
	if s.base.repeats {
		// The loop's bound may be a value of the input.
		whole.findAxes(false)
		whole.calculate()
	}
	if whole.bestDistance < s.bestDistance && !s.done() {
		s.anchor(whole.best)
	}
}

// repetitions returns the iterations of the base: what lies between two reads by the same call.
func (s *search) repetitions() []*repetition {
	reads := map[uint32][]int{}
	var latest []trace.Value
	first := max(s.base.values.Len()-s.memory()/iterationShare, 0)
	for i := s.base.values.Len() - 1; i >= first; i-- {
		v := s.base.values.At(i)
		_, known := reads[v.Origin]
		if !known {
			if len(latest) == maxLoops {
				continue
			}
			latest = append(latest, v)
		}
		reads[v.Origin] = append(reads[v.Origin], int(v.Offset))
	}
	input := s.base.input
	room := max(min(maxGrowth, s.longest()-len(input)), 0)
	var found []*repetition
	add := func(body []byte, starts []int) {
		if !slices.ContainsFunc(found, func(r *repetition) bool {
			return bytes.Equal(r.body, body) && r.starts[len(r.starts)-1] == starts[len(starts)-1]
		}) {
			found = append(found, &repetition{slices.Clone(body), starts, room / len(body)})
		}
	}
	for _, v := range latest {
		starts := reads[v.Origin]
		slices.Reverse(starts)
		most := len(found) + maxIterations
		for i := 0; i+1 < len(starts) && len(found) < most; i++ {
			add(input[starts[i]:starts[i+1]], starts[i:])
		}
		// A loop that a zero ended at once has no iteration to copy.
		if len(starts) == 1 && !v.Type.Float() && fieldOf(v).load(input).zero() {
			body := make([]byte, v.Type.Size())
			body[0] = 1
			add(body, starts)
		}
	}
	return found
}
