package report

import (
	"container/heap"
	"slices"
	"strings"

	"fizz/server/results/output"
	"fizz/server/results/reach"
)

// hidden is an amount of code that was not seen to run.
type hidden struct {
	lines, functions int
	outcomes         int // of branches
	reachError       bool
}

// guards is the code behind a missed outcome.
type guards struct {
	// all is what branches and calls by name lead to, and own the part of it that no blocker of a
	// higher rank leads to.
	all, own hidden
	// perhaps is what only an uncertain way leads to, and no other blocker by a shorter one.
	perhaps hidden
}

// counter numbers the counts of hidden code, so that a line with several steps counts once in each.
type counter struct {
	counts int
	// claimed has the steps that a blocker of a higher rank leads to.
	claimed []bool
}

// addStep adds what a step has to the current count.
func (r *Report) addStep(h *hidden, step int, withClaimed bool) {
	for _, l := range r.stepLines[step] {
		isNew := l.counted != r.counter.counts && (withClaimed || !l.claimed)
		if isNew && l.state == reach.Never && l.source.part != system {
			l.counted = r.counter.counts
			h.lines++
		}
	}
	owner := r.reach.Owner(step)
	if f := r.functionOf[owner]; f != nil && f.state == reach.Never && f.source.part != system {
		h.functions += count(r.ledger.Functions[owner].Entry == step)
	}
	if number := r.ledger.Steps[step].Site; number > 0 {
		s := r.sites[number-1]
		h.outcomes += 2 * count(s.Branches)
		h.reachError = h.reachError || s.Role == output.RoleError
	}
}

// hiddenBehind counts the code that a step leads to.
func (r *Report) hiddenBehind(from int, withClaimed bool) (h hidden) {
	r.counter.counts++
	r.reach.Walk(from, func(step int) bool {
		if !withClaimed && r.counter.claimed[step] {
			return false
		}
		r.addStep(&h, step, withClaimed)
		return true
	})
	return h
}

func (r *Report) claim(from int) {
	r.reach.Walk(from, func(step int) bool {
		wasClaimed := r.counter.claimed[step]
		r.counter.claimed[step] = true
		for _, l := range r.stepLines[step] {
			l.claimed = true
		}
		return !wasClaimed
	})
}

// missedTarget returns the step that the missed outcome of a branch leads to.
func (r *Report) missedTarget(s *site) (step int, ok bool) {
	side, missed := s.missed()
	targets := r.ledger.Steps[s.step].Targets
	if !missed || len(targets) == 0 {
		return 0, false
	}
	return targets[side], true
}

func (r *Report) countUncertain() {
	behind := map[*site][]int{}
	for step := range r.ledger.Steps {
		if reason := r.reach.Reason(step); reason.Cause == reach.Behind && reason.Uncertain {
			s := r.sites[reason.Number/2]
			behind[s] = append(behind[s], step)
		}
	}
	for s, steps := range behind {
		r.counter.counts++
		for _, step := range steps {
			r.addStep(&s.guards.perhaps, step, true)
		}
	}
}

// rankBlockers takes the missed branch that guards most code, then the one that guards most of the
// rest, and so on. Ten ways into one large function would otherwise fill the top of the list.
func (r *Report) rankBlockers() {
	r.counter.claimed = make([]bool, len(r.ledger.Steps))
	r.countUncertain()
	var waiting candidates
	for _, s := range r.sites {
		target, ok := r.missedTarget(s)
		if !ok {
			continue
		}
		s.guards.all = r.hiddenBehind(target, true)
		s.guards.own = s.guards.all
		side, _ := s.missed()
		if s.source.part != system && !s.uncounted && !s.copiesCover[side] {
			waiting = append(waiting, s)
		}
	}
	heap.Init(&waiting)
	for len(waiting) > 0 {
		best := waiting[0]
		target, _ := r.missedTarget(best)
		before := best.guards.own
		best.guards.own = r.hiddenBehind(target, false)
		if best.guards.own != before {
			heap.Fix(&waiting, 0)
			continue
		}
		heap.Pop(&waiting)
		r.claim(target)
		r.blockers = append(r.blockers, best)
	}
}

// worth orders missed outcomes: by whether they guard an error, and then by how much code. What is
// certain comes first in each. Of two ways into the same code, an input more likely decides the one
// that compares no pointers.
func (s *site) worth() []int {
	g := &s.guards
	return []int{
		count(g.all.reachError), count(g.perhaps.reachError), g.own.lines, g.own.outcomes, g.perhaps.lines, g.perhaps.outcomes,
		g.all.lines, count(!s.Pointers), -s.source.number, -s.line, -s.onLine,
	}
}

// candidates is a heap with the worthiest site on top.
type candidates []*site

func (c candidates) Len() int           { return len(c) }
func (c candidates) Less(i, j int) bool { return slices.Compare(c[i].worth(), c[j].worth()) > 0 }
func (c candidates) Swap(i, j int)      { c[i], c[j] = c[j], c[i] }
func (c *candidates) Push(s any)        { *c = append(*c, s.(*site)) }

func (c *candidates) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}

func (h hidden) String() string {
	var parts []string
	if h.reachError {
		parts = append(parts, "reach_error")
	}
	for i, n := range []int{h.lines, h.outcomes, h.functions} {
		if n > 0 {
			parts = append(parts, plural(n, []string{"line", "branch outcome", "function"}[i]))
		}
	}
	if len(parts) < 2 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:len(parts)-1], ", ") + " and " + parts[len(parts)-1]
}

func (g *guards) String() string {
	surely, perhaps := g.all.String(), g.perhaps.String()
	switch {
	case perhaps == "":
		return surely
	case surely == "":
		return "perhaps " + perhaps + " (uncertain)"
	default:
		return surely + "; perhaps also " + perhaps + " (uncertain)"
	}
}
