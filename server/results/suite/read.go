package suite

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fizz/server/target/trace"
)

// The limits of a test. They admit the longest that a campaign with the default limits writes.
const (
	MaxTestSize = 256 << 20
	MaxValues   = 4 << 20
	maxDepth    = 16
)

// otherSpellings are type names that fizz reads in a test but never writes.
var otherSpellings = map[string]trace.Type{
	"_Bool": trace.Bool, "signed char": trace.Int8, "uchar": trace.Uint8, "ushort": trace.Uint16,
	"short int": trace.Int16, "unsigned short int": trace.Uint16, "unsigned": trace.Uint32, "uint": trace.Uint32,
	"long": trace.Int64, "long int": trace.Int64, "long long int": trace.Int64, "unsigned long": trace.Uint64,
	"unsigned long int": trace.Uint64, "unsigned long long int": trace.Uint64, "ulong": trace.Uint64,
	"char*": trace.Letter, "const char *": trace.Letter, "const char*": trace.Letter, "string": trace.Letter,
}

func withoutBOM(data []byte) io.Reader {
	return transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop))
}

// IsTest reports whether data begins as a test does.
func IsTest(data []byte) bool {
	head, _ := io.ReadAll(withoutBOM(data[:min(len(data), 4096)]))
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) && bytes.Contains(head, []byte("<testcase"))
}

// Parse reads the values of a test.
func Parse(data []byte) ([]Literal, error) {
	if len(data) > MaxTestSize {
		return nil, fmt.Errorf("it is larger than %d MiB", MaxTestSize>>20)
	}
	d := xml.NewDecoder(withoutBOM(data))
	d.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return r, nil // withoutBOM has already decoded it
		}
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(r), nil
	}
	literals, err := readTestcase(d)
	var syntax *xml.SyntaxError
	if err != nil && !errors.As(err, &syntax) {
		line, _ := d.InputPos()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	return literals, err
}

func readTestcase(d *xml.Decoder) (literals []Literal, err error) {
	var text []byte
	var claimed trace.Type
	for depth := 0; ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("there is no <testcase>")
		} else if err != nil {
			return nil, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			depth++
			if depth == 1 && t.Name.Local != "testcase" {
				return nil, fmt.Errorf("it holds <%.40s>, not <testcase>", t.Name.Local)
			} else if depth > maxDepth {
				return nil, fmt.Errorf("its elements are nested more than %d deep", maxDepth)
			}
			text, claimed = text[:0], claimedType(t.Attr)
		case xml.CharData:
			text = append(text, t...)
		case xml.EndElement:
			depth--
			switch {
			case depth == 0:
				return literals, nil
			case t.Name.Local != "input":
				continue
			case len(literals) >= MaxValues:
				return nil, fmt.Errorf("it has more than %d values", MaxValues)
			case claimed == trace.Letter:
				letters, err := lettersOf(string(text))
				if err != nil {
					return nil, err
				}
				literals = append(literals, letters...)
				continue
			}
			l, err := ParseLiteral(string(text))
			if err != nil {
				return nil, err
			}
			l.Claimed = claimed
			literals = append(literals, l)
		}
	}
}

func claimedType(attributes []xml.Attr) trace.Type {
	for _, a := range attributes {
		if a.Name.Local != "type" {
			continue
		}
		i := slices.Index(spellings[trace.Bool:], a.Value)
		if i >= 0 {
			return trace.Bool + trace.Type(i)
		}
		return otherSpellings[a.Value]
	}
	return trace.Untyped
}
