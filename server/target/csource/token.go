package csource

import (
	"slices"
	"strings"
)

// BOM may begin a file. Clang counts it among the columns of line 1.
const BOM = "\xef\xbb\xbf"

// Kind is a kind of token.
type Kind uint8

// A Directive is a whole preprocessor line.
const (
	Punctuation Kind = iota
	Name
	Keyword
	Number
	Literal // a string or a character
	Comment
	Directive
)

// Token is a word of the source.
type Token struct {
	Range
	Kind Kind
}

func set(words string) map[string]bool {
	m := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		m[word] = true
	}
	return m
}

const typeWords = "void char short int long float double signed unsigned _Bool bool const volatile struct union enum "

var (
	types    = set(typeWords)
	keywords = set(typeWords + `if else while for do switch case default return goto break continue sizeof
		static extern typedef inline register`)
	operators = set("<<= >>= ... -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ::")
)

// Tokens returns all the tokens, comments and directives too.
func (f *File) Tokens() []Token {
	if f.tokens != nil {
		return f.tokens
	}
	lineStart := true
	for at := len(f.Text) - len(strings.TrimPrefix(f.Text, BOM)); at < len(f.Text); {
		c := f.Text[at]
		if c <= ' ' || c == '\\' {
			lineStart = lineStart || c == '\n' || c == '\r'
			at++
			continue
		}
		kind, size := scan(f.Text[at:], lineStart)
		f.tokens = append(f.tokens, Token{Range{at, at + size}, kind})
		at, lineStart = at+size, lineStart && kind == Comment
	}
	return f.tokens
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func inName(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c >= 0x80
}

func scan(s string, lineStart bool) (kind Kind, size int) {
	switch c := s[0]; {
	case strings.HasPrefix(s, "/*"):
		end := strings.Index(s[2:], "*/")
		if end >= 0 {
			return Comment, end + 4
		}
		return Comment, len(s)
	case strings.HasPrefix(s, "//"):
		return Comment, until(s, '\n')
	case c == '#' && lineStart:
		return Directive, directive(s)
	case c == '"' || c == '\'':
		return Literal, until(s, c)
	case isDigit(c) || c == '.' && len(s) > 1 && isDigit(s[1]):
		for size = 1; size < len(s); size++ {
			exponent := (s[size] == '+' || s[size] == '-') && strings.IndexByte("eEpP", s[size-1]) >= 0
			if !inName(s[size]) && s[size] != '.' && !exponent {
				break
			}
		}
		return Number, size
	case inName(c):
		for size < len(s) && inName(s[size]) {
			size++
		}
		if keywords[s[:size]] {
			return Keyword, size
		}
		return Name, size
	}
	size = min(3, len(s))
	for size > 1 && !operators[s[:size]] {
		size--
	}
	return Punctuation, size
}

// until returns the size of a token that ends with a closing quote, or else before its line's end.
func until(s string, quote byte) int {
	for i := 1; i < len(s); i++ {
		switch {
		case strings.HasPrefix(s[i:], "\\\r\n"):
			i += 2
		case s[i] == '\\':
			i++
		case s[i] == '\n' || s[i] == '\r':
			return i
		case s[i] == quote:
			return i + 1
		}
	}
	return len(s)
}

// directive ends before a comment that goes on into the next line.
func directive(s string) int {
	size := until(s, '\n')
	open := strings.LastIndex(s[:size], "/*")
	if open > 0 && !strings.Contains(s[open:size], "*/") && strings.Count(s[:open], `"`)%2 == 0 {
		return open
	}
	return size
}

// Code is the tokens that the compiler parses, with their brackets matched.
type Code struct {
	*File
	list []Token
	// partners has, for a bracket, the number of its other half, and otherwise the token's own.
	partners []int32
}

// Code prepares a file for Find.
func (f *File) Code() *Code {
	c := &Code{File: f, list: slices.DeleteFunc(slices.Clone(f.Tokens()), func(t Token) bool { return t.Kind >= Comment })}
	c.partners = make([]int32, len(c.list))
	var open [3][]int32 // each kind apart, so that the arms of an #if spoil little
	for i := range int32(len(c.list)) {
		c.partners[i] = i
		switch k := strings.Index("([{)]}", c.word(int(i))[:1]); {
		case k < 0:
		case k < 3:
			open[k] = append(open[k], i)
		case len(open[k-3]) > 0:
			last := len(open[k-3]) - 1
			c.partners[i], c.partners[open[k-3][last]] = open[k-3][last], i
			open[k-3] = open[k-3][:last]
		}
	}
	return c
}

// word returns the text of a token. Beyond either end of the file, it is a semicolon.
func (c *Code) word(i int) string {
	if i < 0 || i >= len(c.list) {
		return ";"
	}
	return c.Text[c.list[i].Start:c.list[i].End]
}
