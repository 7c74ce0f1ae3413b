package change

import (
	"regexp"
	"strings"
	"unicode"

	"fizz/server/target/csource"
	"fizz/server/target/program"
)

const (
	// Shorter parts of names match by chance.
	shortestPart = 3
	// The labels of a case are looked for up to labelLines before its first statement.
	labelLines = 2
)

var (
	// namePart splits at underscores and digits, and camelPart also where a small letter meets a capital.
	namePart  = regexp.MustCompile(`[A-Za-z]+`)
	camelPart = regexp.MustCompile(`[A-Z][a-z]+|[a-z]+|[A-Z]+`)
	// label finds the last part of a constant's name.
	label = regexp.MustCompile(`\bcase\s+\w*_([A-Z]{2,})\s*:`)
)

// Names guesses from the names in the source which words of the input lead there. Programs call things
// what their input does, so "while" is a good guess for `case TK_WHILE:`, and "<!ENTITY" for parseEntityDecl.
// It may be used concurrently.
type Names struct {
	program *program.Program
	// known has the words of the dictionary and of the program, by their letters in lower case.
	known map[string][]string
}

// NewNames returns the guesser for a program and the user's dictionary.
func NewNames(p *program.Program, dictionary [][]byte) *Names {
	n := &Names{program: p, known: map[string][]string{}}
	add := func(word string) {
		letters := strings.ToLower(strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }))
		if len(letters) >= shortestPart {
			n.known[letters] = append(n.known[letters], word)
		}
	}
	for _, word := range dictionary {
		add(string(word))
	}
	for _, word := range p.Words {
		add(word)
	}
	return n
}

// At returns the words for an outcome: from its function's name, its condition, and the start of the code that it leads to.
func (n *Names) At(outcome uint32) [][]byte {
	site := &n.program.Sites[outcome/2]
	code := site.Function + ";\n"
	if text := n.program.Text(site.Path); text != nil {
		code += text.Line(site.Line) + "\n"
	}
	target := &n.program.Blocks[site.Targets()[outcome&1]]
	if text := n.program.Text(target.Path); text != nil && site.Branches {
		first, last := int(target.First.Line), int(target.First.Line)
		if site.Case {
			first -= labelLines
		}
		for line := first; line <= last; line++ {
			code += text.Line(line) + "\n"
		}
	}
	return distinct(n.in(code))
}

func (n *Names) in(code string) (words []string) {
	text := newStatements(csource.New([]byte(code)))
	for line := 1; line <= text.Lines(); line++ {
		words = text.appendWords(words, line, false)
	}
	for _, t := range text.tokens {
		if t.Kind != csource.Name {
			continue
		}
		name := text.word(t)
		for _, part := range append(namePart.FindAllString(name, -1), camelPart.FindAllString(name, -1)...) {
			words = append(words, n.known[strings.ToLower(part)]...)
		}
	}
	// A scanner that a tool has made has its keywords in no string.
	for _, m := range label.FindAllStringSubmatch(code, -1) {
		words = append(words, strings.ToLower(m[1]))
	}
	return words
}
