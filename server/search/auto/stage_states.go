package auto

import (
	"slices"

	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

const (
	// continuations is how many ways to go on from a state are tried each time it is picked. A guess.
	continuations = 12
	// A run may have passed several new states just before the one that it reports. So its input is
	// cut at one of the last cutPoints values. A guess.
	cutPoints = 3
	// One pick in diveOdds leaves the breadth-first order, to get deep quickly. A guess.
	diveOdds = 4
	// A continuation reads shortestContinuation bytes of padding, doubled fewer than
	// continuationLengths times. Guesses.
	shortestContinuation = 8
	continuationLengths  = 6
	// stateOverhead is the size of a state without its input, rounded up, in bytes.
	stateOverhead = 64
)

// state is an input that gives the program's state variables a combination that no other input does.
type state struct {
	input []byte
	// cuts are the lengths to which input may be cut, longest first. Each ends between two values.
	cuts             [cutPoints]uint32
	picks            uint32
	steps, allowance uint64
}

func (st *state) size() int64 { return int64(cap(st.input)) + stateOverhead }

// statesStage continues inputs, with padding, from the states that they reached.
type statesStage struct {
	*shared
	noHooks
	states []state
	// next is the index of the first state that the breadth-first order has not reached.
	next  int
	bytes int64
}

func newStatesStage(s *shared) stage { return &statesStage{shared: s} }

func (s *statesStage) turn() (bool, error) {
	if len(s.states) == 0 {
		return false, nil
	}
	s.mutants.reset()
	for !s.mutants.full() {
		st := s.pick()
		st.picks++
		s.mutants.expect(continuations*(st.steps+s.engine.RunCost()), st.allowance)
		s.subject = st.input
		for i := 0; i < continuations && !s.mutants.tooLarge(); i++ {
			length := st.cuts[s.random.Skewed(cutPoints)]
			s.mutants.add(st.input[:length])
		}
	}
	padding := shortestContinuation << s.random.Skewed(continuationLengths)
	return true, s.screen(trace.Batch{Analysis: nameStates, MaxPadding: padding, States: true})
}

// pick mostly goes breadth first, which finds short inputs. Otherwise it takes a recent state or a
// random one, whichever has been picked less.
func (s *statesStage) pick() *state {
	if s.next < len(s.states) && !s.random.OneIn(diveOdds) {
		s.next++
		return &s.states[s.next-1]
	}
	recent := &s.states[len(s.states)-1-s.random.Skewed(len(s.states))]
	other := &s.states[s.random.Below(len(s.states))]
	if recent.picks < other.picks {
		return recent
	}
	return other
}

func (s *statesStage) observe(r *trace.Result, gain *coverage.Gain, _ *entry) {
	for _, length := range gain.Of(coverage.States) {
		st := state{input: slices.Clone(r.Input[:length]), steps: r.Steps, allowance: allowanceAfter(r)}
		values := valuesWithin(r, length)
		for back := range st.cuts {
			st.cuts[back] = length
			if values >= back && values-back < len(r.Values) {
				st.cuts[back] = r.Values[values-back].Offset
			}
		}
		s.states = append(s.states, st)
		s.bytes += st.size()
	}
}

// forget drops every other state, so that both shallow and deep ones remain.
func (s *statesStage) forget(limit int64) {
	for s.bytes > limit {
		kept := make([]state, 0, len(s.states)/2)
		s.bytes = 0
		for i := 1; i < len(s.states); i += 2 {
			kept = append(kept, s.states[i])
			s.bytes += s.states[i].size()
		}
		s.states = kept
		s.next /= 2
	}
}
