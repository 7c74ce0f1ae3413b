package model

import "slices"

// term is an operand as a function of the variables: a short sum, or else a table of the values seen.
type term struct {
	operand
	sum   sum
	scope []int
	table map[uint64]entry
}

type entry struct {
	value int64
	row   int
}

// sum is constant + signs[0]*variables[0] + signs[1]*variables[1]. An unused sign is 0.
type sum struct {
	constant  int64
	signs     [2]int64
	variables [2]int
}

func (s *sum) value(numbers []int64) int64 {
	return s.constant + s.signs[0]*numbers[s.variables[0]] + s.signs[1]*numbers[s.variables[1]]
}

func (s *sum) scope() []int {
	var scope []int
	for i, sign := range s.signs {
		if sign != 0 {
			scope = append(scope, s.variables[i])
		}
	}
	return scope
}

func (t *term) value(numbers []int64) (int64, bool) {
	if t.table == nil {
		return t.sum.value(numbers), true
	}
	e, known := t.table[t.key(numbers)]
	return e.value, known
}

func (t *term) key(numbers []int64) uint64 {
	var key uint64
	for _, v := range t.scope {
		key = (key + uint64(numbers[v])) * 0x9e3779b97f4a7c15
		key ^= key >> 32
	}
	return key
}

// note enters a row into the table, and returns an earlier row that contradicts it, or -1.
func (t *term) note(rows []row, i int) int {
	if t.table == nil {
		return -1
	}
	key, value := t.key(rows[i].numbers), rows[i].operand(t.operand)
	if e, known := t.table[key]; known && e.value != value {
		return e.row
	}
	t.table[key] = entry{value, i}
	return -1
}

// fitSum tries a constant, one variable and two variables, each without an offset first.
func (m *Model) fitSum(rows []row, o operand) (sum, bool) {
	first := &rows[0]
	target := first.operand(o)
	var fallback sum
	var anyFits bool
	fits := func(s sum) bool {
		s.constant = target - s.value(first.numbers)
		if anyFits && s.constant != 0 {
			return false
		}
		// The latest rows are the ones that earlier guesses failed on.
		for i := len(rows) - 1; i > 0; i-- {
			if m.steps++; s.value(rows[i].numbers) != rows[i].operand(o) {
				return false
			}
		}
		fallback, anyFits = s, true
		return s.constant == 0
	}
	if fits(sum{}); anyFits {
		return fallback, true
	}
	for _, v := range m.varying {
		if fits(sum{signs: [2]int64{1}, variables: [2]int{v}}) || fits(sum{signs: [2]int64{-1}, variables: [2]int{v}}) {
			return fallback, true
		}
	}
	for i, v := range m.varying {
		for _, w := range m.varying[:i] {
			for _, signs := range [...][2]int64{{-1, 1}, {1, -1}, {1, 1}} {
				if fits(sum{signs: signs, variables: [2]int{v, w}}) {
					return fallback, true
				}
			}
		}
	}
	return fallback, anyFits
}

// maxScopeTries bounds the search for a table's scope, which a nondeterministic operand never ends.
const maxScopeTries = 64

// fitTerm explains an operand by a sum or by a table. Each contradiction in a table shows two
// assignments that differ in a variable that its scope lacks.
func (m *Model) fitTerm(rows []row, o operand, likely []int) term {
	t := term{operand: o, scope: likely}
	// A Boolean that was computed from other comparisons equals a sum only by chance.
	boolean := o.back == 0 && !o.right && len(rows[0].comparisons) > 1
	if !boolean {
		if s, ok := m.fitSum(rows, o); ok {
			return term{operand: o, sum: s, scope: s.scope()}
		}
	}
	t.table = map[uint64]entry{}
	var conflicts []conflict
	for range maxScopeTries {
		clear(t.table)
		known := len(conflicts)
		for i := range rows {
			m.steps += 2
			if j := t.note(rows, i); j >= 0 && len(conflicts) < known+4 {
				conflicts = append(conflicts, conflict{rows[i].numbers, rows[j].numbers})
			}
		}
		if len(conflicts) == known {
			break
		}
		t.scope = m.explain(conflicts, likely)
	}
	return t
}

// conflict is two assignments that gave an operand different values.
type conflict [2][]int64

func (c conflict) differs(v int) bool { return c[0][v] != c[1][v] }

// explain adds to likely a few variables, so that each conflict differs in one of them.
func (m *Model) explain(conflicts []conflict, likely []int) []int {
	scope := slices.Clone(likely)
	open := slices.Clone(conflicts)
	for {
		open = slices.DeleteFunc(open, func(c conflict) bool { return slices.ContainsFunc(scope, c.differs) })
		if len(open) == 0 {
			return scope
		}
		best, most := 0, 0
		for _, v := range m.varying {
			n := 0
			for _, c := range open {
				if c.differs(v) {
					n++
				}
			}
			if m.steps += len(open) / 4; n > most {
				best, most = v, n
			}
		}
		if most == 0 {
			return scope
		}
		// The greedy choice favours variables with many values, so look for an exact pair first.
		if most < len(open) {
			if pair := m.explainByPair(open); pair != nil {
				return append(scope, pair...)
			}
		}
		scope = append(scope, best)
	}
}

func (m *Model) explainByPair(conflicts []conflict) []int {
	for i, v := range m.varying {
		for _, w := range m.varying[:i] {
			m.steps++
			if !slices.ContainsFunc(conflicts, func(c conflict) bool { return !c.differs(v) && !c.differs(w) }) {
				return []int{v, w}
			}
		}
	}
	return nil
}
