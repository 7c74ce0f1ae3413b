package source

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	// longestMutated bounds an expression that is written twice, since long chains would grow with their squares.
	longestMutated = 300
	// mostMutants bounds those of one function, such as an unrolled round of a hash.
	mostMutants = 400
)

// Mutant is a small change to a function, which a strong test notices. It is known by its number in the file.
type Mutant struct {
	Number int
	// Text is the code that it changes, after preprocessing.
	Text string
}

// neighbours has for each operator the one that is most easily mistaken for it.
var neighbours = map[string]string{
	"<": "<=", "<=": "<", ">": ">=", ">=": ">", "+": "-", "-": "+", "*": "/", "/": "*", "%": "/",
	"<<": ">>", ">>": "<<", "&": "|", "|": "^", "^": "|", "++": "--", "--": "++",
}

// insertion is text that goes into the code at an offset.
type insertion struct {
	offset int
	text   string
}

// mutator wraps expressions in calls that let the driver turn on one mutant at a time.
type mutator struct {
	*loader
	body *Body
}

func (m mutator) newMutant(n *Node) int {
	m.mutants++
	m.body.Mutants = append(m.body.Mutants, Mutant{m.mutants, m.spell(n)})
	return m.mutants
}

// wrap puts text around a node, and around what inside then inserts.
func (m mutator) wrap(n *Node, before, after string, inside func()) {
	begin, end := n.Span()
	m.insertions = append(m.insertions, insertion{begin, before})
	inside()
	m.insertions = append(m.insertions, insertion{end, after})
}

func (m mutator) isFull() bool { return len(m.body.Mutants) >= mostMutants }

// visit mutates a node and all below it.
func (m mutator) visit(n *Node) {
	switch n.Kind {
	case "ConstantExpr", "UnaryExprOrTypeTraitExpr", "OffsetOfExpr", "EnumDecl", "RecordDecl", "GCCAsmStmt", "StaticAssertDecl",
		"ChooseExpr", "GenericSelectionExpr", "BinaryConditionalOperator", "TypedefDecl", "AtomicExpr", "ShuffleVectorExpr":
		return // these want constants, or have their parts twice in the tree
	}
	isNull := n.CastKind == "NullToPointer"
	if m.isFull() || isNull || n.Kind == "VarDecl" && n.StorageClass != "" || strings.HasSuffix(n.Kind, "Attr") {
		return
	}
	if other := m.changed(n); other != "" {
		m.wrap(n, fmt.Sprintf("(unit_mutant(%d) ? (%s) : (", m.newMutant(n), other), "))", func() { m.visitParts(n) })
	} else {
		m.visitParts(n)
	}
}

// changed returns a node with another operator or constant, or "".
func (m mutator) changed(n *Node) string {
	begin, end := n.Span()
	if end-begin > longestMutated || end <= begin || bytes.Contains(m.text[begin:end], []byte("\n#")) {
		return ""
	}
	operator, assigns := n.Opcode, ""
	if n.Kind == "CompoundAssignOperator" {
		operator, assigns = strings.TrimSuffix(operator, "="), "="
	}
	switch other := neighbours[operator]; {
	case n.Kind == "IntegerLiteral" || n.Kind == "FloatingLiteral" || n.Kind == "CharacterLiteral",
		n.ReferencedDecl != nil && n.ReferencedDecl.Kind == "EnumConstantDecl":
		return m.spell(n) + " + 1"
	case other == "" || n.Kind == "UnaryOperator" && !n.stores():
		return ""
	case n.Kind == "UnaryOperator" && n.IsPostfix:
		return "(" + m.spell(n.Inner[0]) + ")" + other
	case n.Kind == "UnaryOperator":
		return other + "(" + m.spell(n.Inner[0]) + ")"
	case (operator == "+" || operator == "-") && n.Inner[1].IsPointer():
		return ""
	default:
		return fmt.Sprintf("(%s) %s%s (%s)", m.spell(n.Inner[0]), other, assigns, m.spell(n.Inner[1]))
	}
}

func (m mutator) visitParts(n *Node) {
	for i, part := range n.Inner {
		switch {
		case n.Kind == "CallExpr" && isBuiltin(n.callee()) && i > 1:
		case n.Kind == "InitListExpr" && !isWrittenIn(part, n):
		case isCondition(n, i):
			m.condition(part)
		case n.Kind == "StmtExpr": // its last statement is its value
			m.visitParts(&Node{Inner: part.Inner})
		case isStatement(n, i) && (part.stores() || part.Kind == "CallExpr") && !m.isFull():
			m.wrap(part, fmt.Sprintf("(unit_mutant(%d) ? (void)0 : (void)(", m.newMutant(part)), "))", func() { m.visit(part) })
		case n.Kind == "ReturnStmt" && returnsScalar(part) && !m.isFull():
			m.wrap(part, fmt.Sprintf("(unit_mutant(%d) ? 0 : (", m.newMutant(part)), "))", func() { m.visit(part) })
		default:
			m.visit(part)
		}
	}
}

// returnsScalar reports whether zero can stand for a result that is no constant.
func returnsScalar(result *Node) bool {
	_, isConstant := result.integer()
	kind := cmp.Or(result.Type.DesugaredQualType, result.Type.QualType)
	isNumber := numberType.MatchString(kind)
	return !isConstant && (result.IsPointer() || isNumber)
}

var numberType = regexp.MustCompile(`\b(char|short|int|long|float|double|_Bool|bool|enum)\b`)

// isWrittenIn tells the elements of an initialiser from the zeros that the compiler adds.
func isWrittenIn(part, list *Node) bool {
	return part.Range.Begin.Offset > list.Range.Begin.Offset && part.Kind != "InitListExpr"
}

func isStatement(parent *Node, i int) bool {
	switch parent.Kind {
	case "IfStmt", "WhileStmt", "ForStmt", "CaseStmt", "DefaultStmt":
		return i > 0 || parent.Kind == "DefaultStmt"
	default:
		return parent.Kind == "CompoundStmt"
	}
}

func isCondition(parent *Node, i int) bool {
	switch parent.Kind {
	case "IfStmt", "WhileStmt", "ConditionalOperator":
		return i == 0
	case "ForStmt":
		return i == 2
	default:
		return parent.isLogical()
	}
}

// condition makes two mutants of a condition: one that is always false, and one always true.
func (m mutator) condition(n *Node) {
	_, isConstant := n.integer()
	if n.Kind == "" || isConstant {
		return
	}
	if n.bare().isLogical() || m.isFull() {
		m.visit(n)
		return
	}
	number := m.newMutant(n)
	m.newMutant(n)
	m.wrap(n, fmt.Sprintf("unit_condition(%d, !!(", number), "))", func() { m.visit(n) })
}

// mutated returns the preprocessed file with all its mutants.
func (l *loader) mutated() []byte {
	slices.SortStableFunc(l.insertions, func(a, b insertion) int { return a.offset - b.offset })
	var text []byte
	done := 0
	for _, each := range l.insertions {
		text = append(append(text, l.text[done:each.offset]...), each.text...)
		done = each.offset
	}
	return append(text, l.text[done:]...)
}
