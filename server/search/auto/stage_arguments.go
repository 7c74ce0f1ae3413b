package auto

import (
	"fizz/server/search/auto/mutate"
	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

// optionsPerTurn is how many options are tried alone in one turn. With their values they fill a batch.
const optionsPerTurn = 16

// argumentsStage works on a command line by whole arguments. Its turns go by halves to random
// mutants and, while there are any left, to trying each option alone.
type argumentsStage struct {
	*shared
	noHooks
	mutator *mutate.ArgumentMutator
	untried []mutate.Option
	turns   int
}

func takesArguments(s *shared) bool { return s.options.Source == trace.Args }

func newArgumentsStage(s *shared) stage {
	mutator := mutate.NewArguments(&s.random, s.program.Options, s.program.Words, s.program.Integers, s.options.Dictionary)
	return &argumentsStage{shared: s, mutator: mutator, untried: mutator.Options()}
}

// observe learns the options of a program that parses its command line in a way of its own.
func (s *argumentsStage) observe(r *trace.Result, gain *coverage.Gain, _ *entry) {
	if gain.Has(coverage.Outcomes) {
		s.mutator.Learn(r.Input)
	}
}

func (s *argumentsStage) turn() (bool, error) {
	s.turns++
	if len(s.untried) == 0 || s.turns%2 == 0 {
		s.breed(s.mutator.Append)
		return true, s.screen(trace.Batch{Analysis: nameArguments})
	}
	s.mutants.reset()
	s.mutants.expect(0, firstSteps)
	count := min(len(s.untried), optionsPerTurn)
	for _, option := range s.untried[:count] {
		for _, input := range option.Trials() {
			s.mutants.add(input)
		}
	}
	s.untried = s.untried[count:]
	s.mutants.madeOnce = true
	return true, s.screen(trace.Batch{Analysis: nameArguments})
}
