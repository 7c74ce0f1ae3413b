// Package aim tells a search which of the outcomes that runs have had lie on the way to some goals,
// such as the steps of changed lines.
package aim

import (
	"slices"

	"fizz/server/target/program"
)

// The lengths of the edges that are not a plain branch, which has 1. They set an order, and are not tuned.
const (
	pointerLength = 2 // a call through a pointer may lead elsewhere
	detourLength  = 2 // going on behind a gate
	// maxDistance stands for all longer ways too.
	maxDistance = 63
)

// A large program has thousands of gates of the kinds Detour and Lead, so only the nearest count.
// Neighbouring leads have nearly the same inputs, so only the 1st, 2nd, 4th and so on are taken. Guesses.
const maxDetours, maxLeads = 48, 32

// Kind says what a gate is good for.
type Kind uint8

const (
	// Approach is the last point that runs come to on a way to a goal that none has reached.
	Approach Kind = iota
	// Detour leads to an Approach by a way that no run has taken, as through another caller or past
	// the setting of a flag. What keeps an Approach shut is often decided there.
	Detour
	// Lead is passed shortly before an Approach. An input that has what opens the Approach often fails
	// a check on the way there, and is one change from passing both.
	Lead
	// Inside is passed by the runs that reach a goal.
	Inside
	// KindCount is the number of kinds.
	KindCount
)

// Gate is an outcome that runs have had, and that inputs worth working on have.
type Gate struct {
	Outcome uint32
	Kind    Kind
	// Flips says that the other outcome is wanted.
	Flips bool
	// Distance counts the branches between the wanted outcome and the goal.
	Distance int
}

// noOutcome is the outcome of an edge that is no branch.
const noOutcome = -1

// edge leads to a step from the step `from`.
type edge struct {
	from, outcome int32
	length        uint8
	// certain says that a run which comes to its start, and has its outcome, comes to its end.
	certain bool
}

// Map has the ways to the goals. It never changes, so searches may share it.
type Map struct {
	// Words are strings that an input may need to come to the goals. WordsAt returns those for one outcome.
	Words   [][]byte
	WordsAt func(outcome uint32) [][]byte

	steps []program.Step
	// before has the edges that lead to each step. After the steps comes a node for each type of pointer.
	before    [][]edge
	goals     []goal
	goalSites map[int]bool
}

type goal struct {
	step int32
	// witnesses are outcomes of which any one shows that a run came to the step.
	witnesses []uint32
}

// New returns the map of the ways to some steps of a program's course.
func New(p *program.Program, course *program.Course, goals []int) *Map {
	m := &Map{steps: course.Steps, before: make([][]edge, len(course.Steps)), goalSites: map[int]bool{}}
	m.addEdges(p, course)
	for _, step := range goals {
		m.goals = append(m.goals, goal{int32(step), m.witnessesOf(step)})
		m.goalSites[m.steps[step].Site] = true
	}
	return m
}

func (m *Map) addEdges(p *program.Program, course *program.Course) {
	add := func(to int, e edge) { m.before[to] = append(m.before[to], e) }
	pointerNodes := map[string]int{}
	taken := make([]bool, len(course.Functions))
	for number, step := range course.Steps {
		from := int32(number)
		for side, to := range step.Targets {
			e := edge{from: from, outcome: int32(2*step.Site + side), length: 1, certain: true}
			if side == 0 && p.Sites[step.Site].Case {
				e.length = 0 // a switch is one branch, however many labels it has
			}
			add(to, e)
		}
		for _, to := range step.Next {
			add(to, edge{from: from, outcome: noOutcome, certain: true})
		}
		for _, to := range step.Unwatched {
			add(to, edge{from: from, outcome: noOutcome, length: 1})
		}
		for _, callee := range step.Callees {
			add(course.Functions[callee].Entry, edge{from: from, outcome: noOutcome, certain: len(step.Callees) == 1})
		}
		for _, f := range step.Takes {
			taken[f] = true
			add(course.Functions[f].Entry, edge{from: from, outcome: noOutcome, length: 1})
		}
		if step.Pointer == "" {
			continue
		}
		if pointerNodes[step.Pointer] == 0 {
			pointerNodes[step.Pointer], m.before = len(m.before), append(m.before, nil)
		}
		add(pointerNodes[step.Pointer], edge{from: from, outcome: noOutcome})
	}
	for number, f := range course.Functions {
		node := pointerNodes[f.Type]
		if node > 0 && (f.Stored || taken[number]) {
			add(f.Entry, edge{from: int32(node), outcome: noOutcome, length: pointerLength})
		}
	}
}

// witnessesOf prefers the next site, if no other way leads there. Otherwise it takes the branches
// that lead to the step.
func (m *Map) witnessesOf(step int) (outcomes []uint32) {
	for at := step; ; {
		s := &m.steps[at]
		if s.Site != program.NoSite {
			return []uint32{uint32(2 * s.Site), uint32(2*s.Site + 1)}
		}
		if len(s.Next) != 1 || len(m.before[s.Next[0]]) != 1 || s.Next[0] == step {
			break
		}
		at = s.Next[0]
	}
	seen := map[int32]bool{int32(step): true}
	for pending := []int32{int32(step)}; len(pending) > 0; pending = pending[1:] {
		for _, e := range m.before[pending[0]] {
			switch {
			case e.outcome != noOutcome:
				outcomes = append(outcomes, uint32(e.outcome))
			case e.certain && !seen[e.from]:
				seen[e.from], pending = true, append(pending, e.from)
			}
		}
	}
	return outcomes
}

// IsGoal reports whether a site ends one of the goals.
func (m *Map) IsGoal(site uint32) bool { return m.goalSites[int(site)] }

// Gates returns the gates, given the outcomes that runs have had, and the work that took in edges.
// An outcome is listed once, and the approaches come first.
func (m *Map) Gates(covered func(outcome uint32) bool) (gates []Gate, work int) {
	s := survey{Map: m, covered: covered, done: make([]bool, len(m.before)), listed: map[uint32]bool{}}
	var reached []goal
	for _, g := range m.goals {
		if slices.ContainsFunc(g.witnesses, covered) {
			reached = append(reached, g)
		} else {
			s.queue.add(g.step, 0)
		}
		s.work += len(g.witnesses)
	}
	s.findApproaches()
	for _, g := range reached {
		s.addInside(g)
	}
	s.findDetours()
	return s.gates, s.work
}
