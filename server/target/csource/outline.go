package csource

import (
	"slices"
	"strings"
)

// Outline is code with its blocks, which say what leads to a line.
type Outline struct {
	*Code
	// For each token, the brace that opens its block and the last `case` or `default` in that, or -1.
	blocks, labels []int32
}

// Place describes a token in terms that do not change when lines move or are laid out anew.
type Place struct {
	// Line is the code on its line, and Token its number there.
	Line  string
	Token int
	// Guards are the conditions, loops and case labels that it is under, innermost first.
	Guards string
	// Scopes are the heads of the function, class and namespace that it is in.
	Scopes string
	// Before is the statement before its line.
	Before string
}

// Outline prepares a file for Place.
func (f *File) Outline() *Outline {
	c := f.Code()
	o := &Outline{Code: c, blocks: make([]int32, len(c.list)), labels: make([]int32, len(c.list))}
	block, label := int32(-1), int32(-1)
	for i := range int32(len(c.list)) {
		word := c.word(int(i))
		if word == "}" && block >= 0 {
			block, label = o.blocks[block], o.labels[block]
		}
		if word == "case" || word == "default" && c.word(int(i)+1) == ":" {
			label = i
		}
		o.blocks[i], o.labels[i] = block, label
		if word == "{" {
			block, label = i, -1
		}
	}
	return o
}

// Place describes the token at a line and a column. It fails if the line has no code.
func (o *Outline) Place(line, column int) (Place, bool) {
	first, end := o.tokensOn(line)
	if first == end {
		return Place{}, false
	}
	token := o.tokenFrom(o.Bounds(line).Start + max(column-1, 0))
	return o.describe(first, min(token, end-1), end), true
}

// Twins returns the same place on each line that has the same code under the same guards, the
// place's own line among them.
func (o *Outline) Twins(p Place) (lines []int, twins []Place) {
	for line := 1; line <= o.Lines(); line++ {
		first, end := o.tokensOn(line)
		if first+p.Token >= end || !strings.HasPrefix(p.Line, o.word(first)) || o.spell(first, end) != p.Line {
			continue
		}
		twin := o.describe(first, first+p.Token, end)
		if twin.Guards == p.Guards {
			lines, twins = append(lines, line), append(twins, twin)
		}
	}
	return lines, twins
}

func (o *Outline) tokensOn(line int) (first, end int) {
	bounds := o.Bounds(line)
	return o.tokenFrom(bounds.Start), o.tokenFrom(bounds.End)
}

func (o *Outline) spell(first, end int) string {
	var words []string
	for i := max(first, 0); i < end; i++ {
		words = append(words, o.word(i))
	}
	return strings.Join(words, " ")
}

func (o *Outline) describe(first, token, end int) Place {
	const maxDepth = 100 // keeps a generated file linear
	start := o.statementStart(token)
	guards, scopes := []string{o.head(start, first)}, []string{}
	for at := token; len(guards)+len(scopes) < maxDepth && o.blocks[at] >= 0; at = int(o.blocks[at]) {
		label := int(o.labels[at])
		if label >= 0 {
			guards = append(guards, o.spell(label, o.afterLabel(label)))
		}
		open := int(o.blocks[at])
		head := o.head(o.statementStart(open), open)
		keyword, _, _ := strings.Cut(head, " ")
		if controls[keyword] || slices.Contains([]string{"else", "do", "catch"}, keyword) {
			guards = append(guards, head)
		} else {
			scopes = append(scopes, head)
		}
	}
	before := min(start, first)
	return Place{
		Line: o.spell(first, end), Token: token - first,
		Guards: strings.Join(guards, "\n"), Scopes: strings.Join(scopes, "\n"),
		Before: o.spell(o.statementStart(before-1), before),
	}
}

// statementStart returns the first token of the statement that has token i, with any `if (...)`
// and labels before it.
func (o *Outline) statementStart(i int) int {
	for range maxSteps {
		switch o.word(i - 1) {
		case ";", "{", "}":
			return i
		case ")":
			i = int(o.partners[i-1])
		default:
			i--
		}
	}
	return i
}

// afterLabel returns the token after the label that starts at token i, or i if none does.
func (o *Outline) afterLabel(i int) int {
	if o.word(i) != "case" && o.word(i+1) != ":" {
		return i
	}
	for colon := i + 1; colon < i+maxSteps; colon++ {
		if o.word(colon) == ":" {
			return colon + 1
		}
	}
	return i
}

// head spells the start of a statement without its labels. An `else` gets the condition that it
// denies, unless it has one of its own.
func (o *Outline) head(start, end int) string {
	for start < end && o.afterLabel(start) > start {
		start = o.afterLabel(start)
	}
	if start >= end || o.word(start) != "else" {
		return o.spell(start, end)
	}
	if o.word(start+1) == "if" {
		return o.spell(start+1, end)
	}
	last := start - 1
	if o.word(last) == "}" {
		last = int(o.partners[last])
	}
	for i := o.statementStart(last); i < last; i++ {
		if o.word(i) == "if" {
			return o.spell(start, end) + " " + o.spell(i, int(o.partners[i+1])+1)
		}
	}
	return o.spell(start, end)
}
