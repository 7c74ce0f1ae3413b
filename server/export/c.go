// Package export writes an output folder's tests in forms that need no fizz.
package export

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fizz/server/output"
	"fizz/server/results"
	"fizz/server/trace"
)

var (
	//go:embed c/runner.c
	runner string
	//go:embed c/nondet.c
	nondet string
	//go:embed c/harness.c
	harness string
)

const (
	lineWidth = 88
	// tablesHere is the line of runner.c that the tests replace.
	tablesHere = "#include \"tables.h\"\n"
)

// C returns a regression test that is to be written to path, and says how to build and run it.
func C(f *results.Folder, path string) (code []byte, advice string, err error) {
	tests, findings, err := collect(f)
	if err != nil {
		return nil, "", err
	}
	p, source := programOf(f), f.Source()
	var tables bytes.Buffer
	fmt.Fprintf(&tables, "static const enum fizz_input fizz_input = FIZZ_%s;\n", strings.ToUpper(source.String()))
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
	b.WriteString(strings.Replace(runner, tablesHere, tables.String(), 1))
	addition := map[trace.Source]string{trace.Nondet: nondet, trace.Harness: harness}[source]
	b.WriteString(strings.Replace(addition, "#include \"runner.c\"\n", "", 1))
	fmt.Fprintf(&b, "\n#if __SIZEOF_POINTER__ * 8 != %d\n#warning \"the tests were made for -m%[1]d, and may take other paths\"\n#endif\n", p.bits)

	advice = fmt.Sprintf("\nIt has %d of the suite's tests and %d of the findings' inputs. Build and run it with gcc or clang:\n\n"+
		"  %s\n  ./regression\n\nAdd --coverage to measure it with gcov.\n", len(tests)-findings, findings, p.command(path))
	return b.Bytes(), advice, nil
}

func writeTest(b *bytes.Buffer, t *test, source trace.Source) {
	var flags []string
	if t.mayHang {
		flags = append(flags, "FIZZ_MAY_HANG")
	}
	if t.reachesError {
		flags = append(flags, "FIZZ_REACHED_ERROR")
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

// literal spells bytes as a C string. An octal escape, unlike a hexadecimal one, has an end.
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

// program is what the folder knows of the program under test.
type program struct {
	bits                 int
	sources, flags, args []string
	// needsClang says that it includes a header of libFuzzer.
	callsError, needsClang bool
}

func programOf(f *results.Folder) program {
	p := program{bits: 64, args: f.Summary.Args, callsError: f.Summary.ErrorReached}
	if l := f.Ledger; l != nil {
		p.bits, p.flags, p.args = l.Bits, l.Flags, l.Args
		for _, s := range l.Sources {
			p.needsClang = p.needsClang || bytes.Contains(s.Text, []byte("<fuzzer/"))
			if s.Unit {
				p.sources = append(p.sources, s.Path)
			}
		}
		for _, s := range l.Sites {
			p.callsError = p.callsError || s.Role == output.RoleError
		}
		return p
	}
	var metadata struct {
		File         string `xml:"programfile"`
		Architecture string `xml:"architecture"`
	}
	if data, _, err := f.Read(results.Metadata, 1<<20); err == nil && xml.Unmarshal(data, &metadata) == nil {
		if p.sources = []string{metadata.File}; metadata.Architecture == "32bit" {
			p.bits = 32
		}
	}
	return p
}

var checksOverflow = regexp.MustCompile(`^-fsanitize=.*(undefined|integer)`)

// command builds the test so that the program behaves as it did in the campaign.
func (p *program) command(path string) string {
	words := []string{"cc", "-g"}
	if p.needsClang {
		words[0] = "clang"
	}
	// Wrapping would hide an overflow from UBSan.
	if !slices.ContainsFunc(p.flags, checksOverflow.MatchString) {
		words = append(words, "-fwrapv")
	}
	if p.bits == 32 {
		words = append(words, "-m32")
	}
	if p.callsError {
		words = append(words, "-finstrument-functions") // see __cyg_profile_func_enter
	}
	files := append(slices.Clone(p.sources), path)
	if len(p.sources) == 0 {
		files = []string{"PROGRAM.c", path}
	}
	words = append(words, "-o", "regression")
	for _, file := range files {
		if strings.HasPrefix(file, "-") {
			file = "./" + file
		}
		words = append(words, file)
	}
	words = slices.Concat(words, p.flags, []string{"-lm"})
	if slices.ContainsFunc(p.sources, func(s string) bool { return slices.Contains([]string{".cc", ".cpp", ".cxx"}, filepath.Ext(s)) }) {
		words = append(words, "-lstdc++")
	}
	return shellescape.StripUnsafe(shellescape.QuoteCommand(words))
}
