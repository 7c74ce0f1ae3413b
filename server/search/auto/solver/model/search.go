package model

import "slices"

// A search restarts after firstDeadEnds dead ends, and then after half as many again each time. A guess.
const firstDeadEnds = 64

// search is backtracking with forward checking, and with the variable order known as dom/wdeg: the
// next variable is the one with the fewest numbers left, divided by the dead ends that its constraints
// have caused. It restarts now and then, so that those counts also decide the first variables.
type search struct {
	*Model
	variables []variable
	numbers   []int64
	hint      []int64
	trail     []shrink
	// deadEnds counts down to the next restart, and limit is the Model's steps at which to give up.
	deadEnds, limit int
}

type variable struct {
	// domain[:size] are the numbers still possible; the rest were struck out, latest first.
	domain      []int64
	size        int
	set         bool
	weight      int
	constraints []*Constraint
}

// shrink remembers a domain's size, to undo what was struck out since.
type shrink struct{ variable, size int }

// Solve returns an assignment that all the constraints allow. It stays near hint, or is random if that
// is nil. Without an assignment, exhausted says that effort ran out before it could tell if one exists.
func (m *Model) Solve(constraints []*Constraint, hint []int64, effort int) (numbers []int64, exhausted bool) {
	s := &m.search
	s.Model, s.hint, s.limit = m, hint, m.steps+effort
	if !s.prepare(constraints) {
		return nil, false
	}
	for allowance := firstDeadEnds; m.steps < s.limit; allowance += allowance / 2 {
		s.deadEnds = allowance
		if s.extend() {
			return slices.Clone(s.numbers), false
		}
		if !s.stopped() {
			return nil, false
		}
		// A hint that led nowhere would lead there again.
		s.hint = nil
	}
	return nil, true
}

func (s *search) stopped() bool { return s.deadEnds <= 0 || s.steps >= s.limit }

// prepare reports whether the constraints on fewer than two variables leave anything.
func (s *search) prepare(constraints []*Constraint) bool {
	if s.variables == nil {
		s.variables, s.numbers = make([]variable, len(s.ranges)), make([]int64, len(s.ranges))
		for v, r := range s.ranges {
			for i := range r.Max - r.Min + 1 {
				s.variables[v].domain = append(s.variables[v].domain, r.Min+i)
			}
		}
	}
	for v := range s.variables {
		x := &s.variables[v]
		*x = variable{domain: x.domain, size: len(x.domain), weight: 1, constraints: x.constraints[:0]}
	}
	s.trail = s.trail[:0]
	s.steps += len(constraints)
	for _, c := range constraints {
		c.open = len(c.scope)
		if c.open == 0 && !c.allows(s.numbers) || c.open == 1 && !s.filter(c) {
			return false
		}
		for _, v := range c.scope {
			x := &s.variables[v]
			if c.open > 1 {
				x.constraints, x.weight = append(x.constraints, c), x.weight+c.weight
			}
		}
	}
	return true
}

// extend sets the remaining variables, or leaves them as it found them and returns false.
func (s *search) extend() bool {
	v := s.choose()
	if v < 0 {
		return true
	}
	x := &s.variables[v]
	x.set = true
	for _, c := range x.constraints {
		c.open--
	}
	// Nothing reorders the domain of a variable while it is set.
	start := -1
	if s.hint != nil {
		start = slices.Index(x.domain[:x.size], s.hint[v])
	}
	if start < 0 {
		start = s.rng.IntN(x.size)
	}
	for i := 0; i < x.size && !s.stopped(); i++ {
		s.numbers[v] = x.domain[(start+i)%x.size]
		mark := len(s.trail)
		if s.propagate(x) && s.extend() {
			return true
		}
		for _, undo := range slices.Backward(s.trail[mark:]) {
			s.variables[undo.variable].size = undo.size
		}
		s.trail = s.trail[:mark]
	}
	for _, c := range x.constraints {
		c.open++
	}
	x.set = false
	return false
}

func (s *search) choose() int {
	best := -1
	s.steps += len(s.variables)/scansPerStep + 1
	for v := range s.variables {
		x := &s.variables[v]
		switch {
		case x.set:
		case x.size == 1:
			return v
		case best < 0 || x.size*s.variables[best].weight < s.variables[best].size*x.weight:
			best = v
		}
	}
	return best
}

func (s *search) propagate(x *variable) bool {
	for _, c := range x.constraints {
		if c.open == 1 && !s.filter(c) {
			s.deadEnds--
			c.weight++
			for _, v := range c.scope {
				s.variables[v].weight++
			}
			return false
		}
	}
	return true
}

// filter strikes out the numbers that c forbids its one open variable, and reports whether any are left.
func (s *search) filter(c *Constraint) bool {
	v := c.scope[0]
	for _, v = range c.scope {
		if !s.variables[v].set {
			break
		}
	}
	x := &s.variables[v]
	before := x.size
	s.steps += before
	for i := before - 1; i >= 0; i-- {
		s.numbers[v] = x.domain[i]
		if !c.allows(s.numbers) {
			x.size--
			x.domain[i], x.domain[x.size] = x.domain[x.size], x.domain[i]
		}
	}
	if x.size < before {
		s.trail = append(s.trail, shrink{v, before})
	}
	return x.size > 0
}
