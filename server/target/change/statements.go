package change

import (
	"slices"

	"fizz/server/target/csource"
)

// statements is a source's tokens, but for the comments.
type statements struct {
	*csource.File
	tokens []csource.Token
}

func newStatements(text *csource.File) statements {
	isComment := func(t csource.Token) bool { return t.Kind == csource.Comment }
	return statements{text, slices.DeleteFunc(slices.Clone(text.Tokens()), isComment)}
}

func (s statements) word(t csource.Token) string { return s.Text[t.Start:t.End] }

// on returns the numbers of the first token of a line, and of the first after it.
func (s statements) on(line int) (first, end int) {
	from := func(offset int) int {
		i, _ := slices.BinarySearchFunc(s.tokens, offset, func(t csource.Token, offset int) int { return t.Start - offset })
		return i
	}
	bounds := s.Bounds(line)
	return from(bounds.Start), from(bounds.End)
}

func (s statements) separates(t csource.Token) bool {
	return t.Kind == csource.Directive || slices.Contains([]string{";", "{", "}"}, s.word(t))
}

// placesOf returns where a line runs. Braces do not count, since compilers give them the code of
// whatever jumps past them. A line without code of its own, such as a constant argument, runs with
// the nearest line of its statement that has some.
func (s statements) placesOf(line int, code map[int][]place) []place {
	first, end := s.on(line)
	says := func(t csource.Token) bool { return !s.separates(t) && s.word(t) != "else" }
	if !slices.ContainsFunc(s.tokens[first:end], says) {
		return nil
	}
	if len(code[line]) > 0 {
		return code[line]
	}
	for _, line := range slices.Concat(s.linesBefore(first), s.linesAfter(first)) {
		if len(code[line]) > 0 {
			return code[line]
		}
	}
	return nil
}

// longestStatement, in tokens, keeps the work on a generated table linear.
const longestStatement = 200

// linesBefore lists the lines of a statement backwards from a token. It leaves out what may run without
// that token: the head of an if or a loop, and the other arm of a conditional expression.
func (s statements) linesBefore(token int) (lines []int) {
	colons := 0
	for i := token; i >= max(token-longestStatement, 0) && !s.separates(s.tokens[i]); i-- {
		switch word := s.word(s.tokens[i]); {
		case i < token && s.endsHead(i):
			return lines
		case word == ":":
			colons++
		case word == "?" && colons > 0:
			colons--
		case colons == 0:
			lines = append(lines, s.LineAt(s.tokens[i].Start))
		}
	}
	return lines
}

// endsHead reports whether a token is the last before the body of an if, an else or a loop.
func (s statements) endsHead(token int) bool {
	if word := s.word(s.tokens[token]); word != ")" {
		return word == "else"
	}
	depth := 0
	for i := token; i > max(token-longestStatement, 0); i-- {
		switch s.word(s.tokens[i]) {
		case ")":
			depth++
		case "(":
			depth--
		}
		if depth == 0 {
			return slices.Contains([]string{"if", "for", "while"}, s.word(s.tokens[i-1]))
		}
	}
	return false
}

func (s statements) linesAfter(token int) (lines []int) {
	for i := token; i < min(token+longestStatement, len(s.tokens)) && !s.separates(s.tokens[i]); i++ {
		lines = append(lines, s.LineAt(s.tokens[i].Start))
	}
	return lines
}
