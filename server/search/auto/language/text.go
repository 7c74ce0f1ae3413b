// Package language mutates inputs that are texts in some language, without being given its grammar.
// It splits a text into tokens, learns from examples which tokens may follow which, and moves
// fragments between texts at places that look alike. tables.go lists the mutators.
package language

import (
	"bytes"
	"sort"
)

// class is what a token is to a grammar. Each byte of punctuation is a class, and so is each keyword.
type class uint32

const (
	// start and end are the empty tokens around a text.
	start class = 256 + iota
	end
	name
	number
	quoted
	firstKeyword
)

const (
	// maxText bounds the inputs that count as texts, since each is split again for each use. A guess.
	maxText = 1 << 15
	// A text may have spareBinary bytes that are not printable, as a harness's options, and one
	// more in each binaryShare bytes. Guesses.
	spareBinary = 4
	binaryShare = 16
	// A quote that is not closed within maxQuoted bytes is punctuation. A guess.
	maxQuoted = 256
)

type token struct {
	class class
	// scope tells the clause that the token is in, by the last keyword before it in its group. It
	// keeps apart the commas of different lists, for example.
	scope class
	// depth counts the open brackets around the token. A bracket is outside its own group.
	depth int32
	// from and to are its offsets. White space belongs to no token.
	from, to int32
	// groupEnd is, for an opening bracket, the index of its group's last token.
	groupEnd int32
}

func (t *token) isKeyword() bool { return t.class >= firstKeyword }
func (t *token) isWord() bool    { return t.class == name || t.isKeyword() }
func (t *token) isOperand() bool { return t.class == name || t.class == number || t.class == quoted }
func (t *token) opens() bool     { return t.class == '(' || t.class == '[' || t.class == '{' }
func (t *token) closes() bool    { return t.class == ')' || t.class == ']' || t.class == '}' }

// text is an input and its tokens, of which the first is start and the last is end.
type text struct {
	bytes  []byte
	tokens []token
}

func (t *text) last() int { return len(t.tokens) - 1 }

func (t *text) spelling(i int) []byte { return t.bytes[t.tokens[i].from:t.tokens[i].to] }

// gapBefore returns the white space before a token.
func (t *text) gapBefore(i int) []byte { return t.bytes[t.tokens[i-1].to:t.tokens[i].from] }

// tokenAt returns the last token that ends at the offset or before it, and is not end.
func (t *text) tokenAt(offset int) int {
	return sort.Search(t.last()-1, func(i int) bool { return int(t.tokens[i+1].to) > offset })
}

// boundaries appends up to `most` tokens before which a stretch may stop, if it begins after token i and
// must not split a group. The last may be the bracket that closes the group around the stretch.
func (t *text) boundaries(list []int, i, most int) []int {
	depth := t.tokens[i].depth
	if t.tokens[i].opens() {
		depth++
	}
	for j := i + 1; j < len(t.tokens) && most > 0; j++ {
		next := &t.tokens[j]
		if next.depth < depth {
			return append(list, j)
		}
		if next.depth == depth && !next.closes() {
			list = append(list, j)
			most--
		}
		if next.opens() {
			j = int(next.groupEnd)
		}
	}
	return list
}

func isLetter(b byte) bool { return (b|' ')-'a' < 26 || b == '_' }
func isDigit(b byte) bool  { return b-'0' < 10 }
func isSpace(b byte) bool  { return b == ' ' || b-'\t' < 5 }

// inWord reports whether a byte may continue a word. Letters outside ASCII do.
func inWord(b byte) bool { return isLetter(b) || isDigit(b) || b > 0x7f }

// IsText reports whether an input looks like something that a person could have typed.
func IsText(input []byte) bool {
	if len(input) > maxText {
		return false
	}
	binary := countBinary(input)
	return binary <= spareBinary+len(input)/binaryShare && 2*binary < len(input)
}

// IsPrintable reports whether an input is all text, but for a harness's options.
func IsPrintable(input []byte) bool { return countBinary(input) <= spareBinary }

func countBinary(input []byte) (binary int) {
	for _, letter := range string(input) {
		if letter < ' ' && !isSpace(byte(letter)) || letter == '\uFFFD' {
			binary++
		}
	}
	return binary
}

// split fills t with the tokens of an input.
func (l *Lexicon) split(t *text, input []byte) {
	t.bytes = input
	t.tokens = append(t.tokens[:0], token{class: start})
	open, scope := l.openBrackets[:0], start
	for at := 0; at < len(input); {
		if isSpace(input[at]) {
			at++
			continue
		}
		kind, size := l.scan(input[at:])
		next := token{class: kind, scope: scope, depth: int32(len(open)), from: int32(at), to: int32(at + size)}
		switch {
		case next.opens():
			open = append(open, len(t.tokens))
			scope = scope<<8 ^ kind
		case next.closes() && len(open) > 0:
			opener := &t.tokens[open[len(open)-1]]
			open = open[:len(open)-1]
			opener.groupEnd = int32(len(t.tokens))
			scope = opener.scope
			next.depth--
			next.scope = scope
		case next.isKeyword():
			scope = kind
		}
		t.tokens = append(t.tokens, next)
		at += size
	}
	for _, unclosed := range open {
		t.tokens[unclosed].groupEnd = int32(len(t.tokens) - 1)
	}
	l.openBrackets = open
	t.tokens = append(t.tokens, token{class: end, scope: scope, from: int32(len(input)), to: int32(len(input))})
}

// scan returns the class and the length of the first token.
func (l *Lexicon) scan(rest []byte) (kind class, size int) {
	first := rest[0]
	size = 1
	switch {
	case isDigit(first):
		for size < len(rest) && (inWord(rest[size]) || rest[size] == '.') {
			size++
		}
		return number, size
	case inWord(first):
		for size < len(rest) && inWord(rest[size]) {
			size++
		}
		return l.classOf(rest[:size]), size
	case first == '"' || first == '\'':
		if length := bytes.IndexByte(rest[1:min(len(rest), maxQuoted)], first); length >= 0 {
			return quoted, length + 2
		}
	}
	return class(first), size
}
