// Package paper is the fuzzing loop of "Gray-Box Fuzzing via Gradient Descent and Boolean
// Expression Coverage" by Jonáš, Strejček, Trtík and Urban: it selects a node of the execution
// tree, runs an analysis on it, and maps every trace onto the tree.
package paper

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"fizz/server/search/paper/analysis"
	"fizz/server/search/paper/selection"
	"fizz/server/search/paper/tree"
	"fizz/server/target/trace"
)

// DefaultLimits are those of the report's implementation. It has no bound on steps, so that one is a
// guess: 200 steps for each record.
var DefaultLimits = trace.Limits{
	Records: 10_000,
	Bytes:   1800,
	Depth:   25,
	Steps:   2_000_000,
	Time:    250 * time.Millisecond,
	Memory:  1 << 30,
}

const (
	// defaultMemory is for callers that set no bound.
	defaultMemory = 1 << 30
	// importBatch is as large as the batches of the analyses.
	importBatch = 256
	// The analyses may take one part in scratchShare of the tree's memory, on top of it. A guess.
	scratchShare = 2
	// leastScratch is small beside fizz's own code, and so large that inputs of the usual lengths never
	// meet a bound.
	leastScratch = 2 << 20
	// After maxDrops panics the tree itself may be damaged, and is replaced. A guess.
	maxDrops = 8
	// maxSeeds bounds the fresh starts, so that the search of a small program ends even if its traces
	// diverge. A guess.
	maxSeeds = 32
	// shortestSeed is the first length of an untyped input. The others double it. A guess.
	shortestSeed = 8
)

// Options configure a search.
type Options struct {
	// Limits bound each run; the zero value means DefaultLimits.
	Limits  trace.Limits
	Padding trace.Padding
	Seed    uint64
	// MaxMemory bounds the tree and its inputs, in bytes; 0 means 1 GiB. The analyses work in
	// half as much again.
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
	memory  int64

	// job is the analysis that has not come to its end, if any, and input is its subject's.
	job   *selection.Job
	input []byte
	// drops counts the calls of Drop on this tree.
	drops int
	// divergences counts the traces that disagreed with the trees before this one.
	divergences uint64

	scratch analysis.Scratch
	samples analysis.Samples
	values  []trace.Value
	records []trace.Record
	path    []tree.Ref
}

// New returns a search that runs its inputs on runner.
func New(runner trace.Runner, o Options) *Search {
	s := &Search{
		imports: o.Imports, padding: o.Padding, untyped: o.Untyped, memory: cmp.Or(o.MaxMemory, defaultMemory),
		samples: analysis.Samples{},
	}
	s.prober = prober{
		runner: runner, random: rand.New(rand.NewPCG(o.Seed, 0)),
		batch: trace.Batch{Limits: cmp.Or(o.Limits, DefaultLimits), Padding: o.Padding},
	}
	s.bind()
	s.newTree()
	s.resetScratch()
	return s
}

func (s *Search) newTree() {
	s.tree = tree.New(s.memory)
	s.selector = selection.New(s.tree, s.random)
}

func (s *Search) resetScratch() {
	s.scratch = analysis.Scratch{MaxMemory: int(max(s.memory/scratchShare, leastScratch))}
}

// Subject returns the input of the node that is being analysed, if any.
func (s *Search) Subject() []byte { return s.input }

// Drop gives up the node whose analysis a panic has cut short. After a panic anywhere else, or after
// several, the search starts again on a new tree.
func (s *Search) Drop() {
	job := s.job
	s.job, s.input, s.batch.Padding = nil, nil, s.padding
	s.resetScratch()
	s.drops++
	if job == nil || s.drops > maxDrops {
		s.divergences += s.tree.Divergences()
		s.drops, s.seeds = 0, 0
		s.newTree()
		return
	}
	s.tree.Abandon(job.Subject)
	s.tree.Abandon(job.Node)
	s.selector.Done(*job, s.cost)
}

// Divergences counts the traces that disagreed with the tree.
func (s *Search) Divergences() uint64 { return s.divergences + s.tree.Divergences() }

// Run searches until the strategy is depleted, and then returns nil, or until the runner fails,
// and then returns its error. It may be called again, and goes on where it stopped.
func (s *Search) Run() error {
	s.job, s.input = nil, nil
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
			more, err := s.seed()
			if !more || err != nil {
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
	var inputs [][]byte
	longest := min(s.batch.Limits.Bytes, s.scratch.BatchBytes())
	for size := shortestSeed; size < 2*longest || inputs == nil; size *= 2 {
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
	for chunk := range trace.Chunks(s.imports(), s.scratch.BatchBytes()) {
		for inputs := range slices.Chunk(chunk, importBatch) {
			if err := s.probe(inputs, nil); err != nil {
				return err
			}
		}
	}
	return nil
}
