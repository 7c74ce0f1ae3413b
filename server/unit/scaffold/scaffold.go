// Package scaffold writes the C that stands around the code under test: the macros that redirect its
// calls, the stubs and the helpers. The driver and the test files share it, and so behave alike.
package scaffold

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"fizz/server/unit/ctype"
	"fizz/server/unit/plan"
	"fizz/server/unit/source"
)

//go:embed c/helpers.c
var helpers string

var identifier = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|//.*|\w+`)

// piece is a part of c/helpers.c.
type piece struct{ name, text string }

// Helpers returns the pieces that some code needs, but for those that it has already.
func Helpers(code string, has ...string) string {
	var texts []string
	for _, each := range piecesFor(code, has) {
		texts = append(texts, each.text)
	}
	return strings.Join(texts, "\n")
}

// HelpersAround returns the pieces that go before and after the code under test. The latter are
// the macros for whose names that code has macros of its own.
func HelpersAround(code string, macros map[string]bool) (before, after string) {
	var texts []string
	for _, each := range piecesFor(code, nil) {
		if macros[each.name] && strings.HasPrefix(each.text, "#define") {
			after += fmt.Sprintf("#undef %s\n%s", each.name, each.text)
		} else {
			texts = append(texts, each.text)
		}
	}
	return strings.Join(texts, "\n"), after
}

func piecesFor(code string, has []string) (needed []piece) {
	used := map[string]bool{}
	note := func(text string) {
		for _, word := range identifier.FindAllString(text, -1) {
			used[word] = true
		}
	}
	note(code)
	used["unit_realloc"] = used["unit_realloc"] || used["unit_free"]
	for _, each := range slices.Backward(strings.Split(helpers, "// piece: ")[1:]) { // each uses only earlier ones
		name, text, _ := strings.Cut(each, "\n")
		if used[name] && !slices.Contains(has, name) {
			note(text)
			needed = append(needed, piece{name, strings.TrimSpace(text) + "\n"})
		}
	}
	slices.Reverse(needed)
	return needed
}

// Redirects returns the macros that go before the code under test.
func Redirects(p *plan.Plan) string {
	var b strings.Builder
	for _, name := range p.Allocators {
		fmt.Fprintf(&b, "#define %s unit_%[1]s\n", name)
	}
	for _, s := range p.Stubs {
		switch {
		case s.Name == "printf" || s.Name == "scanf": // these names also stand in attributes
			fmt.Fprintf(&b, "#define %s(...) %s(__VA_ARGS__)\n", s.Name, s.Symbol)
		case s.Name != s.Symbol:
			fmt.Fprintf(&b, "#define %s %s\n", s.Name, s.Symbol)
		}
	}
	if p.File.Names["main"] {
		fmt.Fprintf(&b, "#define main %s\n", p.Fresh("code_main", nil))
	}
	return b.String()
}

// Dialect is how the stubs of the driver and those of a test file differ.
type Dialect struct {
	// Struct begins the types of a stub's record.
	Struct string
	// End is the statement by which a stub does not return.
	End string
}

// Definitions returns what goes after the code under test: all that it uses and does not define.
func Definitions(p *plan.Plan, d Dialect) string {
	var b strings.Builder
	if p.File.Names["main"] {
		b.WriteString("#undef main\n")
	}
	for _, f := range p.Functions {
		if f.InlineOnly && !f.System {
			fmt.Fprintf(&b, "extern %s;\n", f.Type.Declare(f.Name))
		}
	}
	for _, v := range p.File.Variables {
		if !v.Defined && v.Target == nil {
			defineVariable(&b, v)
		}
	}
	for _, v := range p.File.Variables {
		if v.Target != nil {
			fmt.Fprintf(&b, "%s = &%s;\n", v.Type.Declare(v.Name), v.Target.Name)
		}
	}
	for _, s := range p.Stubs {
		b.WriteString("\n")
		if s.Name == s.Symbol && p.File.Macros[s.Name] {
			fmt.Fprintf(&b, "#undef %s\n", s.Name)
		}
		defineRecord(&b, s, d)
		defineStub(&b, s, d)
	}
	return b.String()
}

// unknownLength is given to an array that is declared without one. Any byte can index it.
const unknownLength = 256

func defineVariable(b *strings.Builder, v *source.Variable) {
	switch t := v.Type; {
	case t.Kind == ctype.Array && t.Len == 0:
		fmt.Fprintf(b, "%s;\n", ctype.ArrayOf(t.Elem, unknownLength).Declare(v.Name))
	case t.Size == 0: // C has no way to define a variable of an incomplete type
		fmt.Fprintf(b, "long long unit_variable_%s[%d] __asm__(\"%[1]s\");\n", v.Name, unknownLength)
	case t.Name == "" && t.Kind != ctype.Pointer && t.Kind != ctype.Array:
		fmt.Fprintf(b, "__typeof__(%s) %[1]s;\n", v.Name)
	default:
		fmt.Fprintf(b, "%s;\n", t.Declare(v.Name))
	}
}
