package explore

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"fizz/server/target/trace"
	"fizz/server/unit/driver"
	"fizz/server/unit/plan"
)

const (
	// A batch is large enough to pay for waking the driver, and small enough to build on news soon.
	batchSize = 64
	// mutationsPerRound are batches. The solver then gets as many runs.
	mutationsPerRound = 4
	// leastRuns are made even when all is covered, since an overflow needs no branch.
	leastRuns = 2000
	// A run counts once more for each stepsPerRun, which take about as long as its start.
	stepsPerRun = 200
	// A search gives up after this part of its budget without a gain, or after the second if only
	// boundaries are left, many of which no input can meet. Guesses.
	patienceShare, boundaryShare = 3, 12
	// Most runs that get long never end. So only one batch in longOdds may take more steps than
	// leastSteps, or twice the longest run that has had a new outcome. Guesses.
	leastSteps, longOdds = 1500, 24
	// libertyCost is what a NULL or the like adds to the cost of a test. It outweighs a few calls.
	libertyCost = 25
	// mostConstants bounds each of the generator's lists.
	mostConstants = 256
)

// Budget ends a search.
type Budget struct {
	Runs int
	// Deadline is none if it is zero.
	Deadline time.Time
}

// entry is a test that has passed.
type entry struct {
	test  *plan.Value
	cost  int
	goals []Goal
}

// progress is what the search knows of one outcome.
type progress struct {
	passed bool
	// closest is the test that came closest to it, while none has it.
	closest  *entry
	distance float64
	// stopped is how the first run with it ended, if that has not passed.
	stopped driver.Ending
}

// Search is that for one function. It is for one goroutine at a time.
type Search struct {
	*Model
	Function *plan.Function
	// Runner may be changed between calls.
	Runner *driver.Runner

	random    *rand.Rand
	generator *plan.Generator
	tracker   *tracker
	budget    Budget
	// spent counts runs as Budget does, and gained is what it was at the last gain.
	spent, gained int
	// longest is the most steps of a run that had a new outcome.
	longest uint64

	// best has the cheapest test of each goal, and found the goals in the order of their finding.
	best  map[Goal]*entry
	found []Goal
	// outcomes has two elements for each site. Open lists those whose opposite has a test.
	outcomes []progress
	open     []Goal
	// endings counts all runs.
	endings map[driver.Ending]int
	tries   map[attempt]int
	// repaired are the tests that get another run, now that their buffers fit.
	repaired []*plan.Value
	// failing are the tests that did not pass, but were the first to have an outcome.
	failing []*plan.Value
	faults  []*fault
	// enlarged has the names of the buffers that the function has written beyond.
	enlarged []string
}

// New returns a search that has not begun.
func New(m *Model, f *plan.Function, runner *driver.Runner, random *rand.Rand) *Search {
	return &Search{
		Model: m, Function: f, Runner: runner, random: random, generator: plan.NewGenerator(f, random), tracker: newTracker(m),
		best: map[Goal]*entry{}, outcomes: make([]progress, 2*len(m.sites)),
		endings: map[driver.Ending]int{}, tries: map[attempt]int{},
	}
}

// Run searches until the function is covered, the search gains no more, or the budget is spent.
func (s *Search) Run(budget Budget) error {
	s.budget = budget
	s.repaired = append(s.repaired, plan.NewGenerator(s.Function, nil).Test())
	for {
		for range mutationsPerRound {
			if err := s.mutate(); err != nil || s.over() {
				return err
			}
		}
		if err := s.solve(mutationsPerRound * batchSize); err != nil {
			return err
		}
		idle, patience := s.spent-s.gained, s.patience()
		if s.over() || idle >= patience && s.spent >= leastRuns {
			return nil
		}
		// The file's own calls have had their chance.
		s.generator.MayFill = s.generator.MayFill || idle > min(patience/2, leastRuns) || s.spent > budget.Runs/2
	}
}

func (s *Search) over() bool {
	return s.spent >= s.budget.Runs || !s.budget.Deadline.IsZero() && time.Now().After(s.budget.Deadline)
}

// patience is how many runs without a gain end the search.
func (s *Search) patience() int {
	var goals []Goal
	for _, g := range s.found {
		if g.kind() == vector && s.ownerOf(g) == s.Function {
			goals = append(goals, g)
		}
	}
	paths, patience := pathsIn(goals), 0
	if len(s.found) == 0 {
		return s.budget.Runs / patienceShare
	}
	for i, each := range s.sites {
		if each.owner != s.Function {
			continue
		}
		number := uint32(i)
		if !each.asserts && (s.isOpen(outcomeGoal(number, false)) || s.isOpen(outcomeGoal(number, true))) {
			return s.budget.Runs / patienceShare
		}
		lacksBoundary := each.orders && (s.best[newGoal(boundary, number, level)] == nil || s.best[newGoal(boundary, number, beside)] == nil)
		lacksPath := each.decision > 0 && len(s.decisions[each.decision-1].witnesses(paths[uint32(each.decision-1)], each.position, true)) == 0
		if lacksBoundary || lacksPath {
			patience = s.budget.Runs / boundaryShare
		}
	}
	if len(s.open) > 0 { // in a callee
		patience = s.budget.Runs / boundaryShare
	}
	return patience
}

// isOpen reports whether an outcome has no test, and is not known to end the program.
func (s *Search) isOpen(g Goal) bool { return !s.at(g).passed && s.at(g).stopped != driver.Ended }

func (s *Search) at(outcome Goal) *progress {
	return &s.outcomes[2*outcome.index()+uint32(outcome.detail())]
}

func (s *Search) mutate() error {
	tests := s.repaired
	s.repaired = nil
	s.open = slices.DeleteFunc(s.open, func(g Goal) bool { return !s.isOpen(g) })
	for len(tests) < min(batchSize, s.budget.Runs-s.spent) {
		const newOdds = 16 // a guess
		if len(s.found)+len(s.failing) == 0 || s.random.IntN(newOdds) == 0 || len(s.found) == 0 && len(tests)%2 == 0 {
			tests = append(tests, s.generator.Test())
		} else {
			tests = append(tests, s.generator.Mutate(s.parent(), s.parent()))
		}
	}
	steps := max(leastSteps, 2*s.longest)
	if len(s.found) == 0 || s.random.IntN(longOdds) == 0 {
		steps = math.MaxUint64
	}
	return s.Runner.RunWithin(steps, tests, func(i int, o *driver.Outcome) bool {
		s.observe(tests[i], o)
		return true
	})
}

// parent picks a test to build on: one near an open outcome, or one that was found late, passing or not.
func (s *Search) parent() *plan.Value {
	const failingOdds = 12 // a guess
	if len(s.failing) > 0 && (len(s.found) == 0 || s.random.IntN(failingOdds) == 0) {
		return s.failing[max(s.random.IntN(len(s.failing)), s.random.IntN(len(s.failing)))]
	}
	if len(s.open) > 0 && s.random.IntN(2) == 0 {
		g := s.open[s.random.IntN(len(s.open))]
		if other := s.open[s.random.IntN(len(s.open))]; s.ownerOf(other) == s.Function {
			g = other
		}
		return s.at(g).closest.test
	}
	g := s.found[max(s.random.IntN(len(s.found)), s.random.IntN(len(s.found)))]
	if other := s.found[s.random.IntN(len(s.found))]; s.ownerOf(other) == s.Function {
		g = other
	}
	return s.best[g].test
}

// observe takes in a run. The test is the search's to keep or change.
func (s *Search) observe(test *plan.Value, o *driver.Outcome) {
	s.spent += 1 + int(o.Result.Steps)/stepsPerRun + driver.DeathCost*int(bit(o.Died))
	s.endings[o.Ending]++
	switch {
	case o.Ending == driver.Passed:
		s.keep(test, o)
	case o.Ending == driver.Faulted && s.repair(test, o):
		s.repaired = append(s.repaired, test)
	default:
		s.noteStop(test, o)
	}
}

func (s *Search) keep(test *plan.Value, o *driver.Outcome) {
	goals := s.tracker.of(o)
	e := &entry{test: test, cost: test.Cost() + int(o.Result.Steps)/stepsPerRun}
	complete := func() {
		if e.goals == nil {
			e.goals = slices.Clone(goals)
			e.cost += libertyCost * len(plan.Liberties(test, plan.NoHarm))
		}
	}
	known := len(s.found)
	for _, g := range goals {
		old := s.best[g]
		if old != nil && old.cost <= e.cost {
			continue
		}
		complete()
		if old == nil {
			s.found = append(s.found, g)
			if g.kind() == outcome {
				s.at(g).passed, s.longest = true, max(s.longest, o.Result.Steps)
			}
			if g.kind() <= outcome || s.ownerOf(g) == s.Function {
				s.gained = s.spent
			}
		}
		if old == nil || e.cost < old.cost {
			s.best[g] = e
		}
	}
	if len(s.found) > known {
		s.learn(o.Result, o.SetUp)
		s.learn(o.Result, o.Records)
	}
	s.approach(e, o.Records)
}

// approach keeps a test for each open outcome that it has come closer to than any before.
func (s *Search) approach(e *entry, records []trace.Record) {
	// Later records are mostly more turns of the same loops.
	const most = 512
	for i := range records[:min(len(records), most)] {
		r := &records[i]
		other := outcomeGoal(r.Site, !r.Direction)
		old, distance := s.at(other), math.Abs(r.F)
		if old.passed || !s.sites[r.Site].leads {
			continue
		}
		if old.closest == nil {
			s.open = append(s.open, other)
		}
		if old.closest == nil || distance < old.distance || distance == old.distance && e.cost < old.closest.cost {
			old.closest, old.distance = e, distance
		}
	}
}

// learn gives the generator the constants that a run has compared with.
func (s *Search) learn(result *trace.Result, records []trace.Record) {
	g := s.generator
	for i := range records {
		r := &records[i]
		facts := &s.program.Sites[r.Site]
		if !s.sites[r.Site].leads || facts.Pointers || !facts.LeftConstant && !facts.RightConstant {
			continue
		}
		constant := r.Right
		if facts.LeftConstant {
			constant = r.Left
		}
		switch r.Operands {
		case trace.Signed, trace.Unsigned:
			g.Numbers = addConstant(g.Numbers, constant)
		case trace.Single:
			g.Reals = addConstant(g.Reals, float64(math.Float32frombits(uint32(constant))))
		case trace.Double:
			g.Reals = addConstant(g.Reals, math.Float64frombits(constant))
		case trace.Buffers:
			left, word := result.Wide(r)
			if facts.LeftConstant {
				word = left
			}
			if facts.Strings {
				word, _, _ = bytes.Cut(word, []byte{0})
			}
			if !slices.ContainsFunc(g.Words, func(known []byte) bool { return bytes.Equal(known, word) }) {
				g.Words = append(g.Words, slices.Clone(word))
			}
		}
	}
}

func addConstant[T comparable](list []T, constant T) []T {
	if len(list) == mostConstants || slices.Contains(list, constant) {
		return list
	}
	return append(list, constant)
}
