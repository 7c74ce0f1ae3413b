package auto

import (
	"slices"

	"fizz/server/search/auto/hints"
	"fizz/server/search/auto/mutate"
	"fizz/server/search/auto/solver"
	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

// untypedSearch is the kind of search for harnesses and for programs that read a stream of bytes.
type untypedSearch struct {
	*Search
	*mutate.ByteMutator
	finder    hints.Finder
	editUses  []uint8
	spellings map[firstByte]spelling

	untrimmed, unhinted waiting
}

func newUntypedSearch(s *Search) *untypedSearch {
	integers, _ := s.constants()
	longest := s.options.Limits.Bytes
	m := mutate.NewBytes(&s.random, integers, s.options.Dictionary, longest)
	m.Structural = !s.without[nameStructure]
	for _, word := range s.program.Words {
		m.LearnLiteral(word)
	}
	for _, format := range s.program.Formats {
		m.LearnFormat(format)
	}
	if !s.without[nameProspects] {
		s.frontier.prospects = newProspects(s.program, s.engine.Coverage)
	}
	memory := s.options.MaxMemory
	finder := hints.Finder{Longest: min(longest, LongestInput(memory)), MaxIndexed: workspace(memory) / indexShare}
	return &untypedSearch{
		Search: s, ByteMutator: m, finder: finder,
		editUses: make([]uint8, 1<<18), spellings: map[firstByte]spelling{},
	}
}

func (s *untypedSearch) stages() []*stage {
	stages := []*stage{{name: nameTrimming, run: s.trim, floor: 6}, {name: nameHints, run: s.hint, floor: 3}}
	if s.options.CustomMutator {
		stages = append(stages, &stage{name: nameCustom, run: s.mutateByHarness, floor: 16})
	}
	return stages
}

// kept has an input wait for trimming and for its hints.
func (s *untypedSearch) kept(e *entry, gain *coverage.Gain) {
	switch {
	case gain.Outcomes > 0:
	case len(gain.Slots) > 0:
		e.rank = 1
	default:
		e.rank = 2
	}
	if len(gain.Slots) == 0 || s.without[nameTrimming] {
		s.unhinted.add(e)
		return
	}
	e.won = slices.Clone(gain.Slots)
	s.untrimmed.add(e)
}

// retry climbs every other time: what a condition tests may have been decided by other
// comparisons, far earlier.
func (s *untypedSearch) retry(e edge, from *entry, budget solver.Budget) error {
	if !s.without[nameHints] && from.holders > 0 && e.failures%2 == 0 {
		return s.climb(from, []uint32{e.slot})
	}
	return s.prolong(e, budget)
}

// mutateByHarness is the stage that leaves the mutation to LLVMFuzzerCustomMutator.
func (s *untypedSearch) mutateByHarness() (bool, error) {
	s.breed(func(buffer []byte, parent, _ *mutate.Seed) []byte { return append(buffer, parent.Input...) })
	return true, s.screen(trace.Batch{Analysis: nameCustom, Custom: true})
}
