// Package testfile writes tests as plain C that needs nothing of fizz.
package testfile

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fizz/server/unit/ctype"
	"fizz/server/unit/plan"
	"fizz/server/unit/scaffold"
	"fizz/server/unit/source"
)

// File is a file of tests, or of reproducers.
type File struct {
	Plan *plan.Plan
	// Path is where it will be.
	Path string
	// Faults says that its cases are reproducers.
	Faults bool
	// Preconditions are lines for the comment at its top.
	Preconditions []string
	Cases         []*Case
}

// Add adds a case, under a name of its own.
func (f *File) Add(c *Case) {
	taken := map[string]bool{}
	for _, other := range f.Cases {
		taken[other.Name] = true
	}
	c.Name = f.Plan.Fresh(c.Name, taken)
	f.Cases = append(f.Cases, c)
}

// Flags returns those that a compiler needs. The file has the macros itself.
func (f *File) Flags() []string {
	return append([]string{"-I."}, slices.DeleteFunc(slices.Clone(f.Plan.File.Flags), func(flag string) bool {
		return flag == "-I." || strings.HasPrefix(flag, "-D") && !strings.HasSuffix(flag, `\`)
	})...)
}

// Command returns the line that builds and runs the file.
func (f *File) Command() string {
	words, program := slices.Concat([]string{"cc"}, f.Flags(), []string{f.Path, "-lm"}), "tests"
	if f.Faults {
		words, program = append(words, "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"), "findings"
	}
	return fmt.Sprintf("%s -o %s && ./%[2]s", shellescape.QuoteCommand(words), program)
}

// Text returns the file's content.
func (f *File) Text() []byte {
	var b strings.Builder
	for _, flag := range f.Plan.File.Flags {
		if macro, defines := strings.CutPrefix(flag, "-D"); defines && !slices.Contains(f.Flags(), flag) {
			name, value, hasValue := strings.Cut(strings.ReplaceAll(macro, "\n", " "), "=")
			if !hasValue {
				value = "1"
			}
			fmt.Fprintf(&b, "#ifndef %s\n#define %s %s\n#endif\n", strings.Split(name, "(")[0], name, value)
		}
	}
	if f.Plan.File.Macros["assert"] { // the code was recorded with its checks
		b.WriteString("#undef NDEBUG\n")
	}
	fmt.Fprintf(&b, "%s#include \"%s\"\n", scaffold.Redirects(f.Plan), f.Plan.File.Path)
	cases := f.cases()
	if f.Plan.File.Macros["bool"] && f.Plan.File.Macros["__bool_true_false_are_defined"] {
		cases = strings.ReplaceAll(cases, "\n  _Bool ", "\n  bool ")
	}
	after := f.needs(cases) + scaffold.Definitions(f.Plan, scaffold.Dialect{Struct: "struct", End: "abort();"}) + cases + f.runner()
	early, late := scaffold.HelpersAround(b.String()+after, f.Plan.File.Macros)
	return seal(f.header() + "\n#include <stdarg.h>\n#include <stddef.h>\n\n" + early + "\n" + b.String() + late + after)
}

func (f *File) header() string {
	lines := []string{
		fmt.Sprintf("Tests of %s, written by fizz unit.", f.Plan.File.Path), "",
		"They record what the code does today, not what it should do. Read them before you trust them.",
	}
	if f.Faults {
		lines = []string{
			fmt.Sprintf("Faults in %s, found by fizz unit.", f.Plan.File.Path), "",
			"Each test here fails under ASan and UBSan until the code is mended. If no caller can do what",
			"one does, say so with an assert, or with the flag --assume.",
		}
	}
	lines = append(lines, "Names of tests as arguments run only those.", "", "\t"+f.Command())
	if len(f.Preconditions) > 0 {
		lines = append(lines, "", "Preconditions. fizz did not report the faults of calls that break these:")
		for _, precondition := range f.Preconditions {
			lines = append(lines, "\t"+precondition)
		}
	}
	var b strings.Builder
	for _, line := range lines {
		indent := " "
		if strings.HasPrefix(line, "\t") {
			indent = "   "
		}
		b.WriteString(strings.TrimSpace("//"+indent+ctype.Comment(line)) + "\n")
	}
	return b.String()
}

// needs returns the headers and the settings that the cases need after the code.
func (f *File) needs(cases string) string {
	var b strings.Builder
	if strings.Contains(cases, "_MAX") || strings.Contains(cases, "_MIN") {
		b.WriteString("#include <limits.h>\n")
	}
	// math.h would bring names that the code may use for its own.
	for _, macro := range [][2]string{{"NAN", "(0.0 / 0.0)"}, {"INFINITY", "(1.0 / 0.0)"}} {
		if strings.Contains(cases, macro[0]) && !f.Plan.File.Macros[macro[0]] {
			fmt.Fprintf(&b, "#define %s %s\n", macro[0], macro[1])
		}
	}
	if slices.ContainsFunc(f.Plan.Functions, func(each *plan.Function) bool { return each.Warns && each.Own }) {
		b.WriteString("#pragma GCC diagnostic ignored \"-Wunused-result\"\n#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n")
	}
	// A test may leave the address of its local variable in a global, which is reset before the next.
	if slices.ContainsFunc(f.Plan.Globals, func(g *plan.Global) bool { return g.Type.HasPointers() }) {
		b.WriteString("#if defined __GNUC__ && __GNUC__ >= 12\n#pragma GCC diagnostic ignored \"-Wdangling-pointer\"\n#endif\n")
	}
	return b.String()
}

func (f *File) cases() string {
	var b strings.Builder
	for _, c := range f.Cases {
		b.WriteString("\n")
		if c.Comment != "" {
			fmt.Fprintf(&b, "// %s\n", ctype.Comment(c.Comment))
		}
		fmt.Fprintf(&b, "static void %s(void) {\n  %s\n}\n", c.Name, strings.Join(c.Lines, "\n  "))
	}
	return b.String()
}

// forks reports whether each case needs a process: nothing else resets a static local variable, or outlives a fault.
func (f *File) forks() bool {
	return f.Faults || slices.ContainsFunc(f.Plan.File.Functions, func(each *source.Function) bool { return each.HasStatics })
}
