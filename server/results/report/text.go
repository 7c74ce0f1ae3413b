package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"fizz/server/results"
	"fizz/server/results/output"
	"fizz/server/target/trace"
)

// The page shows this much of an input.
const (
	maxValues = 48
	maxBytes  = 256
)

// visible escapes what is not UTF-8, and the characters that would hide or reorder text.
func visible(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || r != '\t' && r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

// functionName spells a C++ string as its users do.
func functionName(name string) string {
	const longString = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
	return visible(strings.ReplaceAll(name, longString, "std::string"))
}

// quote spells bytes as a string, with \x for each that is not plain ASCII.
func quote(data []byte) string {
	b := []byte{'"'}
	for i := range data {
		one := strconv.QuoteToASCII(string(data[i : i+1]))
		b = append(b, one[1:len(one)-1]...)
	}
	return string(append(b, '"'))
}

// dictionaryWord spells bytes as a line of a dictionary, which knows no escape but \x.
func dictionaryWord(data []byte) string {
	word := `"`
	for _, c := range data {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			word += fmt.Sprintf(`\x%02x`, c)
		} else {
			word += string(rune(c))
		}
	}
	return word + `"`
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func plural[N int | uint32 | uint64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return comma(n) + " " + noun
}

func duration(seconds float64) string {
	if seconds < 100 {
		return strconv.FormatFloat(seconds, 'g', 3, 64) + " s"
	}
	return (time.Duration(seconds) * time.Second).String()
}

// Percent is never rounded up to 100.
func (s share) Percent() string {
	if s.Total == 0 {
		return "–"
	}
	return strconv.FormatFloat(float64(s.Covered*1000/s.Total)/10, 'f', -1, 64) + "%"
}

func (s share) String() string { return comma(s.Covered) + " of " + comma(s.Total) }

func comma[N int | uint32 | uint64](n N) string { return humanize.Comma(int64(n)) }

var typeNames = [trace.TypeCount]string{
	"byte", "bool", "uchar", "char", "ushort", "short", "uint", "int", "uint64", "int64", "uint128", "int128",
	"float", "double", "letter",
}

// value is a typed value of an input or, without a type, a remark.
type value struct {
	Type string `json:"t,omitempty"`
	Text string `json:"v"`
}

func values(in *output.LedgerInput) (list []value) {
	shown := 0
	for t, text := range results.Values(in) {
		if len(list) == maxValues {
			break
		}
		c := in.Bytes[shown]
		if t.Size() == 1 && t != trace.Bool && c >= ' ' && c < 0x7f {
			text += " " + strconv.QuoteRune(rune(c))
		}
		list, shown = append(list, value{typeNames[t], text}), shown+t.Size()
	}
	if len(in.Types) == 0 && len(in.Bytes) > 0 {
		shown = min(len(in.Bytes), maxBytes)
		list = append(list, value{plural(in.Size, "byte"), quote(in.Bytes[:shown])})
	}
	if in.Size > shown {
		return append(list, value{Text: fmt.Sprintf("and %s more", plural(in.Size-shown, "byte"))})
	}
	if len(list) == 0 {
		return []value{{Text: "the empty input"}}
	}
	return list
}
