// Package auto is the default strategy: mutation for the easy branches, a solver for the others,
// and a scheduler that shares the time between them. docs/algorithm.md describes it.
package auto

import (
	"errors"

	"fizz/server/search/auto/aim"
	"fizz/server/search/auto/solver"
	"fizz/server/search/coverage"
	"fizz/server/search/engine"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// The names of the stages and of the other techniques, as the statistics and --without spell them.
const (
	nameMutation    = "mutation"
	nameStates      = "states"
	nameSolver      = "solver"
	nameDeepening   = "deepening"
	nameDistances   = "distances"
	nameStructure   = "structure"
	nameConstants   = "constants"
	namePaddings    = "paddings"
	nameSteering    = "steering"
	nameProlonging  = "prolonging"
	nameHints       = "hints"
	nameTrimming    = "trimming"
	nameSpelling    = "spelling"
	nameProspects   = "prospects"
	nameHazards     = "hazards"
	nameCustom      = "custom"
	nameDiff        = "diff"
	nameArguments   = "arguments"
	nameAllocations = "allocations"
	nameImport      = "import"
	nameRenewal     = "renewal"
	nameCompletion  = "completion"
	nameTokens      = "tokens"
	nameKeywords    = "keywords"
	nameAcceptance  = "acceptance"
	nameLookups     = "lookups"
	nameStepping    = "stepping"
	nameAssumptions = "assumptions"
)

// Skipping and Timing are the techniques behind trace.Limits.SkipsWaits and trace.Limits.Timed.
const (
	Skipping = "skipping"
	Timing   = "timing"
)

// Custom is the technique that calls the harness's own mutator.
const Custom = nameCustom

// Diff is the technique that steers to changed lines.
const Diff = nameDiff

// Guesses is the technique that searches a task again with other values in its uninitialised locals.
// The campaign applies it.
const Guesses = "guesses"

// Techniques lists the names that Options.Without accepts.
var Techniques = techniques()

func techniques() []string {
	var names []string
	for _, row := range stageTable[1:] { // the scheduler needs the first stage
		names = append(names, row.name)
	}
	names = append(names,
		nameDistances, nameStructure, nameConstants, namePaddings, nameSteering, nameProlonging, nameSpelling, nameProspects)
	names = append(names, Guesses, Skipping)
	names = append(names, nameKeywords, nameAcceptance, nameLookups, nameRenewal)
	return append(names, solver.Techniques...)
}

const (
	// importSteps limits the run of an input from another search to about ten milliseconds. A guess.
	importSteps = 5_000_000
	// firstInputTries is how often the empty input is run before the program is taken to read nothing.
	// A noisy program that reads in half of its runs is then missed once in 65,000 campaigns.
	firstInputTries = 16
)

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
	// Aim, unless nil, has the ways to the changed lines.
	Aim *aim.Map
	// OnlyCoverage says that a fault is of no interest, as in a Test-Comp task.
	OnlyCoverage bool
	Without      []string
	// Imports, if set, is polled for inputs that other searches kept.
	Imports func() [][]byte

	// Source is how the target takes its input. CustomMutator says that it can mutate one, and
	// CrossOver that it can combine two.
	Source                   trace.Source
	CustomMutator, CrossOver bool
	// OwnMutatorOnly leaves all mutations to the custom mutator.
	OwnMutatorOnly bool
	// Dictionary holds the user's words for untyped inputs.
	Dictionary [][]byte
	// Share, if set, is polled for the number of searches on the same target, and for this one's index
	// among them. They divide the uncovered conditions between them.
	Share func() (index, count int)
	// Guest, if set, is the search that makes allocations fail. It gets turns as a stage does.
	Guest Guest
	// Tried, if set, hears of each attempt of the solver at an outcome.
	Tried func(outcome uint32, executions uint64)
}

// Search is the state of one search. It is for one goroutine.
type Search struct {
	*shared
	stages    stageList
	scheduler scheduler
	renewal   renewal
	// begun says that the corpus has its first input.
	begun bool
}

// New returns a search on e, whose coverage map must track distances.
func New(e *engine.Engine, p *program.Program, o Options) *Search {
	s := &Search{shared: newShared(e, p, o)}
	for _, row := range stageTable {
		if s.without[row.name] || !row.applies(s.shared) {
			continue
		}
		created := row.create(s.shared)
		s.stages = append(s.stages, created)
		s.scheduler.add(created, row.leastShare)
	}
	s.peers = s.stages
	s.renewal = renewal{shared: s.shared, due: renewalInterval}
	e.ObserveAsStage(s.observe)
	return s
}

// Run searches until the engine fails, and returns its error. It returns nil only if the program
// reads no input. It may be called again, and goes on where it stopped.
func (s *Search) Run() error {
	if !s.begun {
		err := s.begin()
		if err != nil || !s.begun {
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
		if err := s.renewal.check(); err != nil {
			return err
		}
		s.forget()
	}
}

// Subject implements engine.Search.
func (s *Search) Subject() []byte { return s.subject }

// Drop implements engine.Search.
func (s *Search) Drop() {
	s.scheduler.penalise()
	for _, each := range s.stages {
		each.abandon()
	}
}

// begin runs the empty input until the program reads something, which a noisy one may not do at once.
func (s *Search) begin() error {
	b := trace.Batch{
		Inputs: [][]byte{nil}, Limits: s.limits(firstSteps), Mode: trace.Screen, AllHits: true,
		Watch: s.watch(coverage.WatchStale), Padding: s.options.Padding, MaxPadding: firstPadding, Analysis: "seed",
	}
	tooCostly := false
	for try := 0; try < firstInputTries && !s.begun && !tooCostly; try++ {
		err := s.engine.Run(&b, func(_ int, r *trace.Result) bool {
			if s.untyped() || len(r.Values) > 0 || r.Limit == trace.ByteLimit {
				s.corpus.keep(s.newEntry(r))
				s.begun = true
			}
			tooCostly = try > 0 && (r.Steps > firstSteps || r.Ending == trace.Timeout || r.Ending == trace.OutOfMemory)
			return true
		})
		if try > 1 && errors.Is(err, engine.ErrSpent) {
			return nil // the user learns more from "the program reads nothing" than from "the budget is spent"
		}
		if err != nil {
			return err
		}
		// Every input must get through the code before the first read, so it may take all the steps allowed.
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
			Inputs: inputs, Limits: s.limits(importSteps), Mode: trace.Screen, Watch: s.watch(coverage.WatchStale),
			MaxPadding: trace.NoPadding, Analysis: nameImport,
		}
		if err := s.engine.Run(&b, nil); err != nil {
			return err
		}
	}
	return nil
}

// observe passes a novel run to the scheduler, the frontier, the corpus and the stages.
func (s *Search) observe(analysis string, r *trace.Result, gain *coverage.Gain) error {
	defer s.forget() // one turn may have many batches, and could exceed the memory before it ends
	if s.without[nameDistances] {
		gain = gain.Without(coverage.Distances)
	}
	if gain.Has(coverage.Lookups) && !s.corpus.wantsLookups() {
		gain = gain.Without(coverage.Lookups)
	}
	s.scheduler.reward(gain)
	s.frontier.add(gain, s.cost())
	kept := s.keep(r, gain)
	if kept != nil {
		kept.imported = analysis == nameImport
	}
	for _, each := range s.stages {
		each.observe(r, gain, kept)
	}
	if kept != nil {
		s.stages.offerInput(kept, gain)
	}
	return nil
}
