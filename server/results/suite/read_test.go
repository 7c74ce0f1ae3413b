package suite_test

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"fizz/server/results/suite"
	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

func TestLiterals(t *testing.T) {
	for _, c := range []struct {
		text string
		as   trace.Type
		want string
	}{
		{" 258\r\n", trace.Int16, "0201"},
		{"+5", trace.Int8, "05"},
		{"0XfF", trace.Uint16, "ff00"},
		{"0x1f", trace.Float32, "0000f841"},
		{"010", trace.Int8, "08"},
		{"1UL", trace.Uint32, "01000000"},
		{"-1", trace.Uint32, "ffffffff"},
		{"-2ll", trace.Int128, "feffffffffffffffffffffffffffffff"},
		{"18446744073709551615ULL", trace.Int128, "ffffffffffffffff0000000000000000"},
		{"-18446744073709551617", trace.Int128, "fffffffffffffffffeffffffffffffff"},
		{"4294967297", trace.Int32, "01000000"},
		{"256", trace.Bool, "01"},
		{"0.5", trace.Bool, "01"},
		{"True", trace.Bool, "01"},
		{"'a'", trace.Int32, "61000000"},
		{"' '", trace.Int8, "20"},
		{`'\n'`, trace.Int8, "0a"},
		{`'\0'`, trace.Int8, "00"},
		{`'\''`, trace.Int8, "27"},
		{`'\xff'`, trace.Int16, "ffff"},
		{"1.5f", trace.Float32, "0000c03f"},
		{"0x1.8p1", trace.Float64, "0000000000000840"},
		{"-3.9", trace.Int8, "fd"},
		{"1e2L", trace.Int8, "64"},
		{"-0.0", trace.Float32, "00000080"},
		{"-inf", trace.Float32, "000080ff"},
		{"1e999", trace.Float64, "000000000000f07f"},
		{"-NaN", trace.Float32, "0000c07f"},
		{"1.00000005960464477539062500001", trace.Float32, "0100803f"}, // rounding twice would give 1
	} {
		l, err := suite.ParseLiteral(c.text)
		require.NoError(t, err)
		require.Equal(t, c.want, hex.EncodeToString(l.Append(nil, c.as)), c.text)
	}
}

const foreignTest = `<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<!DOCTYPE testcase PUBLIC "+//IDN sosy-lab.org//DTD test-format testcase 1.0//EN" "testcase-1.0.dtd">
<testcase><!-- é -->
  <input variable="x" type="unsigned long">1</input>
  <input>
    '&lt;'
  </input>
  <input type="my_t"><![CDATA[3]]></input>
</testcase>`

func TestParseAsSaved(t *testing.T) {
	windows := "\ufeff" + strings.ReplaceAll(foreignTest, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(strings.Replace(windows, "UTF-8", "UTF-16", 1))
	require.NoError(t, err)
	latin := strings.NewReplacer("UTF-8", "ISO-8859-1", "é", "\xe9").Replace(foreignTest)
	for _, text := range []string{foreignTest, windows, wide, latin, "\n" + foreignTest} {
		require.True(t, suite.IsTest([]byte(text)))
		literals, err := suite.Parse([]byte(text))
		require.NoError(t, err)
		var got []byte
		for _, l := range literals {
			got = l.Append(got, trace.Uint8)
		}
		require.Equal(t, "\x01<\x03", string(got))
		require.Equal(t, trace.Uint64, literals[0].Claimed)
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "no <testcase>",
		"<test-metadata/>":                 "<test-metadata>",
		"<testcase>\n<input>1</input>":     "line 2: unexpected EOF",
		"<testcase>\n\n<input>x1</input>":  `line 3: the value "x1"`,
		"<testcase><input/></testcase>":    `the value ""`,
		"<testcase><input>&bomb;</input>":  "entity",
		`<?xml encoding="klingon"?><a/>`:   "klingon",
		strings.Repeat("<testcase>", 1000): "nested",
		"<testcase><input>" + strings.Repeat("9", 5000) + "</input>": "longer than 4096",
	} {
		_, err := suite.Parse([]byte(text))
		require.ErrorContains(t, err, want)
	}
}

// interpreter reads commands whose operands' types depend on them, and ends at one that is invalid.
func interpreter(m *fake.Machine) {
	read := func(origin uint32, t trace.Type) (bits uint64) {
		m.Call(origin, func() { bits = m.Read(t) })
		return bits
	}
	for {
		command := read(1, trace.Uint8)
		if command == 0 || command > 4 {
			return
		}
		read(1+uint32(command), []trace.Type{trace.Int16, trace.Float32, trace.Uint64, trace.Int8}[command-1])
	}
}

func TestConvertTakesFewRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var input []byte
	for range 3000 {
		command := random.IntN(4)
		input = append(input, byte(command+1))
		for range []int{2, 4, 8, 1}[command] {
			input = append(input, byte(random.IntN(100)))
		}
	}
	r := fake.Execute(interpreter, input)
	own := string(suite.Test(r.Input, r.Values, false))
	types := regexp.MustCompile(` type="[^"]*"`)
	for _, c := range []struct {
		text string
		runs uint64
	}{
		{own, 1},
		{types.ReplaceAllString(own, ""), 12},
		{types.ReplaceAllString(own, ` type="long"`), 12},
		{strings.Replace(own, "</testcase>", "<input>7</input></testcase>", 1), 1},
	} {
		literals, err := suite.Parse([]byte(c.text))
		require.NoError(t, err)
		runner := &fake.Runner{Program: interpreter}
		got, err := (&suite.Converter{Runner: runner}).Input(literals)
		require.NoError(t, err)
		require.Equal(t, r.Input, got)
		require.LessOrEqual(t, runner.Executions, c.runs)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(foreignTest))
	for _, value := range []string{"0x1p3f", `'\x7'`, "-077ull", "nan", "1e40"} {
		f.Add(fmt.Appendf(nil, `<testcase><input>2</input><input type="bool">%s</input></testcase>`, value))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		literals, err := suite.Parse(data)
		if err != nil {
			return
		}
		input, err := (&suite.Converter{Runner: &fake.Runner{Program: interpreter}}).Input(literals)
		require.NoError(t, err)
		want := []byte{}
		for i, v := range fake.Execute(interpreter, input).Values {
			if i < len(literals) {
				want = literals[i].Append(want, v.Type)
			}
		}
		require.Equal(t, want, input)
	})
}
