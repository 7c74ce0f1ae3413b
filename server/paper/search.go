// Package paper is the fuzzing loop of "Gray-Box Fuzzing via Gradient Descent and Boolean
// Expression Coverage" by Jonáš, Strejček, Trtík and Urban: it selects a node of the execution
// tree, runs an analysis on it, and maps every trace onto the tree.
package paper

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"fizz/server/analysis"
	"fizz/server/selection"
	"fizz/server/trace"
	"fizz/server/tree"
)

// DefaultLimits are those of the report's implementation, with a bound on steps besides.
var DefaultLimits = trace.Limits{
	Records: 10_000,
	Bytes:   1800,
	Depth:   25,
	Steps:   2_000_000,
	Time:    250 * time.Millisecond,
	Memory:  1 << 30,
}

const (
	defaultMemory = 1 << 30
	importBatch   = 256
	// maxSeeds lets the search of a small program end even though its traces diverge.
	maxSeeds = 32
)

// Options configure a search.
type Options struct {
	// Limits bound each run; the zero value means DefaultLimits.
	Limits  trace.Limits
	Padding trace.Padding
	Seed    uint64
	// MaxMemory bounds the tree and its inputs, in bytes; 0 means 1 GiB.
	MaxMemory int64
	// Imports, if set, is polled between analyses for inputs to add to the tree.
	Imports func() [][]byte
	// Untyped says that the program gets its input whole, and never reads padding.
	Untyped bool
}

// Search is the state of one search. It is for one goroutine.
type Search struct {
	prober
	imports func() [][]byte
	padding trace.Padding
	untyped bool
	seeds   int

	scratch analysis.Scratch
	samples analysis.Samples
	values  []trace.Value
	records []trace.Record
	path    []tree.Ref
}

// New returns a search that runs its inputs on runner.
func New(runner trace.Runner, o Options) *Search {
	s := &Search{imports: o.Imports, padding: o.Padding, untyped: o.Untyped, samples: analysis.Samples{}}
	random := rand.New(rand.NewPCG(o.Seed, 0))
	t := tree.New(cmp.Or(o.MaxMemory, defaultMemory))
	s.prober = prober{
		runner: runner, random: random, tree: t, selector: selection.New(t, random),
		batch: trace.Batch{Limits: cmp.Or(o.Limits, DefaultLimits), Padding: o.Padding},
	}
	s.bind()
	return s
}

// Divergences counts the traces that disagreed with the tree.
func (s *Search) Divergences() uint64 { return s.tree.Divergences() }

// Run searches until the strategy is depleted, and then returns nil, or until the runner fails,
// and then returns its error. It may be called again, and goes on where it stopped.
func (s *Search) Run() error {
	if s.seeds == 0 {
		if _, err := s.seed(); err != nil {
			return err
		}
	}
	for {
		if err := s.runImports(); err != nil {
			return err
		}
		job, found := s.selector.Next()
		if !found {
			if more, err := s.seed(); !more || err != nil {
				return err
			}
			continue
		}
		if err := s.analyse(job); err != nil {
			return err
		}
	}
}

// seed runs the empty input: at first with the chosen padding, and whenever work runs out with
// another, since zeros may well crash a program before its first comparison.
func (s *Search) seed() (more bool, err error) {
	if s.untyped {
		return true, s.seedBytes()
	}
	paddings := [...]trace.Padding{s.padding, trace.Pad85, trace.PadZero, trace.PadSmall, trace.PadRandom}
	if s.seeds >= len(paddings) {
		diverged := s.tree.Divergences() > 0 && s.seeds < maxSeeds
		if !diverged && !s.tree.Lossy() || s.tree.Root() == tree.None {
			return false, nil
		}
		// Paths that were forgotten, or that disagree with this tree, need a fresh one.
		s.selector.Clear()
	}
	s.begin("seed", tree.None)
	s.batch.Padding = paddings[s.seeds%len(paddings)]
	err = s.probe([][]byte{{}}, nil)
	s.batch.Padding = s.padding
	s.seeds++
	return true, err
}

// seedBytes starts a new tree from inputs of many lengths, since no analysis changes a length.
func (s *Search) seedBytes() error {
	const shortest = 8
	var inputs [][]byte
	for size, longest := shortest, s.batch.Limits.Bytes; size < 2*longest || inputs == nil; size *= 2 {
		input := make([]byte, min(size, longest))
		for i := range input {
			if s.seeds > 0 {
				input[i] = byte(s.random.Uint64())
			} else if s.padding == trace.Pad85 {
				input[i] = 85
			}
		}
		inputs = append(inputs, input)
	}
	s.seeds++
	s.selector.Clear()
	s.begin("seed", tree.None)
	return s.probe(inputs, nil)
}

func (s *Search) runImports() error {
	if s.imports == nil {
		return nil
	}
	s.begin("import", tree.None)
	for inputs := range slices.Chunk(s.imports(), importBatch) {
		if err := s.probe(inputs, nil); err != nil {
			return err
		}
	}
	return nil
}
