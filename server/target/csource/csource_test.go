package csource

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// marked returns the code of a text without its @, and the place of the @.
func marked(text string) (c *Code, line, column int) {
	at := strings.Index(text, "@")
	c = New([]byte(strings.Replace(text, "@", "", 1))).Code()
	line = c.LineAt(at)
	return c, line, at - c.Bounds(line).Start + 1
}

func TestFind(t *testing.T) {
	for text, want := range map[string]string{
		"if (x @< 100) y = 1;":                      "x < 100",
		"if (a && -b * 2 + f(c, d)[1] @>= *p || z)": "-b * 2 + f(c, d)[1] >= *p",
		"int hot = a @< b ? 1 : 2;":                 "a < b",
		"if (a) (*p) @== 3 ? f() : g();":            "(*p) == 3",
		"return (int)-x @!= (y & 4) & m;":           "(int)-x != (y & 4)",
		"if (a < b @== c < d)":                      "a < b == c < d",
		"if (x @& 1)":                               "x & 1",
		"if (!p->q.@flag && b)":                     "p->q.flag",
		"if (!@f(a, \")\"))":                        "f(a, \")\")",
		"return @x & 1;":                            "x & 1",
		"if (@*p)":                                  "*p",
		"if ((c @= next()))":                        "c = next()",
		"@while (n--) f();":                         "n--",
		"@for (i = 0; s[i]; i++)":                   "s[i]",
		"do { f(); @} while (more);":                "more",
		"ok = a @&& !b;":                            "b",
		"x = @MAX(a, b) + 1;":                       "MAX(a, b)",
		"if (a /* < */ @<\r\n\tb) // c":             "a < b",
		"\r\rif (c @== '\\'')":                      "c == '\\''",
		BOM + "int f(int a) { return a @> 1; }":     "a > 1",
		"/* \xe9\xff */\tif (caf\xc3\xa9 @> 1e-3)":  "caf\xc3\xa9 > 1e-3",
		"#define X (\\\r\n(\nif (a @< 2)":           "a < 2",
		"#if 0\ndon't\n#endif\nif (a @< 2)":         "a < 2",
		"if (lo@ng_name < 2)":                       "",
		"// a @< b":                                 "",
	} {
		c, line, column := marked(text)
		require.Equal(t, want, c.Spell(c.Find(line, column, false).Range), text)
	}
}

func TestSidesAndBranches(t *testing.T) {
	c, line, column := marked("while (a + 1 @<= b[2] && c)")
	e := c.Find(line, column, false)
	require.Equal(t, []string{"a + 1", "b[2]"}, []string{c.Spell(e.Left), c.Spell(e.Right)})
	require.Equal(t, "a + 1 <= b[2] && c", c.Spell(c.Find(1, 1, true).Range))
}

func TestCasesLeaveOutInnerSwitches(t *testing.T) {
	c, line, column := marked("@switch (a) { case ':': switch (b) { case 7: ; } case B + 1: default: ; } case 9:")
	var labels []string
	for _, r := range c.Cases(line, column) {
		labels = append(labels, c.Spell(r))
	}
	require.Equal(t, []string{"case ':'", "case B + 1"}, labels)
}

func TestMarkers(t *testing.T) {
	text := BOM + "# 1 \"a \\\"b.c\" 1 3\r\nint x;\r\n  #line 40\r\n#define N 3\r\n"
	require.Equal(t, []Marker{{1, 1, `a "b.c`}, {3, 40, ""}}, Markers([]byte(text)))
}

func FuzzFind(f *testing.F) {
	for _, text := range []string{"do { switch (a) { case 1: ; } } while (!a[1] < (b));", "for (", ") ] - switch", "\"\\", "do {"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		c := New(text).Code()
		for _, token := range c.Tokens() {
			line := c.LineAt(token.Start)
			column := token.Start - c.Bounds(line).Start + 1
			e := c.Find(line, column, column%2 == 0)
			for _, r := range append(c.Cases(line, column), e.Range, e.Left, e.Right) {
				require.True(t, r.Start <= r.End && r.End <= len(text))
			}
		}
	})
}
