package paper

import (
	"math"
	"math/rand/v2"

	"fizz/server/search/paper/selection"
	"fizz/server/search/paper/tree"
	"fizz/server/target/trace"
)

// runOverhead is what starting a run costs, in steps. It is an estimate, and only weighs the sources
// of nodes against each other.
const runOverhead = 50

// prober runs inputs for the analyses. Every result passes through add, and so into the tree.
type prober struct {
	runner   trace.Runner
	random   *rand.Rand
	tree     *tree.Tree
	selector *selection.Selector
	batch    trace.Batch

	subject tree.Ref // of the analysis at hand
	reached bool     // whether the last run passed the subject
	cost    uint64   // of the analysis so far

	visit    trace.Visit // of the batch at hand, or nil
	f        []float64
	inverted int

	// Bound once, because a method value allocates.
	addFunc, noteFunc trace.Visit
}

func (p *prober) bind() { p.addFunc, p.noteFunc = p.add, p.note }

func (p *prober) begin(analysis string, subject tree.Ref) {
	p.batch.Analysis, p.subject, p.cost = analysis, subject, 0
}

// probe is an analysis.Probe. Its visit may be nil.
func (p *prober) probe(inputs [][]byte, visit trace.Visit) error {
	p.batch.Inputs, p.batch.Seed = inputs, p.random.Uint64()
	p.visit, p.reached = visit, false
	return p.runner.Run(&p.batch, p.addFunc)
}

func (p *prober) add(i int, r *trace.Result) bool {
	p.cost += runOverhead + r.Steps
	p.reached = p.tree.Add(r, p.subject)
	p.selector.Added()
	if p.tree.Full() {
		p.selector.Forget(p.subject)
	}
	return p.visit == nil || p.visit(i, r)
}

// measure is an analysis.Measure for the subject.
func (p *prober) measure(inputs [][]byte, f []float64) (inverted int, err error) {
	for i := range f {
		f[i] = math.Inf(1)
	}
	p.f, p.inverted = f, -1
	err = p.probe(inputs, p.noteFunc)
	return p.inverted, err
}

func (p *prober) note(i int, r *trace.Result) bool {
	if !p.reached {
		return true
	}
	n := p.tree.Node(p.subject)
	p.f[i] = r.Records[n.Depth].F
	if !n.Unexplored() {
		p.inverted = i
	}
	return p.inverted < 0
}
