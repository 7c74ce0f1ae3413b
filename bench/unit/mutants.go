package unit

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fizz/server/unit/source"
)

// mutant replaces the expression between two offsets.
type mutant struct {
	begin, end int
	with       string
}

// swaps has the one change that each operator gets.
var swaps = map[string]string{
	"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "&&": "||", "||": "&&",
	"+": "-", "-": "+", "*": "/", "/": "*", "%": "/", "<<": ">>", ">>": "<<", "&": "|", "|": "&", "^": "|",
	"+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=", "%=": "/=", "<<=": ">>=", ">>=": "<<=", "&=": "|=", "|=": "&=", "^=": "|=",
	"++": "--", "--": "++",
}

// mutator lists the mutants of a file's functions. It leaves alone what macros write, and constant expressions.
type mutator struct {
	text    []byte
	mutants []mutant
}

func (m *mutator) visit(n *source.Node) bool {
	switch n.Kind {
	case "ConstantExpr", "UnaryExprOrTypeTraitExpr", "EnumDecl", "RecordDecl":
		return false
	case "VarDecl":
		return n.StorageClass == ""
	case "ImplicitCastExpr", "CStyleCastExpr":
		return n.CastKind != "NullToPointer"
	case "BinaryOperator", "CompoundAssignOperator":
		m.binary(n)
	case "UnaryOperator":
		begin, end := m.span(n)
		if written := string(m.text[begin:end]); swaps[n.Opcode] != "" && len(n.Opcode) == 2 && strings.Count(written, n.Opcode) == 1 {
			m.add(n, strings.Replace(written, n.Opcode, swaps[n.Opcode], 1))
		}
	case "IntegerLiteral", "FloatingLiteral", "CharacterLiteral":
		if n.Range.Begin.ExpansionLoc == nil {
			m.add(n, m.spell(n)+" + 1")
		}
	case "ReturnStmt":
		if len(n.Inner) == 1 && n.Range.Begin.ExpansionLoc == nil {
			m.result(n.Inner[0])
		}
	}
	return true
}

func (m *mutator) binary(n *source.Node) {
	_, leftEnd := m.span(n.Inner[0])
	rightBegin, _ := m.span(n.Inner[1])
	isWritten := leftEnd < rightBegin && strings.TrimSpace(string(m.text[leftEnd:rightBegin])) == n.Opcode
	if isWritten && swaps[n.Opcode] != "" && (n.Opcode != "+" && n.Opcode != "-" || !n.Inner[1].IsPointer()) {
		m.add(n, fmt.Sprintf("(%s) %s (%s)", m.spell(n.Inner[0]), swaps[n.Opcode], m.spell(n.Inner[1])))
	}
}

// result makes a returned pointer NULL, and negates anything else that is no struct.
func (m *mutator) result(n *source.Node) {
	switch kind := n.Type.QualType + " " + n.Type.DesugaredQualType; {
	case n.IsPointer():
		if written := m.spell(n); written != "NULL" && written != "0" {
			m.add(n, fmt.Sprintf("(void)(%s), (void *)0", written))
		}
	case !strings.Contains(kind, "struct") && !strings.Contains(kind, "union") && !strings.HasPrefix(kind, "void"):
		m.add(n, fmt.Sprintf("!(%s)", m.spell(n)))
	}
}

func (m *mutator) add(n *source.Node, with string) {
	if begin, end := m.span(n); !bytes.Contains(m.text[begin:end], []byte("\n#")) {
		m.mutants = append(m.mutants, mutant{begin, end, with})
	}
}

func (m *mutator) spell(n *source.Node) string {
	begin, end := m.span(n)
	return string(m.text[begin:end])
}

// span takes in the whole use of a macro in which a node begins or ends.
func (m *mutator) span(n *source.Node) (begin, end int) {
	first, last := n.Range.Begin, n.Range.End
	if first.ExpansionLoc != nil {
		first = *first.ExpansionLoc
	}
	if last.ExpansionLoc == nil {
		return first.Offset, max(last.Offset+last.TokLen, first.Offset)
	}
	end = last.ExpansionLoc.Offset + last.ExpansionLoc.TokLen
	for depth := 0; end < len(m.text) && (depth > 0 || m.text[end] == '(' && m.text[end-1] != ')'); end++ {
		depth += map[byte]int{'(': 1, ')': -1}[m.text[end]]
	}
	return first.Offset, max(end, first.Offset)
}

// combine writes the text between two offsets with the mutants from an index on, each of which the
// variable `mutant` turns on. They are sorted, outer ones first. It returns the index of the next.
func combine(b *bytes.Buffer, text []byte, begin, end int, mutants []mutant, i int) int {
	for i < len(mutants) && mutants[i].begin >= begin && mutants[i].end <= end {
		each := mutants[i]
		fmt.Fprintf(b, "%s(mutant == %d ? (%s) : (", text[begin:each.begin], i+1, each.with)
		i = combine(b, text, each.begin, each.end, mutants, i+1)
		b.WriteString("))")
		begin = each.end
	}
	b.Write(text[begin:end])
	return i
}

// chooser sets `mutant`, and gives each process a second of CPU time, since a mutant may hang.
const chooser = `#include <stdlib.h>
#include <sys/resource.h>
int mutant;
__attribute__((constructor)) static void choose(void) {
  mutant = atoi(getenv("MUTANT"));
  setrlimit(RLIMIT_CPU, &(struct rlimit){1, 1});
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}
`

// sample returns the file's text and a seeded sample of its mutants.
func (r Run) sample(ctx context.Context) ([]byte, []mutant, error) {
	path := filepath.Join(r.Folder, r.File)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	root, err := source.Clang("clang").Parse(ctx, path, nil)
	if err != nil {
		return nil, nil, err
	}
	m := mutator{text: text}
	for _, n := range root.Inner {
		if body := n.Child("CompoundStmt"); body != nil && body.Range.Begin.IncludedFrom == nil && body.Range.Begin.ExpansionLoc == nil {
			body.Walk(m.visit)
		}
	}
	// The sample does not depend on the seed of fizz.
	chosen := rand.New(rand.NewPCG(1, 1)).Perm(len(m.mutants))[:min(r.Mutants, len(m.mutants))]
	slices.Sort(chosen)
	var mutants []mutant
	for _, i := range chosen {
		mutants = append(mutants, m.mutants[i])
	}
	return text, mutants, nil
}

// mutate builds one program with all mutants of the sample, and counts those under which a test fails.
func (r Run) mutate(ctx context.Context) (killed Share, err error) {
	text, mutants, err := r.sample(ctx)
	if err != nil {
		return killed, err
	}
	mutated := bytes.NewBufferString("extern int mutant;\n")
	if combine(mutated, text, 0, len(text), mutants, 0) != len(mutants) {
		return killed, fmt.Errorf("the mutants of %s overlap", r.File)
	}
	// The tests find this copy first, since it is beside them.
	defer os.Remove(r.out(r.File))
	for name, content := range map[string][]byte{r.File: mutated.Bytes(), "chooser.c": []byte(chooser)} {
		if err := os.WriteFile(r.out(name), content, 0o666); err != nil {
			return killed, err
		}
	}
	if _, err := command(ctx, r.Out, nil, "clang", "-w", "-I"+r.Folder, r.tests(), "chooser.c", "-lm", "-o", "mutants"); err != nil {
		return killed, err
	}
	if _, err := command(ctx, r.Out, []string{"MUTANT=0"}, r.out("mutants")); err != nil {
		return killed, fmt.Errorf("the tests fail without a mutant: %w", err)
	}
	var living bytes.Buffer
	for i, each := range mutants {
		killed.Count++
		if _, err := command(ctx, r.Out, []string{fmt.Sprint("MUTANT=", i+1)}, r.out("mutants")); err != nil {
			killed.Covered++
		} else {
			fmt.Fprintf(&living, "%s:%d: %s\n", r.File, 1+bytes.Count(text[:each.begin], []byte("\n")), strings.Join(strings.Fields(each.with), " "))
		}
	}
	return killed, os.WriteFile(r.out(r.File+".living"), living.Bytes(), 0o666)
}
