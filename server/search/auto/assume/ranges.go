package assume

import (
	"slices"

	"fizz/server/search/auto/solver/model"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// A comparison must be seen in leastSightings of the rangeRuns runs to be taken for a bound.
	rangeRuns      = 64
	leastSightings = 12
	// A value with more than maxRange possible numbers gets only fallbackRange of them.
	maxRange      = 256
	fallbackRange = 16
)

// sightingBytes estimates the size of a sighting, with the slack of its list.
const sightingBytes = 64

// probeBits bounds the numbers that look for ranges, so that they stay the same in any wider type.
const probeBits = 30

// place names a comparison by its check, and by its index among those that lead up to that check.
type place struct {
	check
	index int
}

// sighting is a comparison in one run.
type sighting struct {
	model.Comparison
	numbers []int64
	passed  bool
}

// isNumber reports whether the model may change values of a type. The others stay as they are.
func isNumber(t trace.Type) bool { return !t.Float() && t.Size() <= 8 }

func rangeOfType(t trace.Type) model.Range {
	width := min(t.Bits(), probeBits)
	switch {
	case !isNumber(t):
		return model.Range{}
	case t.Signed():
		return model.Range{Min: -1 << (width - 1), Max: 1<<(width-1) - 1}
	default:
		return model.Range{Max: 1<<width - 1}
	}
}

// findRanges runs numbers of all sizes, and reads each value's bounds from the comparisons that reject
// them. It returns nil if too few runs read the same values, or if the bounds leave no number.
func (p *Problem) findRanges() ([]model.Range, error) {
	ranges := make([]model.Range, len(p.values))
	assignments := make([][]int64, rangeRuns)
	for i, v := range p.values {
		ranges[i] = rangeOfType(v.Type)
		for run := range assignments {
			assignments[run] = append(assignments[run], p.drawProbe(ranges[i]))
		}
	}
	sightings, runs := map[place][]sighting{}, 0
	maxPlaces := p.MaxMemory / (rangeRuns * sightingBytes)
	err := p.run(assignments, func(run int, r *trace.Result) {
		runs++
		p.eachCheck(r, func(c check, passed bool, comparisons []model.Comparison) {
			for index, each := range comparisons {
				at := place{c, index}
				mayBeBound := each.Relation != trace.Level && each.Relation != trace.Level.Not()
				if mayBeBound && (len(sightings) < maxPlaces || sightings[at] != nil) {
					sightings[at] = append(sightings[at], sighting{each, assignments[run], passed})
				}
			}
		})
	})
	if err != nil || runs < leastSightings {
		return nil, err
	}
	for _, seen := range sightings { // the order does not matter to an intersection
		narrow(ranges, seen)
		narrow(ranges, mirrored(seen))
	}
	for i, r := range ranges {
		if r.Min > r.Max {
			return nil, nil
		}
		if r.Max-r.Min >= maxRange {
			least := min(max(r.Min, 0), r.Max-fallbackRange+1)
			ranges[i] = model.Range{Min: least, Max: least + fallbackRange - 1}
		}
	}
	return ranges, nil
}

// drawProbe returns a number of a random bit length. Half are of at most a few bits.
func (p *Problem) drawProbe(r model.Range) int64 {
	length := p.Random.IntN(probeBits)
	if p.Random.IntN(2) == 0 {
		length = p.Random.IntN(5)
	}
	n := p.Random.Int64N(2 << length)
	if r.Min < 0 && p.Random.IntN(3) == 0 {
		n = -1 - n
	}
	return min(max(n, r.Min), r.Max)
}

func mirrored(seen []sighting) []sighting {
	swapped := slices.Clone(seen)
	for i, each := range seen {
		swapped[i].Left, swapped[i].Right, swapped[i].Relation = each.Right, each.Left, each.Relation.Mirror()
	}
	return swapped
}

// narrow applies a comparison of a value, on the left, with a constant, if its check has passed with
// only one of its outcomes.
func narrow(ranges []model.Range, seen []sighting) {
	first := slices.IndexFunc(seen, func(s sighting) bool { return s.passed })
	if len(seen) < leastSightings || first < 0 {
		return
	}
	bound := seen[first]
	refutes := func(s sighting) bool { return s.Right != bound.Right || s.passed && s.Outcome != bound.Outcome }
	if slices.ContainsFunc(seen, refutes) {
		return
	}
	wanted := bound.Relation
	if !bound.Outcome {
		wanted = wanted.Not()
	}
	limit := bound.Right + wanted.Steps()[0]
	for i := range ranges {
		if slices.ContainsFunc(seen, func(s sighting) bool { return s.numbers[i] != s.Left }) {
			continue
		}
		if wanted&trace.Above != 0 {
			ranges[i].Min = max(ranges[i].Min, limit)
		} else {
			ranges[i].Max = min(ranges[i].Max, limit)
		}
	}
}
