package auto

import "fizz/server/target/trace"

// All of these are guesses.
const (
	// A mutant may read half of its parent's length in padding, and basePadding bytes more. That is
	// little, because a program that reads for ever takes all that it is given.
	basePadding = 16
	// One batch in longPaddingOdds may read longPaddingFactor times as much, and longPadding more.
	longPaddingOdds   = 8
	longPaddingFactor = 4
	longPadding       = 256
	// One batch in stateHashOdds looks for new states, which makes its runs slower.
	stateHashOdds = 4
)

// mutationStage runs one batch of random mutants in each turn.
type mutationStage struct {
	*shared
	noHooks
}

func newMutationStage(s *shared) stage { return &mutationStage{shared: s} }

// backoff doubles the stage's least share for untyped inputs. In real libraries mutation finds most
// of the outcomes, and a traced run of the other stages takes as long as ten of its own.
func (s *mutationStage) backoff() float64 {
	if s.untyped() {
		return 0.5
	}
	return 1
}

func (s *mutationStage) turn() (bool, error) {
	parentLength := s.breed(s.appendMutant)
	b := trace.Batch{Analysis: nameMutation, MaxPadding: basePadding + parentLength/2}
	if s.random.OneIn(longPaddingOdds) {
		b.MaxPadding = longPadding + longPaddingFactor*b.MaxPadding
	}
	b.States = s.random.OneIn(stateHashOdds)
	return true, s.screen(b)
}
