package explore

import (
	"math/bits"
	"slices"

	"fizz/server/target/trace"
	"fizz/server/unit/driver"
)

// tracker finds the goals that one run shows. It keeps its memory between runs.
type tracker struct {
	*Model
	goals []Goal
	// counts are by outcome, edges by site, and paths by decision. The lists say which are in use.
	counts   []uint32
	edges    []uint8
	paths    []path
	outcomes []uint32
	begun    []int
}

func newTracker(m *Model) *tracker {
	n := len(m.sites)
	return &tracker{Model: m, counts: make([]uint32, 2*n), edges: make([]uint8, n), paths: make([]path, len(m.decisions))}
}

// of returns the goals of a run that has passed. They are valid until the next call.
func (t *tracker) of(o *driver.Outcome) []Goal {
	t.goals = append(t.goals[:0], newGoal(returned, 0, 0))
	for i := range o.Records {
		r := &o.Records[i]
		s := &t.sites[r.Site]
		t.count(r)
		if s.orders {
			t.measure(r)
		}
		if s.decision > 0 {
			t.follow(s, r.Direction)
		}
	}
	for _, decision := range t.begun {
		t.finish(decision)
	}
	t.begun = t.begun[:0]
	for _, each := range t.outcomes {
		t.goals = append(t.goals, newGoal(outcome, each/2, uint64(each&1)))
		if t.counts[each] > 1 {
			t.goals = append(t.goals, newGoal(repeated, each/2, uint64(each&1)))
		}
	}
	t.takeCounts(counted)
	for i := range o.SetUp {
		t.count(&o.SetUp[i])
	}
	t.takeCounts(inSetUp)
	return t.goals
}

func (t *tracker) count(r *trace.Record) {
	if !t.sites[r.Site].leads {
		return
	}
	each := 2*r.Site + uint32(bit(r.Direction))
	if t.counts[each] == 0 {
		t.outcomes = append(t.outcomes, each)
	}
	t.counts[each]++
}

// mostClass bounds the logarithm of a count. Longer loops make larger tests, and seldom new ones.
const mostClass = 4

func (t *tracker) takeCounts(kind goalKind) {
	for _, each := range t.outcomes {
		class := min(bits.Len32(t.counts[each]), mostClass)
		if kind == inSetUp {
			class = 0
		}
		t.goals = append(t.goals, newGoal(kind, each/2, uint64(class)<<1|uint64(each&1)))
		t.counts[each], t.edges[each/2] = 0, 0
	}
	t.outcomes = t.outcomes[:0]
}

func (t *tracker) measure(r *trace.Record) {
	detail, away := level, r.F*besideOf(r.Predicate)
	if away < 0 || away > 1 || away == 1 && r.Operands >= trace.Single {
		return
	}
	if away > 0 {
		detail = beside
	}
	if t.edges[r.Site]&(1<<detail) == 0 {
		t.edges[r.Site] |= 1 << detail
		t.goals = append(t.goals, newGoal(boundary, r.Site, uint64(detail)))
	}
}

// follow adds a condition to its decision's path. One that is not after the last begins a new evaluation.
func (t *tracker) follow(s *site, direction bool) {
	decision := s.decision - 1
	p := &t.paths[decision]
	if p.evaluated == 0 {
		t.begun = append(t.begun, decision)
	} else if s.position <= p.last() {
		t.finish(decision)
	}
	p.evaluated |= 1 << s.position
	p.values |= uint32(bit(direction)) << s.position
}

func (t *tracker) finish(decision int) {
	if goal := t.paths[decision].goal(decision); !slices.Contains(t.goals, goal) {
		t.goals = append(t.goals, goal)
	}
	t.paths[decision] = path{}
}
