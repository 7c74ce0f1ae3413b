package export

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"fizz/server/results/output"
	"fizz/server/target/csource"
)

// unorderedReads returns the places at which one expression reads two inputs in an order that C
// leaves open. fizz's clang reads them from left to right, and gcc may not.
func unorderedReads(sources []output.LedgerSource) (places []string) {
	var files []*csource.File
	for _, s := range sources {
		files = append(files, csource.New(s.Text))
	}
	readers := findReaders(files)
	for i, file := range files {
		for _, offset := range findUnordered(file, readers) {
			places = append(places, fmt.Sprintf("%s:%d", sources[i].Path, file.LineAt(offset)))
		}
	}
	return slices.Compact(places)
}

// readers has the functions and macros that read input, but for the nondet functions.
type readers map[string]bool

func (r readers) has(name string) bool {
	return r[name] || strings.HasPrefix(name, "__VERIFIER_nondet_")
}

var (
	macroDefinition = regexp.MustCompile(`(?s)^#\s*define\s+(\w+)(.*)`)
	word            = regexp.MustCompile(`\w+`)
)

func findReaders(files []*csource.File) readers {
	usedBy := map[string][]string{}
	for _, file := range files {
		function, braces, parentheses := "", 0, 0
		for _, token := range file.Tokens() {
			text := file.Text[token.Start:token.End]
			braces += map[string]int{"{": 1, "}": -1}[text]
			parentheses += map[string]int{"(": 1, ")": -1}[text]
			switch {
			case token.Kind == csource.Name && braces > 0:
				usedBy[text] = append(usedBy[text], function)
			case token.Kind == csource.Name && parentheses == 0:
				function = text
			case token.Kind == csource.Directive && macroDefinition.MatchString(text):
				macro := macroDefinition.FindStringSubmatch(text)
				for _, name := range word.FindAllString(macro[2], -1) {
					usedBy[name] = append(usedBy[name], macro[1])
				}
			}
		}
	}
	found := readers{}
	var add func(name string)
	add = func(name string) {
		for _, user := range usedBy[name] {
			if !found[user] {
				found[user] = true
				add(user)
			}
		}
	}
	for name := range usedBy {
		if found.has(name) {
			add(name)
		}
	}
	return found
}

// group is what has been seen since an opening bracket.
type group struct {
	// opener is the token before it.
	opener csource.Kind
	// calls says that it has the arguments of a reader, which come before that one's own read.
	calls bool
	// operand says that the current operand reads, and argument that an earlier argument does.
	operand, argument, any bool
}

// findUnordered returns the offsets of the reads that no sequence point parts from an earlier one.
func findUnordered(file *csource.File, reads readers) (offsets []int) {
	tokens := slices.DeleteFunc(slices.Clone(file.Tokens()), func(t csource.Token) bool { return t.Kind >= csource.Comment })
	spell := func(i int) string { return file.Text[tokens[i].Start:tokens[i].End] }
	groups := []group{{}}
	read := func(at int) {
		top := &groups[len(groups)-1]
		if top.operand || top.argument {
			offsets = append(offsets, tokens[at].Start)
		}
		top.operand, top.any = true, true
	}
	braces := 0
	for i := range tokens {
		top := &groups[len(groups)-1]
		switch text := spell(i); text {
		case "(", "[":
			before := max(i-1, 0)
			groups = append(groups, group{opener: tokens[before].Kind, calls: text == "(" && reads.has(spell(before))})
		case ")", "]":
			closed := *top
			groups = groups[:max(len(groups)-1, 1)]
			if braces > 0 && (closed.any || closed.calls) && closed.opener != csource.Keyword {
				read(i)
			}
		case ",":
			top.argument, top.operand = top.opener == csource.Name && top.any, false
		case ";", "{", "}", "&&", "||", "?", ":":
			top.operand = false
			braces += map[string]int{"{": 1, "}": -1}[text]
		default:
			if braces > 0 && reads.has(text) && i+1 < len(tokens) && spell(i+1) != "(" && !strings.HasPrefix(text, "__") {
				read(i) // a macro without arguments
			}
		}
	}
	return offsets
}
