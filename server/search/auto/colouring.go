package auto

import (
	"slices"

	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// firstStretches is the number of parts into which the input is divided at first.
	firstStretches = 8
	// Colouring one input takes at most colouringRuns. After the first round, it may cost as much as
	// the edits of colouringTraces traces.
	colouringRuns   = 48
	colouringTraces = 2
)

type stretch struct{ from, to int }

// colouring is the state of one call of colour.
type colouring struct {
	coloured, noise []byte
	// original is the fingerprint of the coverage to keep.
	original uint64
	// halves are the stretches for the next round.
	halves []stretch
}

// noise returns random bytes, each of which differs from the byte at the same place in unlike.
func (s *hintsStage) noise(unlike []byte) []byte {
	bytes := slices.Clone(unlike)
	for i := range bytes {
		bytes[i] ^= byte(1 + s.random.Below(255))
	}
	return bytes
}

// colour gives random values to as many bytes as it can without changing what the run covers. An
// operand is then found at one place, and not at every zero. This is REDQUEEN's colorization.
func (s *hintsStage) colour(input []byte, limits trace.Limits, runCost uint64) ([]byte, error) {
	c := colouring{coloured: slices.Clone(input), noise: s.noise(input)}
	stretches := []stretch{{}} // changing nothing gives the coverage to keep
	size := len(input)/firstStretches + 1
	for at := 0; at < len(input); at += size {
		stretches = append(stretches, stretch{at, min(at+size, len(input))})
	}
	left := min(colouringRuns, len(stretches)+int(colouringTraces*s.traceBudget()/runCost))
	for len(stretches) > 0 && left > 0 {
		stretches = stretches[:min(len(stretches), left)]
		left -= len(stretches)
		for batch := range slices.Chunk(stretches, 1+s.batchBytes()/(1+len(input))) {
			if err := s.tryStretches(&c, batch, limits); err != nil {
				return nil, err
			}
		}
		stretches = c.halves
		c.halves = nil
	}
	return c.coloured, nil
}

// tryStretches colours the stretches that leave the coverage as it is, and halves the others.
func (s *hintsStage) tryStretches(c *colouring, stretches []stretch, limits trace.Limits) error {
	s.mutants.reset()
	for _, each := range stretches {
		variant := s.mutants.add(c.coloured)
		copy(variant[each.from:], c.noise[each.from:each.to])
	}
	return s.runMutants(limits, func(i int, r *trace.Result) bool {
		each, sum := stretches[i], fingerprint(r)
		switch {
		case each.to == 0:
			c.original = sum
		case sum == c.original:
			copy(c.coloured[each.from:], c.noise[each.from:each.to])
		case each.to-each.from > 1:
			middle := (each.from + each.to) / 2
			c.halves = append(c.halves, stretch{each.from, middle}, stretch{middle, each.to})
		}
		return true
	})
}

// fingerprint is a hash of what a run covered.
func fingerprint(r *trace.Result) (sum uint64) {
	for _, hit := range r.Hits {
		sum = (sum + uint64(hit.Slot)<<8 + uint64(hit.Class)) * 0x9e3779b97f4a7c15
	}
	return sum
}
