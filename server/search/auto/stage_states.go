package auto

import (
	"slices"

	"fizz/server/search/auto/mutate"
	"fizz/server/target/trace"
)

const (
	// Each turn of a state tries this many continuations.
	continuations = 12
	// A run may have passed several new states just before its last, so those are cut points too.
	cutPoints = 3
)

// state is an input that leaves the program's state variables in a combination of its own.
type state struct {
	input []byte
	// cuts are lengths of input, longest first, at which the same call reads next.
	cuts             [cutPoints]uint32
	turns            uint32
	steps, allowance uint64
}

const stateOverhead = 64 // bytes

// stateQueue holds the states. Those before `next` have had a turn.
type stateQueue struct {
	list  []state
	next  int
	bytes int64
}

func (q *stateQueue) add(r *trace.Result) {
	st := state{input: slices.Clone(r.Input[:r.NewStateAt]), steps: r.Steps, allowance: allowanceAfter(r)}
	i := valuesWithin(r, r.NewStateAt)
	for k := range st.cuts {
		st.cuts[k] = r.NewStateAt
		if i >= k && i-k < len(r.Values) {
			st.cuts[k] = r.Values[i-k].Offset
		}
	}
	q.list = append(q.list, st)
	q.bytes += int64(cap(st.input)) + stateOverhead
}

// halve forgets every other state, which keeps the depths as they are spread.
func (q *stateQueue) halve() {
	kept := make([]state, 0, len(q.list)/2)
	q.bytes = 0
	for i := 1; i < len(q.list); i += 2 {
		kept = append(kept, q.list[i])
		q.bytes += int64(cap(q.list[i].input)) + stateOverhead
	}
	q.list, q.next = kept, q.next/2
}

// pick goes breadth first, which finds short inputs, and now and then dives from a recent state.
func (q *stateQueue) pick(r *mutate.Random) *state {
	if q.next < len(q.list) && !r.OneIn(4) {
		q.next++
		return &q.list[q.next-1]
	}
	a, b := &q.list[len(q.list)-1-r.Skewed(len(q.list))], &q.list[r.Below(len(q.list))]
	if a.turns < b.turns {
		return a
	}
	return b
}

func (s *Search) tracksStates() bool {
	return s.program.StateVariables > 0 && !s.untyped() && !s.without[nameStates]
}

// exploreStates is the stage that continues inputs from the states that they reached.
func (s *Search) exploreStates() (bool, error) {
	if len(s.states.list) == 0 {
		return false, nil
	}
	s.mutants.reset()
	for !s.mutants.full() {
		st := s.states.pick(&s.random)
		st.turns++
		s.mutants.expect(continuations*(st.steps+s.engine.RunCost()), st.allowance)
		s.subject = st.input
		for i := 0; i < continuations && !s.mutants.large(); i++ {
			s.mutants.buffer = append(s.mutants.buffer, st.input[:st.cuts[s.random.Skewed(cutPoints)]]...)
			s.mutants.end()
		}
	}
	return true, s.screen(trace.Batch{Analysis: nameStates, MaxPadding: 8 << s.random.Skewed(6), States: true})
}
