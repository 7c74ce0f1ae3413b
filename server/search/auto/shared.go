package auto

import (
	"fizz/server/search/auto/language"
	"slices"

	"fizz/server/search/auto/mutate"
	"fizz/server/search/coverage"
	"fizz/server/search/engine"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// shared is what all stages of a search work with. It leads neither to the scheduler nor to the
// state of any stage.
//
// All costs in this package are in steps. A million steps take a millisecond or two.
type shared struct {
	options Options
	without map[string]bool
	engine  *engine.Engine
	program *program.Program
	random  mutate.Random
	peers   peers

	corpus     corpus
	frontier   frontier
	rejections rejections
	// A search has one of the two mutators, as the program takes typed values or plain bytes.
	valueMutator *mutate.Mutator
	byteMutator  *mutate.ByteMutator
	// textMutator is nil unless texts are also mutated by their tokens.
	textMutator *language.Mutator

	// aimedParent, unless nil, returns an input on the way to a changed line, or nil.
	aimedParent func() *entry

	// subject is the input that the running stage last took up. It is saved if the stage panics.
	subject []byte
	// mutants is the next batch.
	mutants mutants
	// batches counts the calls of screen.
	batches int
	// endedAtOnce says that the last such batch cost far less than was expected.
	endedAtOnce bool
	// ownCost is the cost of the work that the search has done between runs.
	ownCost uint64
	// nextSurvey is the cost at which the frontier may be weighed again.
	nextSurvey uint64
}

func newShared(e *engine.Engine, p *program.Program, o Options) *shared {
	o.Limits = limitsWithin(o.MaxMemory, o.Limits)
	if o.Aim != nil {
		o.Dictionary = slices.Concat(o.Dictionary, o.Aim.Words)
	}
	s := &shared{options: o, without: map[string]bool{}, engine: e, program: p}
	// Used directly, neighbouring seeds would give the same numbers, only shifted.
	seed := mutate.Random(o.Seed)
	s.random = mutate.Random(seed.Uint64())
	for _, name := range o.Without {
		s.without[name] = true
	}
	s.mutants.maxBytes = s.batchBytes()
	s.corpus = newCorpus(p.Slots())
	s.frontier = newFrontier(p, e.Coverage, o.SeekError && !s.without[nameSteering])
	if s.untyped() && !s.without[nameProspects] {
		s.frontier.prospects = newProspects(p, e.Coverage)
	}
	if !s.seeksFaults() {
		e.Coverage.IgnoreHazards()
	}
	s.createMutator()
	return s
}

func (s *shared) createMutator() {
	integers, floats := s.program.Integers, s.program.Floats
	if s.without[nameConstants] {
		integers, floats = nil, nil
	}
	if !s.untyped() {
		s.valueMutator = mutate.New(&s.random, integers, floats)
		s.valueMutator.Structural = !s.without[nameStructure]
		return
	}
	s.byteMutator = mutate.NewBytes(&s.random, integers, s.options.Dictionary, s.options.Limits.Bytes)
	s.byteMutator.Structural = !s.without[nameStructure]
	for _, word := range s.program.Words {
		s.byteMutator.LearnLiteral(word)
	}
	for _, format := range s.program.Formats {
		s.byteMutator.LearnFormat(format)
	}
	if !s.without[nameTokens] {
		lexicon := language.NewLexicon(s.options.Dictionary, s.program.Words)
		s.textMutator = language.NewMutator(&s.random, lexicon, s.byteMutator, s.options.Limits.Bytes)
	}
}

// appendMutant appends a mutant of parent to buffer. It may take parts of donor.
func (s *shared) appendMutant(buffer []byte, parent, donor *mutate.Seed) []byte {
	if s.byteMutator != nil {
		return s.byteMutator.Append(buffer, parent, donor)
	}
	return s.valueMutator.Append(buffer, parent, donor)
}

// untyped reports whether the program takes plain bytes, and not values from __VERIFIER_nondet_*.
func (s *shared) untyped() bool { return s.options.Source.Untyped() }

// mayMutate reports whether the stages may change inputs, or must leave that to the harness's mutator.
func (s *shared) mayMutate() bool { return !s.options.OwnMutatorOnly }

func (s *shared) mayMutateBytes() bool { return s.untyped() && s.mayMutate() }

func (s *shared) tracksStates() bool {
	return s.program.StateVariables > 0 && !s.untyped() && !s.without[nameStates]
}

// cost is the search's clock: the counted cost of all that it has done.
func (s *shared) cost() uint64 { return s.engine.Cost() + s.ownCost }

// limits returns the search's limits, lowered to at most that many steps.
func (s *shared) limits(steps uint64) trace.Limits {
	limits := s.options.Limits
	limits.Steps = min(limits.Steps, steps)
	return limits
}

// watch returns the value of Batch.Watch that measures the distances of that level and above.
func (s *shared) watch(level uint8) uint8 {
	if s.without[nameDistances] {
		return 0
	}
	return level
}

// keep files the input of a novel run in the corpus, and returns its entry. It returns nil if the
// input is not worth keeping.
func (s *shared) keep(r *trace.Result, gain *coverage.Gain) *entry {
	readNothing := len(r.Values) == 0 && !s.untyped()
	if readNothing || !s.canKeep(r) {
		return nil
	}
	var e *entry
	if gain.Has(coverage.Distances) {
		// What the run read later only makes the input slower, and hides which values matter.
		e = s.newPrefix(r, gain.Prefix[coverage.Distances])
		s.corpus.addCloser(e, gain.Of(coverage.Distances))
	}
	if gain.Covers() {
		e = s.newEntry(r)
		s.corpus.addCovering(e, r.Hits, gain.Of(coverage.Slots))
		if s.valueMutator != nil {
			s.valueMutator.Learn(&e.Seed)
		}
	}
	if !gain.Covers() && gain.Has(coverage.Lookups) {
		e = s.newEntry(r)
		s.corpus.addLookup(e)
	}
	if e != nil {
		e.domain, _ = gain.Best()
	}
	return e
}
