package auto

import (
	"fizz/server/search/auto/mutate"
	"fizz/server/search/auto/stepping"
	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// A batch has as many steps as batchCost allows, within these bounds.
	leastSteps, mostSteps = 64, 1024
	// One iteration may read stepPadding bytes beyond its move.
	stepPadding = 4096
	// One turn in rootingOdds runs rootingInputs kept inputs up to the loop, to find other ways into it.
	rootingOdds   = 16
	rootingInputs = 4
	// The first firstTracedTurns turns trace tracedSteps steps, and then one in tracingOdds does.
	firstTracedTurns = 4
	tracingOdds      = 64
	tracedSteps      = 4
	// A loop's share falls by up to maxLoopBackoff as its search goes stale, and as its paths fail.
	maxLoopBackoff = 32
	// The paths of one batch may take maxReplayCost. The others' slots are found again later.
	maxReplayCost = 50 * batchCost
)

// steppedLoop is the stage's record of one loop.
type steppedLoop struct {
	*stepping.Search
	rehearsal trace.Rehearsal
	turns     int
	// stepCost is the mean cost of a step in the last batch.
	stepCost uint64
	// misses counts the batches in a row whose paths did not find what their steps promised. That
	// happens if the loop keeps state where the pass does not look, such as on the heap.
	misses int
}

func (l *steppedLoop) backoff() float64 {
	staleness := l.Staleness()
	return min(1+maxLoopBackoff*staleness*staleness+float64(l.misses), maxLoopBackoff)
}

// steppingStage explores the states of the program's loops, one iteration at a time.
type steppingStage struct {
	*shared
	noHooks
	loops []*steppedLoop
	// newSlots counts the runs that have passed a new slot.
	newSlots int
}

func (s *shared) hasLoops() bool { return len(s.program.Loops) > 0 && !s.untyped() }

func newSteppingStage(s *shared) stage {
	st := &steppingStage{shared: s}
	st.abandon()
	return st
}

func (s *steppingStage) abandon() {
	memory := workspace(s.options.MaxMemory) / keptShare / len(s.program.Loops)
	o := stepping.Options{Limits: s.options.Limits, MaxMemory: memory}
	s.loops = nil
	for i, loop := range s.program.Loops {
		s.loops = append(s.loops, &steppedLoop{
			Search: stepping.New(loop, &s.random, o), stepCost: batchCost,
			rehearsal: trace.Rehearsal{Loop: uint32(i + 1), StateBytes: loop.Bytes},
		})
	}
}

func (s *steppingStage) observe(_ *trace.Result, gain *coverage.Gain, _ *entry) {
	if gain.Has(coverage.Slots) {
		s.newSlots++
	}
}

func (s *steppingStage) backoff() float64 {
	least := float64(maxLoopBackoff)
	for _, loop := range s.loops {
		least = min(least, loop.backoff())
	}
	return least
}

func (s *steppingStage) turn() (bool, error) {
	loop := mutate.Pick(&s.random, s.loops)
	for s.random.Fraction()*loop.backoff() > 1 {
		loop = mutate.Pick(&s.random, s.loops)
	}
	if !loop.Rooted() || s.random.OneIn(rootingOdds) {
		return true, s.findRoots(loop)
	}
	paths, err := s.step(loop)
	if err != nil || len(paths) == 0 {
		return true, err
	}
	before := s.newSlots
	err = s.replay(paths)
	loop.misses++
	if s.newSlots > before {
		loop.misses = 0
	}
	return true, err
}

// rehearse returns a batch of the mutants, each of which may take that many steps.
func (s *steppingStage) rehearse(r trace.Rehearsal, steps uint64) *trace.Batch {
	return &trace.Batch{
		Inputs: s.mutants.list(), Limits: s.limits(steps), Mode: trace.Screen, Rehearsal: r, Analysis: nameStepping,
		Padding: mutate.Pick(&s.random, paddings), MaxPadding: stepPadding, Seed: s.random.Uint64(),
	}
}

func (s *steppingStage) findRoots(loop *steppedLoop) error {
	s.mutants.reset()
	s.mutants.add(nil)
	var steps uint64
	for i := 0; i < rootingInputs && !s.mutants.tooLarge(); i++ {
		e := mutate.Pick(&s.random, s.corpus.kept)
		s.mutants.add(e.Input)
		steps = max(steps, e.allowance)
	}
	b := s.rehearse(trace.Rehearsal{Loop: loop.rehearsal.Loop}, steps+s.spare())
	return s.engine.Run(b, func(_ int, r *trace.Result) bool {
		loop.AddRoot(r)
		return true
	})
}

// step runs one batch of steps.
func (s *steppingStage) step(loop *steppedLoop) ([]stepping.Path, error) {
	loop.turns++
	traced := loop.turns <= firstTracedTurns || s.random.OneIn(tracingOdds)
	count := min(max(int(batchCost/loop.stepCost), leastSteps), mostSteps)
	if traced {
		count = tracedSteps
	}
	s.mutants.reset()
	loop.Propose(count, traced, s.mutants.add)
	b := s.rehearse(loop.rehearsal, loop.StepsToLoop()+firstSteps)
	if traced {
		b.Mode = trace.Trace
	}
	before := s.cost()
	err := s.engine.Run(b, func(i int, r *trace.Result) bool {
		loop.Observe(i, r)
		return true
	})
	paths, work := loop.Finish()
	s.ownCost += work
	if !traced {
		loop.stepCost = 1 + (s.cost()-before)/uint64(len(b.Inputs))
	}
	return paths, err
}

// replay runs paths from the program's start, as real inputs.
func (s *steppingStage) replay(paths []stepping.Path) error {
	s.mutants.reset()
	for _, path := range paths {
		if s.mutants.cost > maxReplayCost || s.mutants.tooLarge() {
			break
		}
		s.mutants.expect(path.Steps, allowanceFactor*path.Steps)
		s.mutants.add(path.Input)
	}
	return s.screen(trace.Batch{Analysis: nameStepping, MaxPadding: trace.NoPadding})
}
