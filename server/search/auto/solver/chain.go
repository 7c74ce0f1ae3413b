package solver

import (
	"slices"

	"fizz/server/search/auto/solver/model"
	"fizz/server/target/trace"
)

const (
	// maxVariables and maxDomain bound what counts as a chain over small domains.
	maxVariables = 512
	maxDomain    = 256
	// maxSegment bounds the comparisons that are taken to feed one assumption.
	maxSegment = 64
	// maxLearned bounds the model's memory, in numbers held. A model that outgrows it starts again.
	maxLearned = 4 << 20
	// leastEffort is the steps that one search of the model gets at first.
	leastEffort = 50_000
	// maxIdle is how many runs in a row may teach the model nothing, besides three for each constraint.
	maxIdle = 64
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
	// doubts and stirs count the constraints and the variables that have been put to the test.
	doubts, stirs int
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
	for idle := 0; idle < maxIdle+3*len(w.order) && !s.done(); idle++ {
		if w.target == nil || c.model.Size() > maxLearned {
			c.model = nil
			break
		}
		if w.try(w.propose()); w.learned {
			idle, w.refuted = 0, false
		}
	}
	// Running out of budget says nothing against the model.
	c.proven = s.solution != nil || c.proven && s.over()
	if s.solution != nil {
		c.doubts, c.effort = 0, max(c.effort/2, leastEffort)
	}
}

// prepareChain fits the model to the base's values, and reports whether most have small ranges.
func (s *search) prepareChain() bool {
	if s.base.values.Len() < 2 || s.base.values.Len() > maxVariables {
		return false
	}
	c, values := &s.chain, slices.Collect(s.base.values.All())
	if c.ranges == nil || len(c.ranges) > 16*maxVariables {
		c.ranges, c.exits = map[trace.Value]model.Range{}, map[uint32]bool{}
	}
	bounds := make([]model.Range, len(values))
	wide := 0
	for i, v := range values {
		r, known := c.ranges[v]
		if !known {
			if r = s.findRange(fieldOf(v)); s.done() {
				return false
			}
			c.ranges[v] = r
		}
		if n := fieldOf(v).integer(s.base.input); n < r.Min || n > r.Max {
			r = model.Range{Min: n, Max: n}
			if wide++; wide > len(values)/4 {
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
	// refuted says that the model, as it stands, has no solution; tests counts the runs made instead.
	refuted bool
	tests   int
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
		if b := w.chain.bounds[i]; b.Min < b.Max {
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
	if n := min(len(r.Values), len(c.values)); !slices.Equal(r.Values[:n], c.values[:n]) {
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
			if k := w.teach(condition{rec.ID, nth, onward}, records[:i+1]); !w.active[k] {
				w.active[k], w.order, w.learned = true, append(w.order, k), true
			}
		}
	}
	return true
}

// noteExit takes the last record of a run that ended by itself for a failed assumption.
func (c *chain) noteExit(r *trace.Result) {
	if n := len(r.Records); n > 0 && r.Ending <= trace.Asserted {
		c.exits[r.Records[n-1].Site] = !r.Records[n-1].Direction
	}
}

// teach shows a constraint the last record. A flat one comes with the comparisons since the site's
// evaluation before, from which the Boolean was presumably computed.
func (w *chainWalk) teach(cond condition, records []trace.Record) *model.Constraint {
	last := len(records) - 1
	first := last
	if flat(&records[last]) {
		for first > 0 && last-first < maxSegment && records[first-1].Site != records[last].Site {
			first--
		}
		if first > 0 && records[first-1].Site != records[last].Site {
			first = last
		}
	}
	w.segment = w.segment[:0]
	for _, rec := range records[first:] {
		comparison := model.Comparison{
			Left: int64(rec.Left), Right: int64(rec.Right), Outcome: rec.Direction, Relation: rec.Predicate.Relation(true),
		}
		// The model compares as int64. Of any other comparison it can still tabulate the outcome.
		if rec.Operands > trace.Unsigned || !rec.Predicate.Relation(rec.Direction).Holds(comparison.Left, comparison.Right) {
			comparison.Left, comparison.Right, comparison.Relation = int64(outcomeBit(rec.Direction)), 1, trace.Above
		}
		w.segment = append(w.segment, comparison)
	}
	k := w.chain.constraints[cond]
	if k == nil {
		k = w.chain.model.NewConstraint(cond.want)
		w.chain.constraints[cond] = k
	}
	w.learned = k.Observe(w.tried, w.segment) || w.learned
	return k
}
