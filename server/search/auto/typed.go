package auto

import (
	"fizz/server/search/auto/mutate"
	"fizz/server/search/auto/solver"
	"fizz/server/search/coverage"
)

// typedSearch is the kind of search for programs that read values with __VERIFIER_nondet_*.
type typedSearch struct {
	*Search
	*mutate.Mutator
}

func newTypedSearch(s *Search) typedSearch {
	integers, floats := s.constants()
	m := mutate.New(&s.random, integers, floats)
	m.Structural = !s.without[nameStructure]
	return typedSearch{s, m}
}

func (typedSearch) stages() []*stage { return nil }

func (s typedSearch) kept(e *entry, gain *coverage.Gain) {
	if gain.Covers() {
		s.Learn(&e.Seed)
	}
}

func (s typedSearch) retry(e edge, _ *entry, budget solver.Budget) error { return s.prolong(e, budget) }
