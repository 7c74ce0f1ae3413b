package auto

import (
	"math/rand/v2"

	"fizz/server/search/auto/assume"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// A lenient run may take lenientSteps, and read lenientPadding bytes that its input lacks.
	lenientSteps   = 200_000
	lenientPadding = 8192
	// The stage's share has halved once its problems have taken problemPatience, about two seconds.
	problemPatience = 1_000_000_000
	// After maxProblems the program is taken to pose a new one in every run.
	maxProblems = 16
	// While the stage only looks for a problem, its share is divided by idleBackoff.
	idleBackoff = 256
)

// assumptionsStage looks for inputs that pass all the assumptions on their way.
type assumptionsStage struct {
	*shared
	noHooks
	// next is the index in the corpus of the next input that may pose a problem.
	next   int
	shapes map[assume.Shape]bool
	// problem is the one at hand, or nil.
	problem *assume.Problem
	// spent is the cost of all problems so far.
	spent uint64
}

func (s *shared) hasAssumptions() bool { return len(s.program.Assumptions) > 0 && !s.untyped() }

func newAssumptionsStage(s *shared) stage {
	return &assumptionsStage{shared: s, shapes: map[assume.Shape]bool{}}
}

func (s *assumptionsStage) abandon() { s.problem = nil }

func (s *assumptionsStage) backoff() float64 {
	if s.problem == nil {
		return idleBackoff
	}
	return 1 + float64(s.spent)/problemPatience
}

func (s *assumptionsStage) turn() (bool, error) {
	if s.problem == nil {
		return s.findProblem()
	}
	before := s.cost()
	solution, work, err := s.problem.Turn()
	s.ownCost += work
	s.spent += s.cost() - before
	if s.problem.Done() {
		s.problem = nil
	}
	if err != nil || solution == nil {
		return true, err
	}
	s.mutants.reset()
	s.mutants.expect(lenientSteps, lenientSteps)
	s.mutants.add(solution)
	return true, s.screen(trace.Batch{Analysis: nameAssumptions, MaxPadding: firstPadding})
}

// findProblem runs the next kept input leniently.
func (s *assumptionsStage) findProblem() (bool, error) {
	if s.next >= len(s.corpus.kept) || len(s.shapes) == maxProblems {
		return false, nil
	}
	s.subject = s.corpus.kept[s.next].Input
	s.next++
	b := trace.Batch{
		Inputs: [][]byte{s.subject}, Limits: s.limits(lenientSteps), Mode: trace.Trace, MaxPadding: lenientPadding,
		Rehearsal: trace.Rehearsal{Lenient: true}, Analysis: nameAssumptions,
	}
	return true, s.engine.Run(&b, func(_ int, r *trace.Result) bool {
		shape, poses := assume.ShapeOf(r, s.program.Assumptions)
		if poses && !s.shapes[shape] {
			s.shapes[shape] = true
			s.problem = assume.New(r, assume.Options{
				Runner: s.engine, Random: rand.New(&s.random), Assumptions: s.program.Assumptions, Batch: b,
				MaxMemory: workspace(s.options.MaxMemory) / keptShare,
			})
		}
		return true
	})
}
