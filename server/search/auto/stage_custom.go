package auto

import (
	"fizz/server/search/auto/mutate"
	"fizz/server/target/trace"
)

// crossOverBackoff leaves a cross-over without a mutator about the share of one of fizz's stages.
const crossOverBackoff = 8

// customStage sends unchanged parents to the target, where LLVMFuzzerCustomMutator mutates them or
// LLVMFuzzerCustomCrossOver combines them.
type customStage struct {
	*shared
	noHooks
}

func hasCustomMutator(s *shared) bool {
	return s.untyped() && (s.options.CustomMutator || s.options.CrossOver)
}

func newCustomStage(s *shared) stage { return &customStage{shared: s} }

func (s *customStage) turn() (bool, error) {
	s.breed(func(buffer []byte, parent, _ *mutate.Seed) []byte { return append(buffer, parent.Input...) })
	return true, s.screen(trace.Batch{Analysis: nameCustom, Custom: true})
}

func (s *customStage) backoff() float64 {
	if s.options.CustomMutator {
		return 1
	}
	return crossOverBackoff
}
