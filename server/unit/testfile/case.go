package testfile

import (
	"regexp"
	"slices"
	"strings"

	"fizz/server/unit/ctype"
	"fizz/server/unit/driver"
	"fizz/server/unit/plan"
)

// Case is one function of a test file.
type Case struct {
	// Name is unique once the case is in a File.
	Name string
	// Comment, unless empty, stands above it.
	Comment string
	Lines   []string
}

// NewTest spells a test that checks what two runs of it have seen. When says what it shows.
func NewTest(p *plan.Plan, test *plan.Value, seen []*driver.Observation, when string) *Case {
	result := p.Fresh("result", nil)
	// The checks say which strings need a name.
	c := checker{body: newBody(p, false, func(*plan.Value) bool { return false }), memory: seen, test: test}
	c.setUp(test)
	c.all(result)
	if len(c.checks) == 0 {
		c.unchanged = true
		c.all(result)
	}
	b := newBody(p, false, func(v *plan.Value) bool { return !c.mentioned[v] })
	b.names = c.names
	for _, name := range c.names {
		b.taken[name] = true
	}
	call := b.setUp(test)

	name := test.Function.Name
	uses := regexp.MustCompile(`\b` + result + `\b`)
	switch {
	case !slices.ContainsFunc(c.checks, func(check string) bool { return uses.MatchString(strings.SplitN(check, `"`, 2)[0]) }):
		b.line("%s;", call)
	default:
		b.line("%s = %s;", test.Function.Type.Elem.Passed().Declare(result), call)
		if simple := simpleResult.FindStringSubmatch(c.checks[0]); simple != nil && simple[1] == result {
			name += " returns " + simple[2]
		}
	}
	if when != "" {
		name += " when " + when
	}
	return &Case{Name: "test_" + identifier(name), Lines: append(b.lines, c.checks...)}
}

var simpleResult = regexp.MustCompile(`^CHECK_(?:INT|UNSIGNED|POINTER)\((\w+), (-?\d{1,4}|[A-Z]\w+|true|false)\);$`)

// NewReproducer spells a test that ends in a fault.
func NewReproducer(p *plan.Plan, test *plan.Value, harm plan.Harm) *Case {
	b := newBody(p, true, func(*plan.Value) bool { return true })
	call := b.setUp(test)
	if result := test.Function.Type.Elem; result.Kind == ctype.Void {
		b.line("%s;", call)
	} else { // or else an optimiser may drop the call
		kept := *result.Passed()
		kept.Volatile = true
		b.line("%s = %s;", kept.Declare(p.Fresh("result", nil)), call)
		b.line("(void)%s;", p.Fresh("result", nil))
	}
	return &Case{Name: "test_" + identifier(test.Function.Name+" has "+harm.String()), Lines: b.lines}
}

var (
	cast     = regexp.MustCompile(`\((const |unsigned |struct )*\w+ ?\*+\)|\((unsigned )?(\w+_t|int|char|long|short|float|double|unsigned)\)`)
	negative = regexp.MustCompile(`(^|[ (])-(\w)`)
	notWord  = regexp.MustCompile(`[^A-Za-z0-9]+`)
	symbols  = strings.NewReplacer(
		`'\0'`, " nul ", `'\n'`, " newline ", `'\t'`, " tab ", `'\r'`, " return ", `'\\'`, " backslash ", `' '`, " space ",
		`'"'`, " quote ", `'\"'`, " quote ", `'\''`, " apostrophe ", `','`, " comma ", `'.'`, " dot ", `':'`, " colon ",
		`';'`, " semicolon ", `'-'`, " minus ", `'+'`, " plus ", `'*'`, " star ", `'/'`, " slash ", `'='`, " equals ",
		`'['`, " bracket ", `']'`, " end bracket ", `'{'`, " brace ", `'}'`, " end brace ", `'('`, " paren ", `')'`, " end paren ",
		`'#'`, " hash ", `'$'`, " dollar ", `'%'`, " percent ", `'_'`, " underscore ",
		" + ", " plus ", " - ", " minus ", " * ", " times ", " / ", " over ", " % ", " mod ", " & ", " and ",
	)
)

// longestName keeps the first line of a test within 100 columns.
const longestName = 72

// identifier turns words and C into part of a name.
func identifier(text string) string {
	text = negative.ReplaceAllString(symbols.Replace(cast.ReplaceAllString(text, "")), "$1 minus $2")
	words := strings.Split(strings.Trim(notWord.ReplaceAllString(text, "_"), "_"), "_")
	// The end says how the condition came out, so the cut is made before that.
	const ending = 3
	for len(strings.Join(words, "_")) > longestName && len(words) > 2*ending {
		words = slices.Delete(words, len(words)-ending-1, len(words)-ending)
	}
	return strings.Join(words, "_")
}
