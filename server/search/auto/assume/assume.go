// Package assume finds an input that passes all of a program's assumptions. Lenient runs go on past
// those that fail, so each shows them all. From such runs it learns a model, which a SAT solver then
// solves. docs/solver.md describes it.
package assume

import (
	"math/rand/v2"
	"slices"

	"fizz/server/search/auto/solver/model"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// A program with fewer assumptions is left to the solver, and one with more values takes too long.
	leastChecks = 8
	maxValues   = 1024
	// Random runs come in rounds of roundRuns, until quietRounds in a row teach nothing or maxRounds are done.
	roundRuns   = 64
	quietRounds = 3
	maxRounds   = 512
	// The first collectedRuns are learned from all at once. Two Boolean values agree in all of them
	// once in four billion times.
	collectedRuns = 32
	// A constraint with maxCases combinations of numbers is too large for a table, and is left out.
	maxCases = maxRange*maxRange + 1
	// The model is given up after this many solutions that the program rejects.
	maxRejections = 256
	// maxModelSize bounds what the model learns, in its own units of at most numberBytes.
	maxModelSize = 32 << 20
	numberBytes  = 8
	// One step of the model's work takes about as long as modelStepCost steps of a run.
	modelStepCost = 4
)

// Options configure a Problem.
type Options struct {
	Runner trace.Runner
	Random *rand.Rand
	// Assumptions are the program's.
	Assumptions map[uint32]bool
	// Batch gives each run its limits and its name.
	Batch trace.Batch
	// MaxMemory bounds the model, in bytes.
	MaxMemory int
}

// Problem is the search for one list of values that passes all assumptions.
type Problem struct {
	Options
	// input and values are those of the run that posed the problem.
	input  []byte
	values []trace.Value
	ranges []model.Range

	model       *model.Model
	constraints map[check]*model.Constraint
	// order holds the constraints as runs first met them.
	order   []*model.Constraint
	formula *model.Formula

	// next is the work of the next turn, or nil when the problem is solved or given up.
	next func() error
	// lastLesson is the last of the rounds that taught the model something.
	taughtRuns, rounds, lastLesson, rejections int
	solution                                   []byte
	work                                       uint64

	counts  map[trace.ID]int
	segment []model.Comparison
}

// check is one evaluation of an assumption, after nth others in the same calling context.
type check struct {
	trace.ID
	nth int
}

// Shape tells problems apart. Runs of one shape most likely pose the same.
type Shape struct{ values, checks int }

// ShapeOf returns the shape of the problem that a lenient, traced run poses, if it poses one.
func ShapeOf(r *trace.Result, assumptions map[uint32]bool) (shape Shape, poses bool) {
	shape.values = len(r.Values)
	for i := range r.Records {
		passing, isCheck := assumptions[r.Records[i].Site]
		if isCheck {
			shape.checks++
			poses = poses || r.Records[i].Direction != passing
		}
	}
	fits := shape.checks >= leastChecks && shape.values > 1 && shape.values <= maxValues
	return shape, poses && fits && r.Ending != trace.Violation
}

// New returns the problem that a run poses.
func New(r *trace.Result, o Options) *Problem {
	p := &Problem{
		Options: o, input: slices.Clone(r.Input), values: slices.Clone(r.Values),
		constraints: map[check]*model.Constraint{}, counts: map[trace.ID]int{},
	}
	p.next = p.begin
	return p
}

// Done reports whether the problem is solved or given up.
func (p *Problem) Done() bool { return p.next == nil }

// Turn does a few milliseconds of work. It returns an input that passed all assumptions, or nil, and
// the cost in steps of the work between runs.
func (p *Problem) Turn() (solution []byte, work uint64, err error) {
	p.work = 0
	err = p.next()
	if p.model != nil {
		p.work += modelStepCost * uint64(p.model.TakeSteps())
		if p.isOutgrown() {
			p.next = nil
		}
	}
	return p.solution, p.work, err
}

func (p *Problem) isOutgrown() bool {
	return p.model.Size() > min(maxModelSize, p.MaxMemory/numberBytes)
}

func (p *Problem) begin() (err error) {
	p.next = nil
	p.ranges, err = p.findRanges()
	if p.ranges != nil {
		p.model, p.next = model.New(p.ranges, p.Random), p.sample
	}
	return err
}

// sample shows the model a round of random runs.
func (p *Problem) sample() error {
	assignments := make([][]int64, roundRuns)
	for i := range assignments {
		for _, r := range p.ranges {
			assignments[i] = append(assignments[i], r.Min+p.Random.Int64N(r.Max-r.Min+1))
		}
	}
	learned, err := p.teach(assignments)
	p.rounds++
	if learned {
		p.lastLesson = p.rounds
	}
	if p.solution != nil {
		p.next = nil
	} else if p.rounds >= p.lastLesson+quietRounds || p.rounds >= maxRounds {
		p.formula, p.next = nil, p.solve
	}
	return err
}

// solve works on the model's formula. A solution that the program rejects corrects the model.
func (p *Problem) solve() error {
	if p.formula == nil {
		p.formula = p.model.NewFormula(slices.DeleteFunc(slices.Clone(p.order), isTooLarge), p.MaxMemory)
	}
	numbers, possible := p.formula.Solve()
	if !possible {
		p.next = nil
	}
	if numbers == nil {
		return nil
	}
	learned, err := p.teach([][]int64{numbers})
	p.rejections++
	p.next = p.sample
	if p.solution != nil || !learned || p.rejections > maxRejections {
		p.next = nil
	}
	return err
}

// teach runs the assignments, and reports whether the model learned anything from them.
func (p *Problem) teach(assignments [][]int64) (learned bool, err error) {
	err = p.run(assignments, func(i int, r *trace.Result) {
		passesAll := r.Ending != trace.Violation
		p.eachCheck(r, func(c check, passed bool, comparisons []model.Comparison) {
			learned = !p.isOutgrown() && p.teachCheck(c, assignments[i], comparisons) || learned
			passesAll = passesAll && passed
		})
		p.taughtRuns++
		if passesAll {
			p.solution = slices.Clone(r.Input)
		}
	})
	return learned, err
}

func (p *Problem) teachCheck(c check, numbers []int64, comparisons []model.Comparison) (learned bool) {
	constraint := p.constraints[c]
	if constraint == nil {
		constraint = p.model.NewConstraint(p.Assumptions[c.Site])
		p.constraints[c], p.order = constraint, append(p.order, constraint)
	}
	if p.taughtRuns < collectedRuns {
		constraint.Collect(numbers, comparisons)
		return true
	}
	return !isTooLarge(constraint) && constraint.Observe(numbers, comparisons)
}

func isTooLarge(c *model.Constraint) bool { return c.Cases(maxCases) == maxCases }

// run runs assignments leniently, and visits the runs that read the problem's values.
func (p *Problem) run(assignments [][]int64, visit func(i int, r *trace.Result)) error {
	b := p.Batch
	b.Inputs = nil
	for _, numbers := range assignments {
		input := slices.Clone(p.input)
		for i, v := range p.values {
			if isNumber(v.Type) {
				v.Store(input, uint64(numbers[i]))
			}
		}
		b.Inputs = append(b.Inputs, input)
	}
	return p.Runner.Run(&b, func(i int, r *trace.Result) bool {
		if slices.Equal(r.Values, p.values) {
			visit(i, r)
		}
		return true
	})
}

// eachCheck visits a run's assumptions, each with the comparisons that it may be computed from.
func (p *Problem) eachCheck(r *trace.Result, visit func(c check, passed bool, comparisons []model.Comparison)) {
	// The look-ups of a check take about this many steps.
	const checkCost = 40
	clear(p.counts)
	for i := range r.Records {
		record := &r.Records[i]
		passing, isCheck := p.Assumptions[record.Site]
		if !isCheck {
			continue
		}
		p.work += checkCost
		c := check{record.ID, p.counts[record.ID]}
		p.counts[record.ID]++
		p.segment = model.AppendSegment(p.segment[:0], r.Records[:i+1])
		visit(c, record.Direction == passing, p.segment)
	}
}
