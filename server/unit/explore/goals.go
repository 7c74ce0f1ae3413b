// Package explore searches for the tests of one function, makes them simple, and tells the faults
// that it meets into preconditions and findings.
package explore

import (
	"strings"

	"fizz/server/target/abi"
	"fizz/server/target/program"
	"fizz/server/target/trace"
	"fizz/server/unit/driver"
	"fizz/server/unit/plan"
)

// Goal is something that a test may show. It packs a kind, a site or a decision, and a detail.
type Goal uint64

type goalKind uint8

// Tests are kept for the kinds before counted. The others only lead the search on.
const (
	returned goalKind = iota // the call returns
	outcome                  // a condition is false or true
	boundary                 // a comparison's operands are equal, or as near as they can be on its other side
	vector                   // the conditions of a decision have these values
	repeated                 // a condition has one outcome twice in a call
	caught                   // the test notices a mutant
	counted                  // a condition has one outcome so often, by the logarithm
	inSetUp                  // a condition has an outcome before the call under test
)

const (
	detailBits = 36
	indexBits  = 24
)

func newGoal(kind goalKind, index uint32, detail uint64) Goal {
	return Goal(uint64(kind)<<(indexBits+detailBits) | uint64(index)<<detailBits | detail)
}

func outcomeGoal(site uint32, direction bool) Goal { return newGoal(outcome, site, bit(direction)) }

func (g Goal) kind() goalKind { return goalKind(g >> (indexBits + detailBits)) }
func (g Goal) index() uint32  { return uint32(g>>detailBits) & (1<<indexBits - 1) }
func (g Goal) detail() uint64 { return uint64(g) & (1<<detailBits - 1) }

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// The details of a boundary.
const (
	level = iota
	beside
)

// Goals is a set of goals.
type Goals map[Goal]bool

// Model says what the sites of a driver mean for tests. It may be used concurrently.
type Model struct {
	program *program.Program
	sites   []site
	// decisions are those of more than one condition.
	decisions []decision
	macros    map[string]bool
	texts     texts
}

type site struct {
	// leads says that it is in the code under test, in a header of that, or in an assumption.
	leads bool
	// owner is set if it is a condition in the file itself.
	owner *plan.Function
	// asserts says that it is in an assert, which no test can make fail.
	asserts bool
	// orders says that it has a boundary.
	orders bool
	// decision is 1 + the index of its decision, or 0. It is the condition at position there.
	decision, position int
}

// NewModel describes a driver's sites.
func NewModel(d *driver.Driver) *Model {
	m := &Model{program: d.Program, macros: d.Plan.File.Macros, sites: make([]site, len(d.Program.Sites))}
	functions := map[string]*plan.Function{}
	for _, f := range d.Plan.Functions {
		functions[f.Name] = f
	}
	for i := range m.sites {
		from := &d.Program.Sites[i]
		f := functions[from.Function]
		m.sites[i].leads = f != nil || strings.HasPrefix(from.Function, driver.AssumePrefix)
		if f != nil && f.Own && from.Role == abi.Condition && from.Operands != trace.Buffers {
			m.sites[i].owner = f
			m.sites[i].asserts = m.texts.code(from.Path).Word(from.Line, from.Column) == "assert"
			m.sites[i].orders = !from.Predicate.Equality() && from.Operands <= trace.Double
		}
	}
	for _, each := range d.Program.Decisions {
		m.addDecision(each.Conditions)
	}
	return m
}

// ownerOf returns the function that a goal lies in, or nil if no test is kept for it.
func (m *Model) ownerOf(g Goal) *plan.Function {
	switch g.kind() {
	case outcome, boundary, repeated:
		return m.sites[g.index()].owner
	case vector:
		return m.sites[m.decisions[g.index()].sites[0]].owner
	default:
		return nil
	}
}

// besideOf returns left less right where a comparison is just on the other side from equality.
func besideOf(p trace.Predicate) float64 {
	if p == trace.Less || p == trace.GreaterOrEqual {
		return -1
	}
	return 1
}
