package model

import (
	"slices"
	"time"

	"github.com/go-air/gini"
	"github.com/go-air/gini/z"

	"fizz/server/target/trace"
)

const (
	// The SAT solver looks at the clock once in 20,000 propagations. With a deadline that has always
	// passed by then, it does that much work on any machine, and a seed repeats the search.
	slice = time.Nanosecond
	// A slice takes about sliceSteps, and adding a literal to a clause literalSteps. Estimates.
	sliceSteps   = 500_000
	literalSteps = 8
	// A literal of a clause takes about literalBytes in the solver. maxLiterals take a second to add.
	literalBytes = 32
	maxLiterals  = 8 << 20
	// A table that has this part of its cases is taken to be complete. A guess.
	completeShare = 0.95
)

// Formula is a set of constraints as clauses. It suits one long search, where Model.Solve suits many
// short ones: the SAT solver learns from its dead ends, but the clauses take a while to write.
type Formula struct {
	model *Model
	sat   *gini.Gini
	truth z.Lit
	// variables has the options of each variable.
	variables [][]option
	// room is how many more literals the clauses may have. Below 0 the formula is incomplete.
	room int
}

// option is a number that a variable or a term may have, and the literal which says that it does.
type option struct {
	number int64
	lit    z.Lit
}

// NewFormula writes the constraints as they are now, in at most about maxMemory bytes. As in Solve,
// what a table does not know is allowed, unless the table is nearly complete.
func (m *Model) NewFormula(constraints []*Constraint, maxMemory int) *Formula {
	f := &Formula{model: m, sat: gini.New(), room: min(maxLiterals, maxMemory/literalBytes)}
	f.truth = f.sat.Lit()
	f.add(f.truth)
	for _, r := range m.ranges {
		f.variables = append(f.variables, f.newVariable(r))
	}
	for _, c := range constraints {
		if f.room >= 0 && !c.unfitted {
			f.addConstraint(c)
		}
	}
	f.addPermutations(constraints)
	return f
}

// Solve goes on searching for a few milliseconds. Without an assignment, possible says whether a later
// call may find one.
func (f *Formula) Solve() (numbers []int64, possible bool) {
	if f.room < 0 {
		return nil, false
	}
	f.model.steps += sliceSteps
	verdict := f.sat.Try(slice)
	if verdict <= 0 {
		return nil, verdict == 0
	}
	for _, options := range f.variables {
		chosen := slices.IndexFunc(options, func(o option) bool { return f.sat.Value(o.lit) })
		numbers = append(numbers, options[chosen].number)
	}
	return numbers, true
}

// add adds a clause: at least one of the literals holds.
func (f *Formula) add(clause ...z.Lit) {
	f.room -= len(clause)
	if f.room < 0 {
		return
	}
	f.model.steps += literalSteps * len(clause)
	if len(clause) == 0 {
		f.sat.Add(f.truth.Not())
	}
	for _, lit := range clause {
		f.sat.Add(lit)
	}
	f.sat.Add(z.LitNull)
}

func (f *Formula) addAtLeastOne(options []option) {
	var clause []z.Lit
	for _, o := range options {
		clause = append(clause, o.lit)
	}
	f.add(clause...)
}

func (f *Formula) addAtMostOne(options []option) {
	for i := 0; i < len(options) && f.room >= 0; i++ {
		for _, other := range options[:i] {
			f.add(options[i].lit.Not(), other.lit.Not())
		}
	}
}

func (f *Formula) newVariable(r Range) []option {
	if r.Max == r.Min+1 {
		lit := f.sat.Lit()
		f.add(lit, lit.Not()) // the solver gives a value only to what it has seen in a clause
		return []option{{r.Min, lit.Not()}, {r.Max, lit}}
	}
	var options []option
	for number := r.Min; number <= r.Max; number++ {
		options = append(options, option{number, f.sat.Lit()})
	}
	f.addAtLeastOne(options)
	f.addAtMostOne(options)
	return options
}

// has returns the literal which says that a variable has a number.
func (f *Formula) has(variable int, number int64) z.Lit {
	return f.variables[variable][number-f.model.ranges[variable].Min].lit
}

// unless returns the literals of which one holds unless the scope has these numbers.
func (f *Formula) unless(scope []int, numbers []int64) (clause []z.Lit) {
	for _, v := range scope {
		clause = append(clause, f.has(v, numbers[v]).Not())
	}
	return clause
}

func (f *Formula) addConstraint(c *Constraint) {
	if len(c.left.scope) > 0 && len(c.right.scope) > 0 {
		left, right := f.optionsOf(&c.left, c.rows), f.optionsOf(&c.right, c.rows)
		f.addRelation(left, c.relation, right)
		if c.relation == trace.Level {
			f.addRelation(right, c.relation, left)
		}
		return
	}
	varying := &c.left
	if len(c.right.scope) > 0 {
		varying = &c.right
	}
	f.model.eachCase(varying, c.rows, func(numbers []int64) {
		if !c.allows(numbers) {
			f.add(f.unless(varying.scope, numbers)...)
		}
	})
}

// addRelation says for each left option which right ones it allows, or, if they are fewer, which not.
func (f *Formula) addRelation(left []option, relation trace.Relation, right []option) {
	for _, l := range left {
		if f.room < 0 {
			return
		}
		var allowed, forbidden []z.Lit
		for _, r := range right {
			if relation.Holds(l.number, r.number) {
				allowed = append(allowed, r.lit)
			} else {
				forbidden = append(forbidden, r.lit)
			}
		}
		if len(allowed) < len(forbidden) {
			f.add(append(allowed, l.lit.Not())...)
			continue
		}
		for _, lit := range forbidden {
			f.add(l.lit.Not(), lit.Not())
		}
	}
}

// optionsOf returns the numbers that a term may have, with literals that follow its variables.
func (f *Formula) optionsOf(t *term, rows []row) (options []option) {
	if t.table == nil && len(t.scope) == 1 {
		f.model.eachCase(t, rows, func(numbers []int64) {
			options = append(options, option{t.sum.value(numbers), f.has(t.scope[0], numbers[t.scope[0]])})
		})
		return options
	}
	lits := map[int64]z.Lit{}
	f.model.eachCase(t, rows, func(numbers []int64) {
		number, _ := t.value(numbers)
		if lits[number] == z.LitNull {
			lits[number] = f.sat.Lit()
			options = append(options, option{number, lits[number]})
		}
		f.add(append(f.unless(t.scope, numbers), lits[number])...)
	})
	f.addAtMostOne(options)
	// The solver is drawn to the few cases that a table lacks, since they allow anything.
	isComplete := t.table == nil || float64(len(t.table)) >= completeShare*float64(f.model.cases(t.scope, 2*len(t.table)))
	if isComplete {
		f.addAtLeastOne(options)
	}
	if isComplete && len(t.scope) == 2 {
		f.addSupports(t, options, t.scope[0], t.scope[1])
		f.addSupports(t, options, t.scope[1], t.scope[0])
	}
	return options
}

// addSupports lets the solver conclude from a term and one of its two variables to the other.
func (f *Formula) addSupports(t *term, options []option, given, other int) {
	numbers := make([]int64, len(f.variables))
	for _, first := range f.variables[given] {
		if f.room < 0 {
			return
		}
		numbers[given] = first.number
		supports := map[int64][]z.Lit{}
		for _, second := range f.variables[other] {
			numbers[other] = second.number
			number, known := t.value(numbers)
			if known {
				supports[number] = append(supports[number], second.lit)
			}
		}
		for _, o := range options {
			f.add(append(supports[o.number], o.lit.Not(), first.lit.Not())...)
		}
	}
}
