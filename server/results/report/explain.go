package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fizz/server/results"
	"fizz/server/results/output"
	"fizz/server/target/trace"
)

// maxMissed bounds the list of branches to look at first.
const maxMissed = 100

// details is what the page's script shows for a site when it is chosen.
type details struct {
	Sites  []siteDetails `json:"sites"`
	Tests  []testDetails `json:"tests"`
	Inputs [][]value     `json:"inputs"`
	Files  []string      `json:"files"`
}

type siteDetails struct {
	Number   int    `json:"n"`
	File     int    `json:"f"`
	Line     int    `json:"l"`
	Text     string `json:"t"`
	Function string `json:"fn,omitempty"`
	State    string `json:"s"`
	// Guard and GuardCertain are as in the ledger.
	Guard        int              `json:"g,omitempty"`
	GuardCertain bool             `json:"gc,omitempty"`
	Outcomes     []outcomeDetails `json:"o,omitempty"`
}

type outcomeDetails struct {
	Verdict    string `json:"v"`
	Covered    bool   `json:"c,omitempty"`
	Test       int    `json:"t,omitempty"`
	Input      int    `json:"i,omitempty"`
	By         string `json:"by,omitempty"`
	Closest    string `json:"near,omitempty"`
	Nearness   string `json:"how,omitempty"`
	Comparison string `json:"cmp,omitempty"`
	Tried      string `json:"tried,omitempty"`
	Guards     string `json:"guards,omitempty"`
}

type testDetails struct {
	Name   string  `json:"name"`
	Values []value `json:"values,omitempty"`
}

// The states of a site, which are also classes of the style sheet.
const (
	covered   = "full"
	partial   = "part"
	unreached = "none"
	faulted   = "bug"
	harmless  = "safe"
)

func (s *site) state() string {
	_, missed := s.missed()
	switch bad := s.Role == output.RoleFault || s.Role == output.RoleError; {
	case bad && s.Outcomes[1].Covered:
		return faulted
	case s.Role == output.RoleFault:
		return harmless
	case missed:
		return partial
	case s.Reached():
		return covered
	default:
		return unreached
	}
}

func (s *site) text() string {
	text := s.source.Spell(s.Range)
	switch {
	case s.Case && s.subject == s.Range:
		text = "a case of " + cmp.Or(text, "a switch")
	case text == "":
		text = fmt.Sprintf("the %s at column %d", s.Role, s.Column)
	}
	return visible(text)
}

func (s *site) verdict(side int) string {
	words := [2]string{"false", "true"}
	switch {
	case s.Role == output.RoleError:
		words[1] = "called"
	case s.Role == output.RoleFault && s.Predicate == trace.Equal:
		words = [2]string{"divided safely", "divided by zero"}
	case s.Role == output.RoleFault:
		words = [2]string{"within bounds", "out of bounds"}
	case s.Case:
		words = [2]string{"passed over", "taken"}
	case s.Operands == trace.Buffers:
		words = [2]string{"different", "equal"}
	case s.buffers != nil && s.Range == s.buffers.Range && s.Predicate == trace.NotEqual: // as in !strcmp(a, b)
		words = [2]string{"equal", "different"}
	}
	if s.Outcomes[side].Covered {
		return words[side]
	}
	return "never " + words[side]
}

func (g guarded) String() string {
	var parts []string
	if g.reachError {
		parts = append(parts, "reach_error")
	}
	if g.outcomes > 0 {
		parts = append(parts, plural(g.outcomes, "branch outcome"))
	}
	return strings.Join(parts, " and ")
}

func (s *site) guards(side int) string {
	surely, perhaps := s.surely[side].String(), s.perhaps[side].String()
	switch {
	case perhaps == "":
		return surely
	case surely == "":
		return perhaps + " (uncertain)"
	default:
		return surely + ", and also " + perhaps + " (uncertain)"
	}
}

// worth orders missed outcomes: by whether they guard an error, and then by how many branches. What
// is certain comes first in each.
func (s *site) worth() []int {
	side, _ := s.missed()
	surely, perhaps := s.surely[side], s.perhaps[side]
	return []int{count(surely.reachError), count(perhaps.reachError), surely.outcomes, perhaps.outcomes}
}

// tried tells what the search did for an outcome.
func tried(o *output.LedgerOutcome, strategy string) (text string) {
	switch {
	case o.Attempts > 0:
		text = fmt.Sprintf("The solver made %s, with %s.", plural(o.Attempts, "attempt"), plural(o.Executions, "execution"))
	case strategy == "paper":
		return "The paper strategy measures only the runs that cover something new, so others may have come closer."
	default:
		text = "The solver made no attempt at it."
	}
	if o.Advances > 1 {
		text += fmt.Sprintf(" The search came closer %s.", plural(o.Advances-1, "time"))
	}
	return text
}

func (s *site) outcome(side int, strategy string) outcomeDetails {
	o := s.Outcomes[side]
	d := outcomeDetails{Verdict: s.verdict(side), Covered: o.Covered, Test: o.Test}
	if !o.Covered {
		if s.buffers != nil && !s.buffers.Outcomes[1].Covered {
			inner := s.buffers.Outcomes[1]
			inner.Attempts, inner.Executions = inner.Attempts+o.Attempts, inner.Executions+o.Executions
			o = inner
		}
		d.Closest, d.Comparison = s.closest(side)
		d.Nearness = s.nearness(side, d.Closest, d.Comparison)
		d.Tried, d.Guards = tried(&o, strategy), s.guards(side)
		if o.Input > 0 && len(o.Left) == 0 {
			d.Tried = "A run had this outcome, but a fresh process has not confirmed it."
		}
	}
	d.Input = o.Input
	if o.Input > 0 {
		d.By = visible(fmt.Sprintf("%s, after %s", cmp.Or(o.Analysis, "an import"), duration(float64(o.Seconds))))
	}
	return d
}

func explain(f *results.Folder, sources []*source) *details {
	d := &details{Sites: []siteDetails{}}
	for _, file := range sources {
		d.Files = append(d.Files, file.name)
		for _, s := range file.sites {
			one := siteDetails{
				Number: s.number, File: file.number, Line: s.line, Text: s.text(), Function: visible(s.Function),
				State: s.state(), Guard: s.Guard, GuardCertain: s.GuardCertain,
			}
			for _, side := range []int{1, 0} {
				if s.Reached() && (side == 1 || s.Role != output.RoleError) {
					one.Outcomes = append(one.Outcomes, s.outcome(side, f.Summary.Strategy))
				}
			}
			d.Sites = append(d.Sites, one)
		}
	}
	for _, t := range f.Ledger.Tests {
		test := testDetails{Name: visible(results.TestPath(t))}
		// A test that is gone, as when the suite was minimised meanwhile, gives way to the first input.
		if in, err := f.Input(results.TestPath(t)); err == nil {
			test.Values = values(&in)
		}
		d.Tests = append(d.Tests, test)
	}
	for i := range f.Ledger.Inputs {
		d.Inputs = append(d.Inputs, values(&f.Ledger.Inputs[i]))
	}
	return d
}

// miss is a row of the branches to look at first.
type miss struct {
	outcomeDetails
	Number      int
	Text, Place string
}

// misses ranks the missed outcomes of reached branches by what they guard, and counts them.
func misses(sites []*site, strategy string) (first []miss, count int) {
	var list []*site
	for _, s := range sites {
		_, isMissed := s.missed()
		if isMissed && s.Branches {
			list = append(list, s)
		}
	}
	slices.SortStableFunc(list, func(a, b *site) int { return slices.Compare(b.worth(), a.worth()) })
	for _, s := range list[:min(len(list), maxMissed)] {
		side, _ := s.missed()
		first = append(first, miss{s.outcome(side, strategy), s.number, s.text(), fmt.Sprintf("%s:%d", s.source.name, s.line)})
	}
	return first, len(list)
}
