package aim

import (
	"math/bits"

	"fizz/server/target/program"
)

// survey walks backwards from the goals, nearest steps first.
type survey struct {
	*Map
	covered func(outcome uint32) bool
	// queue has the steps that the walk has yet to take, and behind those at which it met a gate.
	queue, behind queue
	done          []bool
	gates         []Gate
	listed        map[uint32]bool
	work          int
}

// add reports whether the gate is new.
func (s *survey) add(g Gate) bool {
	if s.listed[g.Outcome] {
		return false
	}
	s.listed[g.Outcome], s.gates = true, append(s.gates, g)
	return true
}

// edges yields each edge into a step of the queue, and that step's distance.
func (s *survey) edges(yield func(e edge, distance int) bool) {
	for step, distance := range s.queue.drain {
		if s.done[step] {
			continue
		}
		s.done[step] = true
		for _, e := range s.before[step] {
			s.work++
			if !yield(e, distance) {
				return
			}
		}
	}
}

// findApproaches walks through the code that no run has come to, and stops where runs have been.
func (s *survey) findApproaches() {
	for e, distance := range s.edges {
		outcome := uint32(e.outcome)
		switch {
		case e.outcome == noOutcome || !s.covered(outcome) && !s.covered(outcome^1):
			s.queue.add(e.from, distance+int(e.length))
			continue
		case s.covered(outcome):
			// Runs went this way, but a pointer led them elsewhere or a call did not return.
			s.add(Gate{Outcome: outcome, Kind: Approach, Distance: distance})
		default:
			s.add(Gate{Outcome: outcome ^ 1, Kind: Approach, Flips: true, Distance: distance})
		}
		s.behind.add(e.from, distance+detourLength)
	}
}

// findDetours walks on from the approaches, through any code. It also finds the leads.
func (s *survey) findDetours() {
	s.queue = s.behind
	detours, leads := 0, 0
	for e, distance := range s.edges {
		s.queue.add(e.from, distance+int(e.length))
		outcome := uint32(e.outcome)
		switch {
		case e.outcome == noOutcome || !s.covered(outcome^1):
		case !s.covered(outcome):
			if detours < maxDetours && s.add(Gate{Outcome: outcome ^ 1, Kind: Detour, Flips: true, Distance: distance}) {
				detours++
			}
		case leads < maxLeads && e.length > 0: // some runs turn off here, and it is no mere miss of a label
			leads++
			if bits.OnesCount(uint(leads)) == 1 {
				s.add(Gate{Outcome: outcome, Kind: Lead})
			}
		}
		if detours == maxDetours && leads == maxLeads {
			return
		}
	}
}

// addInside lists what shows a goal reached. If the goal's own condition or fault lacks an outcome, that is wanted.
func (s *survey) addInside(g goal) {
	hasSite := s.steps[g.step].Site != program.NoSite
	for _, outcome := range g.witnesses {
		if s.covered(outcome) {
			s.add(Gate{Outcome: outcome, Kind: Inside, Flips: hasSite && !s.covered(outcome^1)})
		}
	}
}

// queue has a list of steps for each distance.
type queue [maxDistance + 1][]int32

func (q *queue) add(step int32, distance int) {
	distance = min(distance, maxDistance)
	q[distance] = append(q[distance], step)
}

// drain yields the steps by distance, also those that are added meanwhile at no less a distance.
func (q *queue) drain(yield func(step int32, distance int) bool) {
	for distance := range q {
		for i := 0; i < len(q[distance]); i++ {
			if !yield(q[distance][i], distance) {
				return
			}
		}
	}
}
