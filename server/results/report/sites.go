package report

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"fizz/server/results/output"
	"fizz/server/target/csource"
	"fizz/server/target/trace"
)

// site is a site of the ledger at its place in a file whose text the reader has.
type site struct {
	*output.LedgerSite
	csource.Expression
	source *source
	// line is where it is shown, and onLine its number there, from 1. testLine differs for a case, which
	// is shown at its label but tested at its switch.
	line, onLine, testLine int
	// subject is what the switch of a case is on.
	subject csource.Range
	// buffers is the call of strcmp or a relative whose result the site tests. That call has the site as outer.
	buffers, outer *site

	// step ends at it, in the first target that has it.
	step  int
	owner *function
	// uncounted says that it is in start-up's own code, and openToStartUp that start-up has a way to it.
	uncounted, openToStartUp bool
	// A macro can put several tests at one place. This is the nth of them, from 1.
	nth, testsAtPlace int
	// inMacro says that its text may be a macro, in which the test could be negated.
	inMacro bool
	// copiesCover has the outcomes that any copy of its function covered. Each module has its own
	// copy of a static function from a header, and a template has one for each instance.
	copiesCover [2]bool

	guards guards
}

// relateSites gives each site what it has to do with its function and with other sites.
func (r *Report) relateSites() {
	type place struct {
		source       *source
		line, column int
	}
	type test struct {
		place
		nth  int
		role string
		call bool
	}
	type placeInCopy struct {
		place
		function int
	}
	atPlace, covered := map[placeInCopy][]*site{}, map[test][2]bool{}
	testOf := func(s *site) test {
		return test{place{s.source, s.line, s.Column}, s.nth, s.Role, s.Operands == trace.Buffers}
	}
	seen := make([]bool, len(r.sites))
	for step := range r.ledger.Steps {
		number := r.ledger.Steps[step].Site - 1
		if number < 0 {
			continue
		}
		s := r.sites[number]
		s.openToStartUp = s.openToStartUp || r.reach.OpenToStartUp(step)
		if seen[number] {
			continue
		}
		seen[number] = true
		s.step, s.owner, s.uncounted = step, r.functionAt(step), r.reach.Uncounted(step)
		if s.owner != nil {
			s.owner.sites = append(s.owner.sites, s)
		}
		if s.Role == output.RoleCondition && s.Operands != trace.Buffers {
			key := placeInCopy{place{s.source, s.line, s.Column}, r.reach.Owner(step)}
			atPlace[key] = append(atPlace[key], s)
			s.nth = len(atPlace[key])
		}
		old := covered[testOf(s)]
		covered[testOf(s)] = [2]bool{old[0] || s.Outcomes[0].Covered, old[1] || s.Outcomes[1].Covered}
	}
	macros := r.macroNames()
	for _, s := range r.sites {
		s.copiesCover = covered[testOf(s)]
		if s.Role == output.RoleBranch {
			s.copiesCover = [2]bool{} // those of one macro cannot be told apart
		}
		if s.nth > 0 {
			s.testsAtPlace = len(atPlace[placeInCopy{place{s.source, s.line, s.Column}, r.reach.Owner(s.step)}])
		}
		s.inMacro = s.mayBeInMacro(macros)
	}
}

var (
	definition  = regexp.MustCompile(`^#\s*define\s+(\w+)`)
	leadingName = regexp.MustCompile(`^\w+`)
	// upperCase matches the names that custom gives to macros and constants, such as MAX or PNG_INFO_tRNS.
	upperCase = regexp.MustCompile(`^_*[A-Z]([A-Z\d]+|[A-Z\d]*_\w+)$`)
)

// macroNames has the macros that the sources define. Most headers are not among the sources.
func (r *Report) macroNames() map[string]bool {
	names := map[string]bool{}
	for _, s := range r.origins {
		for _, t := range s.Tokens() {
			if t.Kind != csource.Directive {
				continue
			}
			if m := definition.FindStringSubmatch(s.Code.Text[t.Start:t.End]); m != nil {
				names[m[1]] = true
			}
		}
	}
	return names
}

func (s *site) mayBeInMacro(macros map[string]bool) bool {
	hasOperator := s.Left.End > 0
	if s.Case || s.End == 0 || hasOperator || s.Role != output.RoleCondition && s.Role != output.RoleBranch {
		return false
	}
	// A plain value is tested with != 0, so any other comparison has been hidden.
	if s.Operands != trace.Buffers && s.Predicate != trace.NotEqual {
		return true
	}
	name := leadingName.FindString(s.source.Code.Text[s.Start:s.End])
	return s.testsAtPlace > 1 || macros[name] || upperCase.MatchString(name)
}

// missed returns the outcome that a reached site never had.
func (s *site) missed() (side int, ok bool) {
	if s.Outcomes[0].Covered {
		side = 1
	}
	decides := s.Role == output.RoleCondition || s.Role == output.RoleBranch
	return side, decides && s.Outcomes[0].Covered != s.Outcomes[1].Covered
}

// The states of a site or a line, which are also classes of the style sheet.
const (
	covered   = "full"
	partial   = "part"
	unreached = "none"
	unknown   = "open"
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
	case s.uncounted:
		return unknown
	default:
		return unreached
	}
}

// isToldByOuter reports whether a call of strcmp adds nothing to the test of its result, so that
// strcmp(a, b) == 0 reads as one condition.
func (s *site) isToldByOuter() bool { return s.outer != nil && s.outer.state() == s.state() }

// text is the site's code.
func (s *site) text() string {
	text := s.source.Spell(s.Range)
	if text == "" && !s.Case {
		text = fmt.Sprintf("the %s at column %d", s.Role, s.Column)
	}
	return visible(cmp.Or(text, "a switch"))
}

// lead has the words that must come before the text, if the site is only a part of that.
func (s *site) lead() string {
	switch {
	case s.Case && s.subject == s.Range && s.testsAtPlace > 1:
		return fmt.Sprintf("case %d of %d of", s.nth, s.testsAtPlace)
	case s.Case && s.subject == s.Range:
		return "a case of"
	case s.inMacro && s.testsAtPlace > 1:
		return fmt.Sprintf("test %d of %d in", s.nth, s.testsAtPlace)
	case s.inMacro:
		return "a test in"
	default:
		return ""
	}
}

func (s *site) fullText() string { return strings.TrimSpace(s.lead() + " " + s.text()) }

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
	case s.buffers != nil && s.Range == s.buffers.Range && s.Predicate == trace.NotEqual && !s.Pointers: // as in !strcmp(a, b)
		words = [2]string{"equal", "different"}
	}
	switch {
	case s.Outcomes[side].Covered:
		return words[side]
	case s.copiesCover[side]:
		return words[side] + " only in another copy of the function"
	case s.openToStartUp:
		return "never " + words[side] + " after start-up"
	default:
		return "never " + words[side]
	}
}
