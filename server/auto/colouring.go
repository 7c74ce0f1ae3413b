package auto

import (
	"slices"

	"fizz/server/trace"
)

const (
	firstStretches = 8
	// Colouring one input takes at most this many runs, and fewer when they are dear.
	colouringRuns = 48
)

// noise returns as many bytes, each different from the given one.
func (s *untypedSearch) noise(unlike []byte) []byte {
	bytes := slices.Clone(unlike)
	for i := range bytes {
		bytes[i] ^= byte(1 + s.random.Below(255))
	}
	return bytes
}

// colour gives random values to as many bytes as it can without changing what the run covers, so
// that an operand is found at one place and not at every zero. A run costs about cost.
func (s *untypedSearch) colour(input []byte, limits trace.Limits, cost uint64) ([]byte, error) {
	type stretch struct{ from, to int }
	coloured, noise := slices.Clone(input), s.noise(input)
	stretches := []stretch{{}} // changing nothing gives the coverage to keep
	for at, size := 0, len(input)/firstStretches+1; at < len(input); at += size {
		stretches = append(stretches, stretch{at, min(at+size, len(input))})
	}
	var original uint64
	for left := min(colouringRuns, len(stretches)+int(2*s.hintBudget()/cost)); len(stretches) > 0 && left > 0; {
		stretches = stretches[:min(len(stretches), left)]
		left -= len(stretches)
		s.mutants.reset()
		for _, each := range stretches {
			s.mutants.buffer = append(s.mutants.buffer, coloured...)
			copy(s.mutants.buffer[len(s.mutants.buffer)-len(input)+each.from:], noise[each.from:each.to])
			s.mutants.end()
		}
		var halves []stretch
		err := s.engine.Run(&trace.Batch{
			Inputs: s.mutants.list(), Limits: limits, Mode: trace.Screen, AllHits: true, Watch: s.watch(false),
			Analysis: nameHints,
		}, func(i int, r *trace.Result) bool {
			switch each, sum := stretches[i], fingerprint(r); {
			case each.to == 0:
				original = sum
			case sum == original:
				copy(coloured[each.from:], noise[each.from:each.to])
			case each.to-each.from > 1:
				middle := (each.from + each.to) / 2
				halves = append(halves, stretch{each.from, middle}, stretch{middle, each.to})
			}
			return true
		})
		if stretches = halves; err != nil {
			return nil, err
		}
	}
	return coloured, nil
}

func fingerprint(r *trace.Result) (sum uint64) {
	for _, hit := range r.Hits {
		sum = (sum + uint64(hit.Slot)<<8 + uint64(hit.Class)) * 0x9e3779b97f4a7c15
	}
	return sum
}
