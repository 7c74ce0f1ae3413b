package csource

import (
	"slices"
	"strings"
)

// An expression is not followed for more steps than this, which keeps a long chain linear.
const maxSteps = 200

// A longer spelling is cut.
const maxSpelling = 200

// The precedences that have a meaning here.
const (
	assignment = 1
	logicalOr  = 3
	bitwiseOr  = 5
	equality   = 8
	relation   = 9
	unary      = 13
)

var precedences = func() map[string]int {
	m := map[string]int{}
	for level, words := range []string{
		"= += -= *= /= %= &= |= ^= <<= >>=", "? :", "||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %",
	} {
		for word := range strings.FieldsSeq(words) {
			m[word] = level + 1
		}
	}
	return m
}()

var (
	controls = set("if while for switch")
	stops    = set("; , { } ( [ ) ] return else do case goto if while for switch")
)

// Expression is where a condition is written.
type Expression struct {
	Range
	// Left and Right are set for a comparison.
	Left, Right Range
}

// at returns the number of the token that starts at a column, which counts bytes from 1.
func (c *Code) at(line, column int) (int, bool) {
	bounds := c.Bounds(line)
	if column < 1 || column > bounds.End-bounds.Start {
		return 0, false
	}
	return slices.BinarySearchFunc(c.list, bounds.Start+column-1, func(t Token, offset int) int { return t.Start - offset })
}

// Word returns the token that starts at a place, if one does.
func (c *Code) Word(line, column int) string {
	if i, ok := c.at(line, column); ok {
		return c.word(i)
	}
	return ""
}

// Find returns the expression that clang gave this place, or none. A branch is on all of `a && b`,
// whereas a condition there tests b.
func (c *Code) Find(line, column int, branch bool) Expression {
	i, ok := c.at(line, column)
	if !ok {
		return Expression{}
	}
	word, level := c.word(i), c.precedence(i)
	switch {
	case word == "do" && c.word(i+1) == "{":
		return c.controlling(int(c.partners[i+1])+1, branch)
	case word == "}":
		return c.controlling(i+1, branch)
	case controls[word]:
		return c.controlling(i, branch)
	case word == "!" && !branch:
		return Expression{Range: c.span(i+1, c.last(i, unary))}
	case word == "(":
		return Expression{Range: c.span(i, c.last(i-1, unary))}
	case stops[word]:
		return Expression{}
	case (word == "&&" || word == "||") && !branch:
		return Expression{Range: c.span(c.skipNot(i+1), c.last(i, level+1))}
	case level == equality || level == relation:
		first, last := c.first(i, level), c.last(i, level+1)
		return Expression{Range: c.span(first, last), Left: c.span(first, i-1), Right: c.span(i+1, last)}
	case level == assignment:
		return Expression{Range: c.span(c.first(i, unary), c.last(i, level))}
	case level > 0:
		return Expression{Range: c.span(c.first(i, level), c.last(i, level+1))}
	}
	first := i
	before := c.word(i - 1)
	if before == "." || before == "->" || word == "++" || word == "--" {
		first = c.skipNot(c.first(i, unary))
	}
	last := c.last(i, unary)
	// The conversion of `x & 1` to bool has the place of x. A call or an index may be a site itself.
	if c.precedence(last+1) >= bitwiseOr && c.word(last) != ")" && c.word(last) != "]" {
		last = c.last(last, bitwiseOr)
	}
	return Expression{Range: c.span(first, last)}
}

func (c *Code) skipNot(i int) int {
	for c.word(i) == "!" {
		i++
	}
	return i
}

// controlling returns the condition of the statement whose keyword is token i.
func (c *Code) controlling(i int, whole bool) Expression {
	if !controls[c.word(i)] || c.word(i+1) != "(" {
		return Expression{}
	}
	first, last := i+2, int(c.partners[i+1])-1
	if c.word(i) == "for" {
		for first <= last && c.word(first-1) != ";" {
			first++
		}
		for last >= first && c.word(last+1) != ";" {
			last--
		}
	}
	if !whole && c.word(first) == "!" {
		first = c.skipNot(first)
	}
	return Expression{Range: c.span(first, last)}
}

func (c *Code) span(first, last int) Range {
	if first > last || first < 0 || last >= len(c.list) {
		return Range{}
	}
	return Range{c.list[first].Start, c.list[last].End}
}

// precedence is that of a binary operator, and 0 for any other token.
func (c *Code) precedence(i int) int {
	word := c.word(i)
	if len(word) == 1 && strings.ContainsAny(word, "+-*&") && !c.endsOperand(i-1) {
		return 0
	}
	return precedences[word]
}

func (c *Code) endsOperand(i int) bool {
	switch word := c.word(i); word {
	case ")":
		before := c.word(int(c.partners[i]) - 1)
		inner := c.word(i - 1)
		cast := types[inner] || inner == "*" || strings.HasSuffix(inner, "_t")
		return !controls[before] && (!cast || before == "sizeof")
	case "]", "++", "--":
		return true
	case ";":
		return false
	default:
		return c.list[i].Kind != Punctuation && c.list[i].Kind != Keyword
	}
}

// first and last return the ends of the expression around token i whose operators bind at least so tightly.
func (c *Code) first(i, level int) int {
	for range maxSteps {
		open := i - 1
		word, p := c.word(open), c.precedence(open)
		if word == ")" || word == "]" {
			open = int(c.partners[open])
			if open == i-1 || controls[c.word(open-1)] {
				break
			}
		} else if stops[word] || p > 0 && p < level {
			break
		}
		i = open
	}
	return i
}

func (c *Code) last(i, level int) int {
	for range maxSteps {
		next := i + 1
		word, p := c.word(next), c.precedence(next)
		if word == "(" || word == "[" {
			next = int(c.partners[next])
		} else if stops[word] || p > 0 && p < level {
			break
		}
		i = next
	}
	return i
}

// Cases returns the labels of the switch at a place, in order, each without its colon.
func (c *Code) Cases(line, column int) (labels []Range) {
	i, ok := c.at(line, column)
	if !ok || c.word(i) != "switch" {
		return nil
	}
	body := func(keyword int) int { return int(c.partners[min(keyword+1, len(c.list)-1)]) + 1 }
	i = body(i)
	if c.word(i) != "{" {
		return nil
	}
	for end := int(c.partners[i]); i < end; i++ {
		switch c.word(i) {
		case "switch":
			inner := body(i)
			if c.word(inner) == "{" {
				i = max(i, int(c.partners[inner]))
			}
		case "case":
			labels = append(labels, c.span(i, c.last(i, logicalOr)))
		}
	}
	return labels
}

func (c *Code) tokenFrom(offset int) int {
	i, _ := slices.BinarySearchFunc(c.list, offset, func(t Token, offset int) int { return t.Start - offset })
	return i
}

// Within returns the tokens that begin in a range. They must not be changed.
func (c *Code) Within(r Range) []Token {
	return c.list[c.tokenFrom(r.Start):c.tokenFrom(max(r.Start, r.End))]
}

// Spell returns a range on one line, without comments.
func (c *Code) Spell(r Range) string {
	i := c.tokenFrom(r.Start)
	var b strings.Builder
	for ; i < len(c.list) && c.list[i].End <= r.End; i++ {
		if b.Len() > 0 && c.list[i-1].End < c.list[i].Start {
			b.WriteByte(' ')
		}
		b.WriteString(c.word(i))
		if b.Len() > maxSpelling && c.list[i].End < r.End {
			return b.String() + " …"
		}
	}
	return b.String()
}
