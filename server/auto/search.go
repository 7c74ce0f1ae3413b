// Package auto is the default strategy: mutation for the easy branches, a solver for the others,
// and a scheduler that shares the time between them. docs/algorithm.md describes it.
package auto

import (
	"math/rand/v2"
	"slices"

	"fizz/server/coverage"
	"fizz/server/engine"
	"fizz/server/hints"
	"fizz/server/mutate"
	"fizz/server/program"
	"fizz/server/solver"
	"fizz/server/trace"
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
	// MaxMemory bounds the kept inputs, in bytes.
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

// Search is the state of one search. It is for one goroutine.
type Search struct {
	options Options
	without map[string]bool
	engine  *engine.Engine
	program *program.Program
	random  mutate.Random
	solver  *solver.Solver
	// One of the two mutators is set, by the target's kind of input.
	mutator     *mutate.Mutator
	byteMutator *mutate.ByteMutator
	finder      hints.Finder
	editUses    []uint8
	spellings   map[firstByte]spelling

	corpus    corpus
	frontier  frontier
	states    stateQueue
	cut       cutQueue
	untrimmed waiting
	unhinted  waiting
	scheduler scheduler

	mutants mutants
	batches int
	// ownCost is the work between runs, in steps.
	ownCost, nextSurvey uint64
}

// New returns a search on e, whose coverage map must track distances.
func New(e *engine.Engine, p *program.Program, o Options) *Search {
	s := &Search{options: o, without: map[string]bool{}, engine: e, program: p, random: mutate.Random(o.Seed)}
	s.random = mutate.Random(s.random.Uint64()) // neighbouring seeds would give shifted sequences
	for _, name := range o.Without {
		s.without[name] = true
	}
	integers, floats := p.Integers, p.Floats
	if s.without[nameConstants] {
		integers, floats = nil, nil
	}
	if s.untyped() {
		s.byteMutator = mutate.NewBytes(&s.random, integers, o.Dictionary, o.Limits.Bytes)
		s.editUses = make([]uint8, 1<<18)
		s.finder.Longest, s.spellings = o.Limits.Bytes, map[firstByte]spelling{}
		for _, word := range p.Words {
			s.byteMutator.LearnLiteral(word)
		}
		for _, format := range p.Formats {
			s.byteMutator.LearnFormat(format)
		}
		s.byteMutator.Structural = !s.without[nameStructure]
	} else {
		s.mutator = mutate.New(&s.random, integers, floats)
		s.mutator.Structural = !s.without[nameStructure]
		s.without[nameHints], s.without[nameTrimming] = true, true
	}
	s.without[nameCustom] = s.without[nameCustom] || !o.CustomMutator
	s.solver = solver.New(e, rand.New(&s.random), solver.Options{Limits: o.Limits, Untyped: s.untyped(), Without: s.without})
	s.corpus = newCorpus(p.Slots())
	s.frontier = newFrontier(p, e.Coverage, o.SeekError && !s.without[nameSteering])
	if s.untyped() && !s.without[nameProspects] {
		s.frontier.prospects = newProspects(p, e.Coverage)
	}
	s.scheduler.stages = slices.DeleteFunc([]*stage{
		{name: nameMutation, run: s.mutate, floor: 8},
		{name: nameSolver, run: s.solve, floor: solverFloor},
		{name: nameStates, run: s.exploreStates, floor: 3},
		{name: nameDeepening, run: s.deepen, floor: 1},
		{name: nameTrimming, run: s.trim, floor: 6},
		{name: nameHints, run: s.hint, floor: 3},
		{name: nameCustom, run: s.mutateByHarness, floor: 16},
	}, func(each *stage) bool { return s.without[each.name] })
	e.Observe(s.observe)
	return s
}

// Run searches until the engine fails, and returns its error. It returns nil only if the program
// reads no input.
func (s *Search) Run() error {
	if reads, err := s.begin(); err != nil || !reads {
		return err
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

func (s *Search) untyped() bool { return s.options.Source.Untyped() }

// queue has an untyped input wait for trimming and for its hints.
func (s *Search) queue(e *entry, gain *coverage.Gain) {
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

// cost is the search's clock.
func (s *Search) cost() uint64 { return s.engine.Cost() + s.ownCost + ownStepCost*s.solver.OwnSteps() }

// begin runs the empty input, and reports whether the program read anything.
func (s *Search) begin() (reads bool, err error) {
	b := trace.Batch{
		Inputs: [][]byte{nil}, Limits: s.options.Limits, Mode: trace.Screen, AllHits: true, Watch: s.watch(true),
		Padding: s.options.Padding, MaxPadding: firstPadding, Analysis: "seed",
	}
	// What runs before the first read is paid by every input, so it may take all the steps allowed.
	for _, steps := range []uint64{firstSteps, b.Limits.Steps} {
		b.Limits.Steps = min(steps, s.options.Limits.Steps)
		err = s.engine.Run(&b, func(_ int, r *trace.Result) bool {
			if reads = s.untyped() || len(r.Values) > 0 || r.Limit == trace.ByteLimit; reads {
				s.corpus.keep(s.newEntry(r))
			}
			return true
		})
		if err != nil || reads {
			break
		}
	}
	return reads, err
}

func (s *Search) takeImports() error {
	if s.options.Imports == nil {
		return nil
	}
	inputs := s.options.Imports()
	if len(inputs) == 0 {
		return nil
	}
	b := trace.Batch{
		Inputs: inputs, Limits: s.options.Limits, Mode: trace.Screen, Watch: s.watch(true),
		MaxPadding: trace.NoPadding, States: s.tracksStates(), Analysis: "import",
	}
	b.Limits.Steps = min(b.Limits.Steps, importSteps)
	return s.engine.Run(&b, nil)
}

// observe files a novel run wherever a stage can make use of it.
func (s *Search) observe(_ string, r *trace.Result, gain *coverage.Gain) error {
	if s.without[nameDistances] {
		gain = &coverage.Gain{Slots: gain.Slots, Outcomes: gain.Outcomes, Classes: gain.Classes}
	}
	if r.NewStateAt > 0 {
		s.states.add(r)
	}
	s.scheduler.reward(gain, r.NewStateAt > 0)
	s.frontier.add(gain, s.cost())
	if len(r.Values) == 0 && !s.untyped() {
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
		if !s.untyped() {
			s.mutator.Learn(&e.Seed)
		}
	}
	if e != nil && s.untyped() {
		s.queue(e, gain)
	}
	if e != nil && r.Ending == trace.Violation && len(e.Input) == len(r.Input) {
		s.cut.add(e, len(gain.Slots) > 0)
	}
	return nil
}
