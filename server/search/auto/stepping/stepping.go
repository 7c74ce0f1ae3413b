// Package stepping explores the states of a loop that reads input. A step is one iteration from a
// saved state, so it costs the same however deep that state lies. docs/algorithm.md describes it.
package stepping

import (
	"slices"

	"fizz/server/search/auto/mutate"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// maxExplorers allows for two traps, each avoided by one more explorer.
	maxExplorers = 3
	// While the explorer that avoids most traps finds states, one batch in trapDoubtOdds goes to any.
	trapDoubtOdds = 8
	// maxRoots bounds the ways to the loop that are kept.
	maxRoots = 256
	// maxPathBytes keeps a path quick to replay, and small as a test.
	maxPathBytes = 256 << 10
)

// Options configure a Search.
type Options struct {
	// Limits are those of a real run. No path outgrows them.
	Limits trace.Limits
	// MaxMemory bounds the kept states and the tables of what has been seen, in bytes.
	MaxMemory int
}

// Path is an input that should lead a real run to something new, and the steps that this should take.
type Path struct {
	Input []byte
	Steps uint64
}

// Search explores one loop. Its owner runs the inputs of Propose as rehearsals, shows each result to
// Observe, and then runs the paths that Finish returns.
type Search struct {
	loop    program.InputLoop
	random  *mutate.Random
	options Options
	moves   moves

	roots []*root
	// explorers each avoid the traps of the one before, and one more.
	explorers []*explorer
	// running is the explorer that proposed the last batch.
	running *explorer
	// paths are those of this batch, and pathBytes is their size.
	paths     []Path
	pathBytes int
	// crashes holds the places at which a step has crashed.
	crashes map[uint64]bool
	work    uint64
}

// root is a way from the program's start to the loop's head.
type root struct {
	input, state []byte
	values       int
	steps        uint64
}

// New returns a search that has no root yet.
func New(loop program.InputLoop, random *mutate.Random, o Options) *Search {
	return &Search{loop: loop, random: random, options: o, moves: newMoves(random), crashes: map[uint64]bool{}}
}

// stateOf returns the state in which a rehearsal came to the loop's head, or nil.
func (s *Search) stateOf(r *trace.Result) []byte {
	if !r.AtLoopHead || len(r.Blob) < s.loop.Bytes {
		return nil
	}
	return r.Blob[len(r.Blob)-s.loop.Bytes:]
}

// AddRoot takes a rehearsal from the program's start, if it came to the loop's head in a new state.
func (s *Search) AddRoot(r *trace.Result) {
	state := s.stateOf(r)
	isKnown := func(old *root) bool { return slices.Equal(old.state, state) }
	tooLong := len(r.Input) > s.longestPath()/maxRoots+s.loop.Bytes
	if state == nil || len(s.roots) == maxRoots || tooLong || slices.ContainsFunc(s.roots, isKnown) {
		return
	}
	added := &root{input: slices.Clone(r.Input), state: slices.Clone(state), values: len(r.Values), steps: r.Steps}
	s.roots = append(s.roots, added)
	for _, each := range s.explorers {
		each.plant(added)
	}
	if len(s.explorers) == 0 {
		s.explorers = append(s.explorers, newExplorer(s, nil))
	}
}

func (s *Search) longestPath() int {
	return min(maxPathBytes, s.options.Limits.Bytes/2, s.options.MaxMemory)
}

// Rooted reports whether a way to the loop is known, so that steps can be proposed.
func (s *Search) Rooted() bool { return len(s.roots) > 0 }

// StepsToLoop is the most that a root takes to come to the loop.
func (s *Search) StepsToLoop() (steps uint64) {
	for _, each := range s.roots {
		steps = max(steps, each.steps)
	}
	return steps
}

// Staleness is near 0 while the search finds new kinds of state, and nears 1 as it finds none.
func (s *Search) Staleness() float64 {
	if !s.Rooted() {
		return 1
	}
	return s.explorers[len(s.explorers)-1].staleness()
}

// adder adds an input, made of the parts, to a batch.
type adder = func(parts ...[]byte) []byte

// Propose adds the inputs of at least one and at most about count steps. If the batch is to be
// traced, its values are random, so that they can be recognised among the operands.
func (s *Search) Propose(count int, traced bool, add adder) {
	s.paths, s.pathBytes = nil, 0
	s.running = s.explorers[len(s.explorers)-1]
	if s.random.OneIn(trapDoubtOdds) || s.random.Fraction() < s.Staleness() {
		s.running = mutate.Pick(s.random, s.explorers)
	}
	s.running.propose(count, traced, add)
}

// Observe takes the result of the step that Propose added as number i.
func (s *Search) Observe(i int, r *trace.Result) {
	from := s.running.tries[i].lane.at
	// A program that is noisy before the loop may have read less than the root did.
	if len(r.Input) < len(from.root.input) || len(r.Values) < from.root.values {
		return
	}
	s.work += uint64(len(r.Input)+s.loop.Bytes) / bytesPerStep
	s.moves.learn(r, from.root)
	if s.pathBytes < s.options.MaxMemory && (r.Promising || s.crashesAnew(r)) {
		path := from.pathTo(r)
		s.paths, s.pathBytes = append(s.paths, path), s.pathBytes+len(path.Input)
	}
	s.running.observe(i, r)
}

func (s *Search) crashesAnew(r *trace.Result) bool {
	if r.Ending != trace.Crash || s.crashes[r.Address] {
		return false
	}
	s.crashes[r.Address] = true
	return true
}

// Finish ends a batch. It returns the paths of the steps that promised something, and the cost, in
// steps, of the search's own work.
func (s *Search) Finish() (paths []Path, work uint64) {
	traps := s.running.finish()
	isLast := s.running == s.explorers[len(s.explorers)-1]
	if traps != nil && isLast && len(s.explorers) < maxExplorers {
		s.explorers = append(s.explorers, newExplorer(s, traps))
	}
	work, s.work = s.work, 0
	return s.paths, work
}
