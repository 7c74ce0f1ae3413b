package solver

import (
	"slices"

	"fizz/server/search/auto/solver/model"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// A chain has at most maxVariables values. Each has a range of at most maxDomain numbers, except for
	// one value in wideShare, which then stays as it is.
	maxVariables = 512
	maxDomain    = 256
	wideShare    = 4
	// maxRanges bounds the ranges that are remembered from one goal to the next.
	maxRanges = 16 * maxVariables
	// maxLearned bounds the numbers that the model holds, to 32 MiB. A model that outgrows it starts again.
	maxLearned = 4 << 20
	// leastEffort is how many steps one search of the model gets at first.
	leastEffort = 50_000
	// The model is given up after maxIdle runs in a row that teach it nothing, and idlePerConstraint
	// more for each of its constraints.
	maxIdle           = 64
	idlePerConstraint = 3
)

// chain is what the solver has learned of a program that reads values from small ranges and then
// passes them through a series of assumptions. It lasts from one goal to the next.
type chain struct {
	// ranges holds the bounds that the program puts on each value.
	ranges map[trace.Value]model.Range
	// exits holds the sites at which runs have ended, with the outcome that lets a run go on.
	exits map[uint32]bool

	model *model.Model
	// values are the model's variables, and bounds their ranges.
	values      []trace.Value
	bounds      []model.Range
	constraints map[condition]*model.Constraint
	effort      int
	// relaxations counts the calls of relaxConstraint, and perturbations the variables that
	// perturbVariable has looked at. So each call goes on where the last one stopped.
	relaxations, perturbations int
	// proven says that the model solved the last goal that it was given.
	proven bool
}

// followChain solves a condition behind many coupled assumptions, where a run shows only the first
// that fails. It learns a model of them from its runs, and runs the inputs that satisfy the model.
func (s *search) followChain() {
	c := &s.chain
	if s.focus || !s.prepareChain() {
		c.proven = false
		return
	}
	w := &chainWalk{search: s, counts: map[trace.ID]int{}, active: map[*model.Constraint]bool{}}
	w.hint = w.assignment(s.base.input)
	w.try(w.hint)
	for idle := 0; idle < maxIdle+idlePerConstraint*len(w.order) && !s.done(); idle++ {
		if w.target == nil || c.model.Size() > maxLearned {
			c.model = nil
			break
		}
		w.try(w.propose())
		if w.learned {
			idle, w.unsatisfiable = 0, false
		}
	}
	// Running out of budget says nothing against the model.
	c.proven = s.solution != nil || c.proven && s.over()
	if s.solution != nil {
		c.relaxations, c.effort = 0, max(c.effort/2, leastEffort)
	}
}

// prepareChain fits the model to the base's values, and reports whether most have small ranges.
func (s *search) prepareChain() bool {
	if s.base.values.Len() < 2 || s.base.values.Len() > maxVariables {
		return false
	}
	c, values := &s.chain, slices.Collect(s.base.values.All())
	if c.ranges == nil || len(c.ranges) > maxRanges {
		c.ranges, c.exits = map[trace.Value]model.Range{}, map[uint32]bool{}
	}
	bounds := make([]model.Range, len(values))
	wide := 0
	for i, v := range values {
		r, known := c.ranges[v]
		if !known {
			r = s.findRange(fieldOf(v))
			if s.done() {
				return false
			}
			c.ranges[v] = r
		}
		n := fieldOf(v).integer(s.base.input)
		if n < r.Min || n > r.Max {
			r = model.Range{Min: n, Max: n}
			wide++
			if wide > len(values)/wideShare {
				return false
			}
		}
		bounds[i] = r
	}
	if c.model == nil || !slices.Equal(c.values, values) || !slices.Equal(c.bounds, bounds) {
		c.model, c.values, c.bounds = model.New(bounds, s.rng), values, bounds
		c.constraints, c.effort = map[condition]*model.Constraint{}, leastEffort
	}
	return true
}

// chainWalk is one use of the model.
type chainWalk struct {
	*search
	// order holds the constraints before the target, in the order in which runs meet them.
	order  []*model.Constraint
	active map[*model.Constraint]bool
	target *model.Constraint
	// hint is the last assignment that reached the target.
	hint []int64
	// unsatisfiable says that the model, as it stands, has no solution.
	unsatisfiable bool
	// tests counts the runs that tested the model, for want of a solution to run.
	tests int
	// pause counts down the tests before the whole model is searched again.
	pause int

	inputs  [1][]byte
	tried   []int64
	learned bool
	counts  map[trace.ID]int
	segment []model.Comparison
}

func (w *chainWalk) assignment(input []byte) []int64 {
	numbers := make([]int64, len(w.chain.values))
	for i, v := range w.chain.values {
		numbers[i] = fieldOf(v).integer(input)
	}
	return numbers
}

func (w *chainWalk) try(numbers []int64) {
	w.inputs[0] = append(w.inputs[0][:0], w.base.input...)
	for i, v := range w.chain.values {
		b := w.chain.bounds[i]
		if b.Min < b.Max {
			fieldOf(v).store(w.inputs[0], signExtend(numbers[i]))
		}
	}
	w.tried, w.learned = numbers, false
	w.run(w.inputs[:], w.view(), w)
	w.charge(w.chain.model.TakeSteps())
}

// observe shows the model each assumption that the run passed or failed.
func (w *chainWalk) observe(_ int, r *trace.Result) bool {
	c, records := &w.chain, r.Records
	n := min(len(r.Values), len(c.values))
	if !slices.Equal(r.Values[:n], c.values[:n]) {
		return true
	}
	at := w.cond.find(records)
	if at >= 0 {
		records, w.hint = records[:at+1], w.tried
	} else {
		c.noteExit(r)
	}
	clear(w.counts)
	for i := range records {
		rec := &records[i]
		onward, exit := c.exits[rec.Site]
		if i == at {
			w.target = w.teach(w.cond, records)
		} else if exit {
			nth := w.counts[rec.ID]
			w.counts[rec.ID]++
			// A site can end runs in one context and be harmless in another.
			if rec.Direction != onward && i < len(records)-1 {
				continue
			}
			k := w.teach(condition{rec.ID, nth, onward}, records[:i+1])
			if !w.active[k] {
				w.active[k], w.order, w.learned = true, append(w.order, k), true
			}
		}
	}
	return true
}

// noteExit notes the last record of a run as a failed assumption, unless the run crashed or was stopped.
func (c *chain) noteExit(r *trace.Result) {
	n := len(r.Records)
	if n > 0 && r.Ending <= trace.Asserted {
		c.exits[r.Records[n-1].Site] = !r.Records[n-1].Direction
	}
}

// teach shows the last record to the constraint of cond.
func (w *chainWalk) teach(cond condition, records []trace.Record) *model.Constraint {
	w.segment = model.AppendSegment(w.segment[:0], records)
	k := w.chain.constraints[cond]
	if k == nil {
		k = w.chain.model.NewConstraint(cond.want)
		w.chain.constraints[cond] = k
	}
	w.learned = k.Observe(w.tried, w.segment) || w.learned
	return k
}
