package auto

import (
	"fizz/server/search/auto/mutate"
	"fizz/server/target/trace"
)

// customStage sends unchanged parents to the target, where LLVMFuzzerCustomMutator mutates them.
type customStage struct {
	*shared
	noHooks
}

func hasCustomMutator(s *shared) bool { return s.untyped() && s.options.CustomMutator }

func newCustomStage(s *shared) stage { return &customStage{shared: s} }

func (s *customStage) turn() (bool, error) {
	s.breed(func(buffer []byte, parent, _ *mutate.Seed) []byte { return append(buffer, parent.Input...) })
	return true, s.screen(trace.Batch{Analysis: nameCustom, Custom: true})
}
