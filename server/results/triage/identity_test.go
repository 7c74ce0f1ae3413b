package triage

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/results/output"
	"fizz/server/target/program"
	"fizz/server/target/symbols"
)

// bugAt returns the abort at the @ in the body of a function, whose file is in a new folder.
func bugAt(t *testing.T, body string) *output.Finding {
	t.Helper()
	before, after, _ := strings.Cut("void f(int n) {\n"+body+"}\n", "@")
	path := filepath.Join(t.TempDir(), "p.c")
	require.NoError(t, os.WriteFile(path, []byte(before+after), 0o666))
	at := symbols.Frame{
		Function: "f", File: path, Path: path, Clang: true,
		Line: strings.Count(before, "\n") + 1, Column: len(before) - strings.LastIndex(before, "\n"),
	}
	b := blame(new(program.Program), output.Finding{Kind: output.KindAbort}, stack{at})
	return &b.Finding
}

func TestIDOutlastsEdits(t *testing.T) {
	for old, edited := range map[string]string{
		"if (n == 7) {\n@abort();\n}\n":            "// new\r\nif (n > 9) {\r\nabort();\r\n}\r\nif(n==7)\r\n{\r\n\tn++;\r\n\t@abort(); /* x */\r\n}\r\n",
		"if (n) {\n@abort();\n}\n":                 "if (n > 9) {\nabort();\n} else if (n) {\n@abort();\n}\n",
		"if (n)\n@abort();\n":                      "if (n > 9)\nabort();\nif (n)\n@abort();\n",
		"switch (n) {\ncase 1:\n@abort();\n}\n":    "switch (n) {\ncase 2:\nabort();\ncase 1:\nn++;\n@abort();\n}\n",
		"if (n) {\ng();\n} else {\n@abort();\n}\n": "if (!n) {\ng();\n} else {\nabort();\n}\nif (n) {\nh();\n} else {\n@abort();\n}\n",
		"@abort();\n":                              "@abort();\n}\nvoid g(int n) {\nabort();\n",
	} {
		require.Equal(t, bugAt(t, old).ID, bugAt(t, edited).ID, edited)
	}
}

func TestTwinLineIsNew(t *testing.T) {
	for _, c := range []struct {
		old, added string
		staysKnown bool
	}{
		{"if (n == 7) {\n@abort();\n}\n", "if (n > 9) {\n@abort();\n}\n", true},
		{"for (int i = 0; i < 3; i++)\n@check(i);\n", "for (int i = 0; i < n; i++)\n@check(i);\n", true},
		{"p = first();\n@check(p);\n", "p = second();\n@check(p);\n", true},
		{"p = first();\nif (!p)\n@abort();\n", "p = second();\nif (!p)\n@abort();\n", true},
		{"n++;\n@check(n);\n", "n++;\n@check(n);\n", false}, // nothing tells which is which
	} {
		old := bugAt(t, c.old)
		unmarked := func(code string) string { return strings.Replace(code, "@", "", 1) }
		for added, kept := range map[string]string{
			c.added + unmarked(c.old): unmarked(c.added) + c.old,
			unmarked(c.old) + c.added: c.old + unmarked(c.added),
		} {
			require.NotEqual(t, bugAt(t, kept).ID, bugAt(t, added).ID, added)
			require.False(t, Known{*old, {ID: old.ID}}.Has(bugAt(t, added)), added)
			require.Equal(t, c.staysKnown, Known{*old}.Has(bugAt(t, kept)), kept)
			require.Equal(t, c.staysKnown, Known{{ID: bugAt(t, kept).ID}}.Has(old), kept)
		}
	}
}

func TestAnyTextGivesAnID(t *testing.T) {
	for _, body := range []string{"@", "}}}\nelse @x", ")\ncase @", "{{{\nelse {\n@a:", "if\n}\nelse\n@(", "/*\n@"} {
		require.Regexp(t, findingID, bugAt(t, body).ID, body)
	}
}

func TestEntryWithoutIDHidesNoOtherBug(t *testing.T) {
	in := func(kind, function string) *output.Finding {
		at := symbols.Frame{Function: function, File: "p.c", Path: "/gone/p.c", Line: 4, Column: 2, Clang: true}
		b := blame(new(program.Program), output.Finding{Kind: kind}, stack{at})
		return &b.Finding
	}
	calls := []output.Frame{{Function: "read", Location: "p.c:4:2"}}
	hang := output.Finding{Name: "hang", Kind: output.KindHang, Stack: calls}
	require.True(t, Known{hang}.Has(in(output.KindHang, "read")))
	require.False(t, Known{hang, {Name: "hang"}}.Has(in(output.KindHang, "write")))

	abort := output.Finding{Name: "abort-p.c-4-2", Kind: output.KindAbort, Location: "p.c:4:2", Stack: calls}
	require.True(t, Known{abort}.Has(in(output.KindAbort, "read")))
	require.False(t, Known{abort, {Name: "abort"}}.Has(in(output.KindAbort, "write")))
	abort.Stale = true
	require.False(t, Known{abort}.Has(in(output.KindAbort, "read")))
}

func TestPlainName(t *testing.T) {
	for _, name := range []string{
		"put", "task.put", "put.cold", "put<a::b<int> >", "n::Box::put", "(anonymous namespace)::put[abi:cxx11]",
		"void Box<int>::put<char>(void (*)(int)) const", "f()::Local::put",
	} {
		require.Equal(t, "put", plainName(name), name)
	}
}
