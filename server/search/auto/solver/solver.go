// Package solver finds an input that gives one condition a wanted outcome. It knows the program only
// by the operands that its runs report. docs/solver.md describes the techniques.
package solver

import (
	"math/rand/v2"

	"fizz/server/target/trace"
)

// The names of the techniques, as Options.Without and Batch.Analysis spell them.
const (
	nameStrings       = "strings"
	nameSubstitution  = "substitution"
	nameDependencies  = "dependencies"
	nameLinear        = "linear"
	nameBisection     = "bisection"
	nameBits          = "bits"
	nameDescent       = "descent"
	nameSpaces        = "spaces"
	nameRepair        = "repair"
	nameChain         = "chain"
	nameExtrapolation = "extrapolation"
	nameFlips         = "flips"
	nameRestart       = "restart"
	nameLength        = "length"
)

// Techniques lists the names that Options.Without accepts.
var Techniques = []string{
	nameStrings, nameSubstitution, nameDependencies, nameLinear, nameBisection, nameBits, nameDescent,
	nameSpaces, nameRepair, nameChain, nameExtrapolation, nameFlips, nameRestart, nameLength,
}

// Goal is one outcome of one condition.
type Goal struct {
	// Input reaches the site, and is the closest so far. The solver does not change it.
	Input     []byte
	Site      uint32
	Direction bool
	// Context says which calling contexts count; nil means any.
	Context func(ctx uint32) bool
	// Last says that the site's evaluations count only from the last one in Input's run on. That suits
	// an assumption in a loop: earlier iterations have passed it, and the goal is to pass it once more.
	Last bool
}

func (g *Goal) covers(id trace.ID) bool {
	return id.Site == g.Site && (g.Context == nil || g.Context(id.Context))
}

// Budget is the counted cost that one call of Solve may spend.
type Budget struct {
	Executions int
	Steps      uint64 // 0 means no limit
}

// Options configure a Solver.
type Options struct {
	// Limits bound every run. The solver lowers Records and Steps where less will do.
	Limits trace.Limits
	// Untyped says that the program gets its input whole, and so sees its length.
	Untyped bool
	// MaxMemory bounds the solver's copies of inputs, in bytes; 0 means no bound. It holds for goals
	// of up to LongestInput.
	MaxMemory int
	// Without holds the techniques that are turned off.
	Without map[string]bool
	// OnWork, unless nil, hears of the work that the solver does between runs, which the runner cannot
	// see. One of its steps takes about as long as a traced step. Budgets are charged for it.
	OnWork func(steps uint64)
}

// Solver solves goals of one program, one at a time.
type Solver struct {
	runner  trace.Runner
	rng     *rand.Rand
	options Options

	// searches has one search for each depth of nesting, so that buffers outlive a call.
	searches [maxDepth + 1]search
	chain    chain
}

// New returns a solver that runs inputs on runner and draws all its random choices from rng.
func New(runner trace.Runner, rng *rand.Rand, o Options) *Solver {
	return &Solver{runner: runner, rng: rng, options: o}
}

// Solve returns an input that meets the goal, or nil when it finds none within the budget.
// The error is the runner's.
func (s *Solver) Solve(g Goal, budget Budget) ([]byte, error) {
	a := newAttempt(s, g, budget)
	top := a.search(0)
	a.counting = g.Last
	reached := top.anchor(g.Input)
	a.counting = false
	if reached {
		top.solveGoal()
	}
	s.releaseBuffers()
	return a.solution, a.err
}

// Reset forgets what the solver has learned, after a call of Solve that did not come to its end.
func (s *Solver) Reset() {
	*s = Solver{runner: s.runner, rng: s.rng, options: s.options}
}
