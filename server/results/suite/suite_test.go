package suite_test

import (
	"encoding/xml"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"fizz/server/results/suite"
	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

type testcase struct {
	CoversError bool     `xml:"coversError,attr"`
	Inputs      []string `xml:"input"`
}

func parse(t *testing.T, data []byte) (c testcase) {
	t.Helper()
	require.NoError(t, xml.Unmarshal(data, &c))
	return c
}

func TestLayout(t *testing.T) {
	values := []trace.Value{{Type: trace.Int16}, {Offset: 2, Type: trace.Bool}}
	require.Equal(t, `<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<!DOCTYPE testcase PUBLIC "+//IDN sosy-lab.org//DTD test-format testcase 1.1//EN" "https://sosy-lab.org/test-format/testcase-1.1.dtd">
<testcase coversError="true">
  <input type="short">-2</input>
  <input type="bool">0</input>
</testcase>
`, string(suite.Test([]byte{0xfe, 0xff, 2}, values, true)))
	require.Equal(t, testcase{}, parse(t, suite.Test(nil, nil, false)))
}

func TestSpecialFloats(t *testing.T) {
	for want, f := range map[string]float64{
		"nan": math.NaN(), "inf": math.Inf(1), "-inf": math.Inf(-1), "-0.0": math.Copysign(0, -1), "0": 0,
	} {
		input := make([]byte, 12)
		values := []trace.Value{{Type: trace.Float32}, {Offset: 4, Type: trace.Float64}}
		values[0].Store(input, uint64(math.Float32bits(float32(f))))
		values[1].Store(input, math.Float64bits(f))
		require.Equal(t, []string{want, want}, parse(t, suite.Test(input, values, false)).Inputs)
	}
}

func TestValuesRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var input []byte
	var values []trace.Value
	for range 20000 {
		v := trace.Value{Offset: uint32(len(input)), Type: trace.Type(random.IntN(int(trace.Letter)))}
		values = append(values, v)
		for range v.Type.Size() {
			// Mostly the bytes that extremes are made of.
			input = append(input, []byte{0, 0xff, 0x7f, 0x80, byte(random.Uint32())}[random.IntN(5)])
		}
	}
	texts := parse(t, suite.Test(input, values, false)).Inputs
	require.Len(t, texts, len(values))
	for i, v := range values {
		switch {
		case v.Type == trace.Bool:
			require.Equal(t, strconv.Itoa(int(input[v.Offset]&1)), texts[i])
		case v.Type.Float():
			requireFloat(t, v.Type, v.Load(input), texts[i])
		default:
			requireInteger(t, v.Type, input[v.Offset:v.End()], texts[i])
		}
	}
}

func requireFloat(t *testing.T, typ trace.Type, bits uint64, text string) {
	t.Helper()
	want := math.Float64frombits(bits)
	if typ == trace.Float32 {
		want = float64(math.Float32frombits(uint32(bits)))
	}
	if math.IsNaN(want) {
		require.Equal(t, "nan", text)
		return
	}
	got, err := strconv.ParseFloat(text, 8*typ.Size())
	require.NoError(t, err)
	require.Equal(t, math.Float64bits(want), math.Float64bits(got), text)
}

func requireInteger(t *testing.T, typ trace.Type, want []byte, text string) {
	t.Helper()
	n, ok := new(big.Int).SetString(text, 10)
	require.True(t, ok, text)
	require.Equal(t, typ.Signed() && want[len(want)-1] >= 0x80, n.Sign() < 0, text)
	if n.Sign() < 0 {
		n.Add(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(want))))
	}
	got := n.FillBytes(make([]byte, len(want)))
	slices.Reverse(got)
	require.Equal(t, want, got, text)
}

func TestMetadata(t *testing.T) {
	m := suite.Metadata{Specification: suite.CoverError, ProgramFile: `a <b> & "%s".c`, ProgramHash: "ab", Bits: 32}
	data := m.XML(time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC))
	require.True(t, strings.HasPrefix(strings.Split(string(data), "\n")[1], "<!DOCTYPE test-metadata "))

	var file struct {
		Fields []struct {
			XMLName xml.Name
			Text    string `xml:",chardata"`
		} `xml:",any"`
	}
	require.NoError(t, xml.Unmarshal(data, &file))
	var got []string
	for _, f := range file.Fields {
		got = append(got, f.XMLName.Local+"="+f.Text)
	}
	require.Equal(t, []string{
		"sourcecodelang=C", "producer=fizz", "specification=" + suite.CoverError,
		"programfile=" + m.ProgramFile, "programhash=ab", "entryfunction=main",
		"architecture=32bit", "creationtime=2026-01-02T03:04:05+00:00",
	}, got)
}

func BenchmarkTest(b *testing.B) {
	values := make([]trace.Value, 600_000)
	input := make([]byte, 4*len(values))
	for i := range values {
		values[i] = trace.Value{Offset: uint32(4 * i), Type: trace.Int32}
		values[i].Store(input, uint64(i)*2654435761)
	}
	for b.Loop() {
		suite.Test(input, values, false)
	}
}

func TestStringsRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var input []byte
		var values []trace.Value
		for i := range abi.StringLetters + 1 { // the last is a string that the run did not finish
			input = append(input, byte(' '+random.IntN(96)))
			values = append(values, trace.Value{Offset: uint32(i), Type: trace.Letter})
		}
		written := suite.Test(input, values, false)
		require.Regexp(t, `^\[[!#-&(-~][!-~]*\]$`, fmt.Sprint(parse(t, written).Inputs))
		literals, err := suite.Parse(written)
		require.NoError(t, err)
		var again []byte
		for _, l := range literals {
			again = l.Append(again, trace.Letter)
		}
		require.Equal(t, written, suite.Test(again, values[:abi.StringLetters], false))
	}
}
