// Package auto is the default strategy: mutation for the easy branches, a solver for the others,
// and a scheduler that shares the time between them. docs/algorithm.md describes it.
package auto

import (
	"errors"
	"math/rand/v2"
	"slices"

	"fizz/server/search/auto/mutate"
	"fizz/server/search/auto/solver"
	"fizz/server/search/coverage"
	"fizz/server/search/engine"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// The names of the stages, and of what else can be turned off.
const (
	nameMutation   = "mutation"
	nameStates     = "states"
	nameSolver     = "solver"
	nameDeepening  = "deepening"
	nameDistances  = "distances"
	nameStructure  = "structure"
	nameConstants  = "constants"
	namePaddings   = "paddings"
	nameSteering   = "steering"
	nameProlonging = "prolonging"
	nameHints      = "hints"
	nameTrimming   = "trimming"
	nameSpelling   = "spelling"
	nameProspects  = "prospects"
	nameCustom     = "custom"
)

// Techniques lists the names that Options.Without accepts.
var Techniques = append([]string{
	nameStates, nameSolver, nameDeepening, nameDistances, nameStructure, nameConstants, namePaddings,
	nameSteering, nameProlonging, nameHints, nameSpelling, nameTrimming, nameProspects, nameCustom,
}, solver.Techniques...)

// Options configure a search.
type Options struct {
	// Limits are the most that a run may ever use. Most runs get far less.
	Limits trace.Limits
	// Padding is that of the first run.
	Padding trace.Padding
	Seed    uint64
	// MaxMemory bounds the kept inputs, in bytes. The stage at work may take as much again.
	MaxMemory int64
	// SeekError prefers conditions that are near a call of reach_error.
	SeekError bool
	Without   []string
	// Imports, if set, is polled for inputs that other searches kept.
	Imports func() [][]byte

	// Source is how the target takes its input, and CustomMutator whether it can mutate it.
	Source        trace.Source
	CustomMutator bool
	// Dictionary holds the user's words for untyped inputs.
	Dictionary [][]byte
	// Share, if set, is polled for this search's place among those on the same target, which
	// divide the uncovered conditions between them.
	Share func() (index, count int)
	// Tried, if set, hears of each attempt of the solver at an outcome.
	Tried func(outcome uint32, executions uint64)
}

// kind is the part of a search that depends on whether inputs are typed values or plain bytes.
type kind interface {
	// Append appends a mutant of parent to buffer.
	Append(buffer []byte, parent, donor *mutate.Seed) []byte
	// stages are those that only this kind has.
	stages() []*stage
	// kept hears of each input that the corpus takes.
	kept(e *entry, gain *coverage.Gain)
	// retry takes over an edge that the solver has failed to flip, starting from an entry.
	retry(e edge, from *entry, budget solver.Budget) error
}

// Search is the state of one search. It is for one goroutine.
type Search struct {
	options Options
	without map[string]bool
	engine  *engine.Engine
	program *program.Program
	random  mutate.Random
	solver  *solver.Solver
	kind    kind
	// begun says that the corpus has its first input.
	begun bool

	corpus    corpus
	frontier  frontier
	states    stateQueue
	cut       cutQueue
	scheduler scheduler

	// subject is the input that the stage at work has last taken up.
	subject []byte
	mutants mutants
	batches int
	// ownCost is the work between runs, in steps.
	ownCost, nextSurvey uint64
}

// New returns a search on e, whose coverage map must track distances.
func New(e *engine.Engine, p *program.Program, o Options) *Search {
	o.Limits = limitsWithin(o.MaxMemory, o.Limits)
	s := &Search{options: o, without: map[string]bool{}, engine: e, program: p, random: mutate.Random(o.Seed)}
	s.random = mutate.Random(s.random.Uint64()) // neighbouring seeds would give shifted sequences
	for _, name := range o.Without {
		s.without[name] = true
	}
	s.solver = solver.New(e, rand.New(&s.random), solver.Options{
		Limits: o.Limits, Untyped: s.untyped(), MaxMemory: workspace(o.MaxMemory), Without: s.without,
	})
	s.mutants.maxBytes = s.batchBytes()
	s.corpus = newCorpus(p.Slots())
	s.frontier = newFrontier(p, e.Coverage, o.SeekError && !s.without[nameSteering])
	if s.untyped() {
		s.kind = newUntypedSearch(s)
	} else {
		s.kind = newTypedSearch(s)
	}
	s.scheduler.stages = slices.DeleteFunc(append([]*stage{
		{name: nameMutation, run: s.mutate, floor: 8},
		{name: nameSolver, run: s.solve, floor: solverFloor},
		{name: nameStates, run: s.exploreStates, floor: 3},
		{name: nameDeepening, run: s.deepen, floor: 1},
	}, s.kind.stages()...), func(each *stage) bool { return s.without[each.name] })
	e.ObserveAsStage(s.observe)
	return s
}

// Run searches until the engine fails, and returns its error. It returns nil only if the program
// reads no input. It may be called again, and goes on where it stopped.
func (s *Search) Run() error {
	if !s.begun {
		if err := s.begin(); err != nil || !s.begun {
			return err
		}
	}
	for {
		if err := s.takeImports(); err != nil {
			return err
		}
		if err := s.scheduler.turn(s.cost); err != nil {
			return err
		}
		s.forget()
	}
}

// Subject implements engine.Search.
func (s *Search) Subject() []byte { return s.subject }

// Drop implements engine.Search. Each stage takes its piece of work off its queue before it starts.
func (s *Search) Drop() {
	s.scheduler.holdBack()
	s.solver.Reset()
}

func (s *Search) untyped() bool { return s.options.Source.Untyped() }

// constants returns the numbers that the program compares with.
func (s *Search) constants() ([]int64, []float64) {
	if s.without[nameConstants] {
		return nil, nil
	}
	return s.program.Integers, s.program.Floats
}

// cost is the search's clock.
func (s *Search) cost() uint64 { return s.engine.Cost() + s.ownCost + ownStepCost*s.solver.OwnSteps() }

// begin runs the empty input until the program reads something, which a noisy one may not do at once.
func (s *Search) begin() error {
	// A program that reads in every other run is missed once in 65,000 campaigns.
	const tries = 16
	b := trace.Batch{
		Inputs: [][]byte{nil}, Limits: s.options.Limits, Mode: trace.Screen, AllHits: true, Watch: s.watch(true),
		Padding: s.options.Padding, MaxPadding: firstPadding, Analysis: "seed",
	}
	b.Limits.Steps = min(firstSteps, b.Limits.Steps)
	for try, dear := 0, false; try < tries && !s.begun && !dear; try++ {
		err := s.engine.Run(&b, func(_ int, r *trace.Result) bool {
			if s.untyped() || len(r.Values) > 0 || r.Limit == trace.ByteLimit {
				s.corpus.keep(s.newEntry(r))
				s.begun = true
			}
			dear = try > 0 && (r.Steps > firstSteps || r.Ending == trace.Timeout || r.Ending == trace.OutOfMemory)
			return true
		})
		if try > 1 && errors.Is(err, engine.ErrSpent) {
			return nil // that no run has read anything says more
		}
		if err != nil {
			return err
		}
		// What runs before the first read is paid by every input, so it may take all the steps allowed.
		b.Limits.Steps = s.options.Limits.Steps
	}
	return nil
}

func (s *Search) takeImports() error {
	if s.options.Imports == nil {
		return nil
	}
	for inputs := range trace.Chunks(s.options.Imports(), s.batchBytes()) {
		b := trace.Batch{
			Inputs: inputs, Limits: s.options.Limits, Mode: trace.Screen, Watch: s.watch(true),
			MaxPadding: trace.NoPadding, Analysis: "import",
		}
		b.Limits.Steps = min(b.Limits.Steps, importSteps)
		if err := s.engine.Run(&b, nil); err != nil {
			return err
		}
	}
	return nil
}

// observe files a novel run wherever a stage can make use of it.
func (s *Search) observe(_ string, r *trace.Result, gain *coverage.Gain) error {
	defer s.forget() // a turn may have many batches
	if s.without[nameDistances] {
		gain = &coverage.Gain{Slots: gain.Slots, Outcomes: gain.Outcomes, Classes: gain.Classes}
	}
	if r.NewStateAt > 0 {
		s.states.add(r)
	}
	s.scheduler.reward(gain, r.NewStateAt > 0)
	s.frontier.add(gain, s.cost())
	if len(r.Values) == 0 && !s.untyped() || !s.canKeep(r) {
		return nil
	}
	var e *entry
	if len(gain.Closer) > 0 {
		// What came after only makes the input slower, and hides which values matter.
		e = s.newPrefix(r, gain.CloserWithin)
		s.corpus.addCloser(e, gain.Closer)
	}
	if gain.Covers() {
		e = s.newEntry(r)
		s.corpus.addCovering(e, r.Hits, gain)
	}
	if e == nil {
		return nil
	}
	s.kind.kept(e, gain)
	if r.Ending == trace.Violation && len(e.Input) == len(r.Input) {
		s.cut.add(e, len(gain.Slots) > 0)
	}
	return nil
}
