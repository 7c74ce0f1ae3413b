// Package export writes an output folder's tests in forms that need no fizz.
package export

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fizz/server/results"
	"fizz/server/results/output"
	"fizz/server/target/trace"
)

var (
	//go:embed c/runner.c
	runner string
	//go:embed c/nondet.c
	nondet string
	//go:embed c/harness.c
	harness string
	//go:embed c/loop.c
	loop string
	//go:embed c/afl.h
	aflMacros string
)

const (
	lineWidth = 88
	// mostPlaces are named in a warning.
	mostPlaces = 5
	// tablesHere is the line of runner.c that the tests replace.
	tablesHere = "#include \"tables.h\"\n"
)

// C returns a regression test that is to be written to path, and says how to build and run it.
func C(f *results.Folder, path string) (code []byte, advice string, err error) {
	if f.Source() == trace.Args {
		return nil, "", fmt.Errorf("the inputs of %s are made-up command lines, which could change any file in a test that "+
			"runs without fizz's confinement; run them with: fizz replay TARGET %[1]s", f.Path)
	}
	tests, ofSuite, findings, err := collect(f)
	if err != nil {
		return nil, "", err
	}
	p, source := programOf(f), f.Source()
	var tables bytes.Buffer
	fmt.Fprintf(&tables, "static const enum fizz_input fizz_input = FIZZ_%s;\n", strings.ToUpper(source.String()))
	fmt.Fprintf(&tables, "static const char fizz_input_name[] = %s;\n", literal([]byte(f.Summary.InputName)))
	tables.WriteString("static const char *const fizz_args[] = {")
	for _, arg := range p.args {
		fmt.Fprintf(&tables, "%s, ", literal([]byte(arg)))
	}
	tables.WriteString("NULL};\n\nstatic const struct fizz_test fizz_tests[] = {\n")
	for i := range tests {
		writeTest(&tables, &tests[i], source)
	}
	tables.WriteString("};\n")

	var b bytes.Buffer
	fmt.Fprintf(&b, "// %s\n//\n// Compile this file together with the %d-bit program under test, and run the result.\n",
		results.Signature, p.bits)
	if p.usesAFL {
		fmt.Fprintf(&b, "#if __INCLUDE_LEVEL__\n%s#else\n", aflMacros)
	}
	b.WriteString(strings.Replace(runner, tablesHere, tables.String(), 1))
	additions := map[trace.Source]string{trace.Nondet: nondet, trace.Harness: harness}[source]
	if p.usesAFL || p.usesHonggfuzz {
		additions += loop
	}
	b.WriteString(strings.ReplaceAll(additions, "#include \"runner.c\"\n", ""))
	writeStubs(&b, p.stubs)
	fmt.Fprintf(&b, "\n#if __SIZEOF_POINTER__ * 8 != %d\n#warning \"the tests were made for -m%[1]d, and may take other paths\"\n#endif\n", p.bits)

	advice = fmt.Sprintf("\nIt has %d of the suite's tests and %d of the findings' inputs. Build and run it with gcc or clang:\n\n"+
		"  %s\n  ./regression\n\nAdd --coverage to measure it with gcov.\n", ofSuite, findings, p.command(path))
	if slices.ContainsFunc(f.Summary.Findings, needsFailure) {
		advice += "\nWarning: it leaves out the findings that need an allocation to fail; check those with fizz replay.\n"
	}
	if len(p.unordered) > 0 {
		warning := fmt.Sprintf("%s reads two inputs in one expression, and C leaves the order of the reads unspecified. "+
			"With another compiler than clang the tests may get their values swapped, and pass although the bug is still there. "+
			"Read each input in a statement of its own.", strings.Join(p.unordered[:min(len(p.unordered), mostPlaces)], ", "))
		fmt.Fprintf(&b, "\n#ifndef __clang__\n#warning %s\n#endif\n", literal([]byte(warning)))
		advice += "\nWarning: " + shellescape.StripUnsafe(warning) + "\n"
	}
	if p.usesAFL {
		b.WriteString("#endif\n")
	}
	return b.Bytes(), advice, nil
}

func writeTest(b *bytes.Buffer, t *test, source trace.Source) {
	var flags []string
	if t.mayHang {
		flags = append(flags, "FIZZ_MAY_HANG")
	}
	if t.mustNotAbort {
		flags = append(flags, "FIZZ_MUST_NOT_ABORT")
	}
	if t.earlier {
		flags = append(flags, "FIZZ_EARLIER")
	}
	var lines [][]byte
	if source.Untyped() {
		for rest := t.Bytes; len(rest) > 0; {
			n := 0
			for width := 0; n < len(rest) && width < lineWidth && (n == 0 || rest[n-1] != '\n'); n++ {
				width += len(literal(rest[n:n+1])) - len(`""`)
			}
			lines, rest = append(lines, rest[:n]), rest[n:]
		}
	} else {
		for _, value := range results.Values(&t.LedgerInput) {
			if len(lines) == 0 || len(lines[len(lines)-1])+len(value) > lineWidth {
				lines = append(lines, nil)
			}
			lines[len(lines)-1] = append(lines[len(lines)-1], value+" "...)
		}
	}
	fmt.Fprintf(b, "    FIZZ_TEST(%s, %s,", literal([]byte(t.name)), cmp.Or(strings.Join(flags, " | "), "0"))
	if len(lines) == 0 {
		b.WriteString(` ""`)
	}
	for _, line := range lines {
		fmt.Fprintf(b, "\n      %s", literal(line))
	}
	b.WriteString("),\n")
}

// writeStubs defines the undefined symbols that fizz build filled in. Each gets its name from an asm
// label, so that it cannot clash with a declaration in a header. Each is weak, so that the program
// can define it later.
func writeStubs(b *bytes.Buffer, stubs []output.LedgerStub) {
	if len(stubs) > 0 {
		b.WriteString("\n// The program uses these, and nothing defined them.\n")
	}
	for i, s := range stubs {
		name, label := fmt.Sprintf("fizz_stub_%d", i), literal([]byte(s.Name))
		// The widest integer clears every register that a result can be in.
		result, body := "fizz_widest", "return 0;"
		switch {
		case s.Kind == "variable":
			fmt.Fprintf(b, "FIZZ_WEAK _Alignas(16) char %s[%d] __asm__(%s) = {0};\n", name, s.Bytes, label)
			continue
		case s.Kind == "noreturn":
			result, body = "void", "abort();"
		case s.Kind == "struct":
			result = "struct " + name
			body = fmt.Sprintf("return (%s){{0}};", result)
			fmt.Fprintf(b, "%s { char bytes[%d]; };\n", result, s.Bytes)
		case s.Kind == "float" && s.Bytes > 8:
			result = "long double"
		case s.Kind == "float":
			result = "double"
		}
		fmt.Fprintf(b, "FIZZ_WEAK %s %s(void) __asm__(%s);\n%[1]s %[2]s(void) { %[4]s }\n", result, name, label, body)
	}
}

// literal spells bytes as a C string. It uses octal escapes, because a hexadecimal escape would
// swallow any digits that follow it.
func literal(data []byte) string {
	b := []byte{'"'}
	for _, c := range data {
		switch {
		case c == '"' || c == '\\' || c == '?':
			b = append(b, '\\', c)
		case c == '\n':
			b = append(b, `\n`...)
		case c < ' ' || c > '~':
			b = append(b, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			b = append(b, c)
		}
	}
	return string(append(b, '"'))
}
