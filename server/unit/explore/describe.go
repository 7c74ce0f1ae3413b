package explore

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"fizz/server/target/csource"
	"fizz/server/target/program"
	"fizz/server/target/trace"
	"fizz/server/unit/source"
)

// texts has the sources by their paths.
type texts struct{ sync.Map }

func (t *texts) code(path string) *csource.Code {
	code, known := t.Load(path)
	if !known {
		text, _ := os.ReadFile(path) // without it, conditions go by their lines
		code, _ = t.LoadOrStore(path, csource.New(text).Code())
	}
	return code.(*csource.Code)
}

// pivot returns the condition that a goal is about, and its outcome there.
func (m *Model) pivot(g Goal) (site uint32, direction bool) {
	switch g.kind() {
	case vector:
		p := pathOf(g)
		return m.decisions[g.index()].sites[p.last()], p.value(p.last()) == 1
	case boundary:
		trueIfLevel := m.program.Sites[g.index()].Predicate.Relation(true)&trace.Level != 0
		return g.index(), trueIfLevel == (g.detail() == level)
	default:
		return g.index(), g.detail() == 1
	}
}

var relationWords = map[trace.Relation]string{
	trace.Below: "below", trace.Level: "is", trace.Above: "above",
	trace.Below | trace.Level: "at most", trace.Above | trace.Level: "at least", trace.Below | trace.Above: "is not",
}

// Describe puts a goal in words, such as "cents below 1000".
func (m *Model) Describe(g Goal) string {
	number, direction := m.pivot(g)
	site := &m.program.Sites[number]
	code := m.texts.code(site.Path)
	found := code.Find(site.Line, site.Column, false)
	relation := relationWords[site.Predicate.Relation(direction)]
	if g.kind() == boundary && g.detail() == level {
		relation = "is"
	} else if g.kind() == boundary {
		relation = "just " + relation
	}
	var words string
	switch text := short(strings.TrimLeft(code.Spell(found.Range), "! ")); {
	case site.Case:
		words = map[bool]string{false: "not "}[direction] + m.label(number, code)
	case found.Left.End > 0:
		words = fmt.Sprintf("%s %s %s", short(code.Spell(found.Left)), relation, short(code.Spell(found.Right)))
	case m.macros[word.FindString(text)] && strings.HasSuffix(text, ")"):
		words = fmt.Sprintf("a condition in %s is %t", text, direction)
	case text == "":
		words = fmt.Sprintf("line %d is %t", site.Line, direction)
	case site.Pointers && site.Predicate.Equality():
		words = fmt.Sprintf("%s %s NULL", text, relation)
	default:
		words = fmt.Sprintf("%s is %t", text, direction)
	}
	if g.kind() == repeated {
		words += " twice"
	}
	return words
}

var arguments = regexp.MustCompile(`(\w) ?\(.*\)`)

// short leaves out the arguments of a call, unless they have a string that tells it from others.
func short(expression string) string {
	if strings.Contains(expression, `"`) {
		return expression
	}
	return arguments.ReplaceAllString(expression, "$1()")
}

// label returns the `case` that a site tests. All those of one switch have the switch's place.
func (m *Model) label(number uint32, code *csource.Code) string {
	site := &m.program.Sites[number]
	same := func(other *program.Site) bool {
		return other.Case && other.Line == site.Line && other.Column == site.Column
	}
	before, all := 0, 0
	for i := range m.program.Sites {
		if same(&m.program.Sites[i]) {
			before, all = before+int(bit(i < int(number))), all+1
		}
	}
	if labels := code.Cases(site.Line, site.Column); len(labels) == all {
		return code.Spell(labels[before])
	}
	return fmt.Sprintf("case %d of line %d", before+1, site.Line)
}

// name says of each test what only it shows, and sorts the tests by the places of that.
func (s *Search) name(tests []*Test, wanted []Goal, mutants []source.Mutant) []*Test {
	places := map[*Test]uint64{}
	for _, test := range tests {
		own := slices.DeleteFunc(only(test, tests, wanted), func(g Goal) bool { return g.kind() == returned })
		if len(own) > 0 && own[0].kind() == caught {
			at := slices.IndexFunc(mutants, func(m source.Mutant) bool { return caughtGoal(m.Number) == own[0] })
			test.Catches = mutants[at].Text
		}
		g := s.mostTelling(slices.Concat(own, test.path), test)
		if g.kind() != returned {
			site, direction := s.pivot(g)
			test.When, places[test] = s.Describe(s.sharpest(g, test)), 2*uint64(site)+bit(!direction)
		}
	}
	slices.SortStableFunc(tests, func(a, b *Test) int { return cmp.Compare(places[a], places[b]) })
	return tests
}

// mostTelling returns the first goal that says something of a test. The condition of a loop, which has
// both outcomes in it, says little, and that of an assert nothing.
func (s *Search) mostTelling(goals []Goal, test *Test) Goal {
	for _, g := range goals {
		if g.kind() == caught {
			continue
		}
		site, direction := s.pivot(g)
		isLoop := slices.Contains(test.Goals, outcomeGoal(site, !direction)) && !s.program.Sites[site].Case
		if !s.sites[site].asserts && (!isLoop || g.kind() == outcome && direction && g == goals[0] && !s.sites[site].orders) {
			return g
		}
	}
	return newGoal(returned, 0, 0)
}

// sharpest returns the boundary at which a test has an outcome, or else the goal itself.
func (m *Model) sharpest(g Goal, test *Test) Goal {
	site, direction := m.pivot(g)
	for _, detail := range []uint64{level, beside} {
		edge := newGoal(boundary, site, detail)
		if _, side := m.pivot(edge); g.kind() == outcome && side == direction && slices.Contains(test.Goals, edge) {
			return edge
		}
	}
	return g
}
