package source

import (
	"bytes"
	"regexp"
	"sort"
	"strconv"
	"strings"
)

// Node is a node of clang's syntax tree, as -ast-dump=json prints it.
type Node struct {
	ID, Kind, Name   string
	Opcode, CastKind string
	StorageClass     string
	Inline, IsArrow  bool
	IsPostfix        bool
	IsImplicit       bool
	Init             string
	// Value is a string for an integer literal.
	Value          any
	Type           struct{ QualType, DesugaredQualType string }
	Range          struct{ Begin, End Token }
	ReferencedDecl *Node
	Inner          []*Node
}

// Token is a place in the text that clang read. One that comes from a macro has only an ExpansionLoc.
type Token struct {
	Offset, TokLen int
	ExpansionLoc   *Token
	// IncludedFrom is set in a header.
	IncludedFrom *struct{}
}

// Span returns the offsets at which a node begins and ends.
func (n *Node) Span() (begin, end int) {
	return n.Range.Begin.Offset, n.Range.End.Offset + n.Range.End.TokLen
}

// Walk visits n and what lies below it, but for what lies below a node for which visit returns false.
func (n *Node) Walk(visit func(*Node) bool) {
	if visit(n) {
		for _, child := range n.Inner {
			child.Walk(visit)
		}
	}
}

// Child returns the first child of a kind, or nil.
func (n *Node) Child(kind string) *Node {
	for _, child := range n.Inner {
		if child.Kind == kind {
			return child
		}
	}
	return nil
}

// bare returns an expression without its parentheses and casts.
func (n *Node) bare() *Node {
	for (n.Kind == "ParenExpr" || strings.HasSuffix(n.Kind, "CastExpr")) && len(n.Inner) > 0 {
		n = n.Inner[0]
	}
	return n
}

// IsPointer reports whether an expression or a declaration has a pointer's type.
func (n *Node) IsPointer() bool {
	return strings.Contains(n.Type.QualType+n.Type.DesugaredQualType, "*")
}

func (n *Node) isLogical() bool { return n.Opcode == "&&" || n.Opcode == "||" }

// stores reports whether n assigns to its first child.
func (n *Node) stores() bool {
	return n.Kind == "CompoundAssignOperator" || n.Opcode == "=" || n.Opcode == "++" || n.Opcode == "--"
}

// callee returns the name of the function that a call names, or "" if it goes through a pointer.
func (n *Node) callee() string {
	named := n.Inner[0].bare().ReferencedDecl
	if named == nil || named.Kind != "FunctionDecl" {
		return ""
	}
	return named.Name
}

// integer returns the value of an integer literal, which may have a minus sign.
func (n *Node) integer() (value int64, ok bool) {
	n = n.bare()
	if n.Kind == "UnaryOperator" && n.Opcode == "-" {
		value, ok = n.Inner[0].integer()
		return -value, ok
	}
	digits, _ := n.Value.(string)
	value, err := strconv.ParseInt(digits, 10, 64)
	return value, err == nil && n.Kind == "IntegerLiteral"
}

// expansion is the output of the preprocessor.
type expansion struct {
	text  []byte
	lines []origin
}

// origin says where the line that begins at an offset comes from.
type origin struct {
	offset, line int
	// depth counts the includes that lead to its file.
	depth  int
	system bool
}

// lineMarker ends in flags: 1 enters a file, 2 returns to one, and 3 is a system header.
var lineMarker = regexp.MustCompile(`^# (\d+) ".*"([ \d]*)\n`)

func newExpansion(text []byte) *expansion {
	e := &expansion{text: text}
	var at origin
	for line := range bytes.Lines(text) {
		e.lines = append(e.lines, at)
		at.offset += len(line)
		at.line++
		if line[0] != '#' {
			continue
		}
		if marker := lineMarker.FindSubmatch(line); marker != nil {
			at.line, _ = strconv.Atoi(string(marker[1]))
			at.system = bytes.Contains(marker[2], []byte("3"))
			at.depth += bytes.Count(marker[2], []byte("1")) - bytes.Count(marker[2], []byte("2"))
		}
	}
	return e
}

func (e *expansion) origin(offset int) origin {
	return e.lines[max(sort.Search(len(e.lines), func(i int) bool { return e.lines[i].offset > offset })-1, 0)]
}

func (e *expansion) inMainFile(offset int) bool { return e.origin(offset).depth == 0 }

func (e *expansion) spell(n *Node) string {
	begin, end := n.Span()
	return strings.Join(strings.Fields(string(e.text[min(begin, end):end])), " ")
}
