package model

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
	e, known := t.table[key]
	if known && e.value != value {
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
			m.steps++
			if s.value(rows[i].numbers) != rows[i].operand(o) {
				return false
			}
		}
		fallback, anyFits = s, true
		return s.constant == 0
	}
	fits(sum{})
	if anyFits {
		return fallback, true
	}
	for _, v := range m.varying {
		if fits(sum{signs: [2]int64{1}, variables: [2]int{v}}) || fits(sum{signs: [2]int64{-1}, variables: [2]int{v}}) {
			return fallback, true
		}
	}
	digests, wanted := m.digest(rows, o)
	for i, v := range m.varying {
		m.steps += i/comparesPerStep + 1
		for _, w := range m.varying[:i] {
			if digests[w]-digests[v] != wanted && digests[v]-digests[w] != wanted && digests[v]+digests[w] != wanted {
				continue
			}
			for _, signs := range [...][2]int64{{-1, 1}, {1, -1}, {1, 1}} {
				if fits(sum{signs: signs, variables: [2]int{v, w}}) {
					return fallback, true
				}
			}
		}
	}
	return fallback, anyFits
}

// digest hashes how each variable and an operand change from the first row to the last few. The hash is
// linear, so a sum of variables can fit the operand only if their hashes have that sum too.
func (m *Model) digest(rows []row, o operand) (variables []int64, ofOperand int64) {
	const mostRows, factor = 16, 0x1e3779b97f4a7c15
	variables = make([]int64, len(m.ranges))
	for i := max(len(rows)-mostRows, 1); i < len(rows); i++ {
		m.steps += len(variables)/comparesPerStep + 1
		for v := range variables {
			variables[v] = variables[v]*factor + rows[i].numbers[v] - rows[0].numbers[v]
		}
		ofOperand = ofOperand*factor + rows[i].operand(o) - rows[0].operand(o)
	}
	return variables, ofOperand
}

// fitTerm explains an operand by a sum or by a table. Each contradiction in a table shows two
// assignments that differ in a variable that its scope lacks.
func (m *Model) fitTerm(rows []row, o operand, likely []int) term {
	// A Boolean that was computed from other comparisons equals a sum only by chance.
	boolean := o.back == 0 && !o.right && len(rows[0].comparisons) > 1
	if !boolean {
		s, ok := m.fitSum(rows, o)
		if ok {
			return term{operand: o, sum: s, scope: s.scope()}
		}
	}
	t := term{operand: o, scope: likely, table: map[uint64]entry{}}
	var found conflicts
	for {
		clear(t.table)
		known := found.count
		for i := range rows {
			m.steps += tableSteps
			j := t.note(rows, i)
			if j >= 0 && found.count < min(known+conflictsPerScope, maxConflicts) {
				found.add(rows[i].numbers, rows[j].numbers)
				m.steps += len(m.ranges) / comparesPerStep
			}
		}
		if found.count == known {
			return t
		}
		t.scope = m.explain(&found, likely)
	}
}

// isVariable reports whether the term is just one variable.
func (t *term) isVariable() bool {
	return t.table == nil && t.sum.constant == 0 && t.sum.signs == [2]int64{1, 0}
}

// eachCase visits one assignment for each combination of a term's variables at which its value is known.
func (m *Model) eachCase(t *term, rows []row, visit func(numbers []int64)) {
	if t.table != nil {
		for i := range rows {
			if t.table[t.key(rows[i].numbers)].row == i {
				visit(rows[i].numbers)
			}
		}
		return
	}
	numbers := make([]int64, len(m.ranges))
	var fill func(scope []int)
	fill = func(scope []int) {
		if len(scope) == 0 {
			visit(numbers)
			return
		}
		v := scope[0]
		for numbers[v] = m.ranges[v].Min; numbers[v] <= m.ranges[v].Max; numbers[v]++ {
			fill(scope[1:])
		}
	}
	fill(t.scope)
}
