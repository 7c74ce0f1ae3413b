package analysis

import (
	"bytes"
	"slices"
)

// maxSamples is how many solutions are kept for one direction of one instruction, as in the
// report's implementation.
const maxSamples = 10

// Goal is a direction of an instruction, in any context.
type Goal struct {
	Site      uint32
	Direction bool
}

// Samples holds the latest solutions of the descents, oldest first.
type Samples map[Goal][][]byte

// Learn keeps a solution that a descent returned.
func (s Samples) Learn(g Goal, solution []byte) {
	known := s[g]
	if slices.ContainsFunc(known, func(sample []byte) bool { return bytes.Equal(sample, solution) }) {
		return
	}
	if len(known) == maxSamples {
		known = slices.Delete(known, 0, 1)
	}
	s[g] = append(known, solution)
}

// Bitshare (section 5.2) writes each sample over the target's sensitive bytes, until one inverts it.
func Bitshare(s *Scratch, t Target, measure Measure, samples [][]byte) error {
	o := s.newObjective(t, measure, len(samples))
	for _, sample := range samples {
		copy(o.add(o.start), sample)
	}
	o.evaluate()
	return o.err
}
