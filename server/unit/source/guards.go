package source

import (
	"regexp"
	"strings"
)

// errorLike matches what a failed check calls.
var errorLike = regexp.MustCompile(`^(abort|__assert_fail|__assert|__builtin_trap|__builtin_unreachable)$`)

// guardFinder finds the checks that look only at what a caller has handed over.
type guardFinder struct {
	*loader
	guards []Guard
	// computed has the local variables that depend on a number that the caller gave, or get a second value.
	computed map[string]bool
}

// find searches a node, and returns whether the code has acted after it: run a loop, made a call for
// its effects, or stored to anything but a local variable. Condition is the innermost `if` or `?:`.
func (g *guardFinder) find(n, condition *Node, acted bool) bool {
	switch n.Kind {
	case "IfStmt", "ConditionalOperator":
		before := g.find(n.Inner[0], condition, acted)
		for _, branch := range n.Inner[1:] {
			acted = g.find(branch, n, before) || acted
		}
		return acted
	case "ForStmt", "WhileStmt":
		return true
	case "CompoundStmt":
		return g.findInBlock(n, condition, acted)
	case "CallExpr":
		if errorLike.MatchString(n.callee()) && condition != nil && !acted && !g.isComputed(condition.Inner[0], false) {
			g.add(n, condition)
		}
	case "VarDecl":
		g.computed[n.ID] = g.isComputed(n, true)
	}
	for _, child := range n.Inner {
		acted = g.find(child, condition, acted)
	}
	if !n.stores() {
		return acted
	}
	named := n.Inner[0].bare().ReferencedDecl
	if named == nil || named.Kind != "VarDecl" || g.globals[named.ID] {
		return true
	}
	g.computed[named.ID] = g.computed[named.ID] || n.Opcode != "=" || g.isComputed(n.Inner[1], true)
	return acted
}

func (g *guardFinder) findInBlock(block, condition *Node, before bool) bool {
	acted, ever := before, before
	for _, statement := range block.Inner {
		if statement.Kind == "CaseStmt" || statement.Kind == "DefaultStmt" {
			acted = before
		}
		isCall := statement.bare().Kind == "CallExpr" && !errorLike.MatchString(statement.bare().callee())
		acted = g.find(statement, condition, acted)
		// A message before an abort is part of the check.
		acted = acted || isCall && condition == nil
		ever = ever || acted
	}
	return ever
}

// isComputed reports whether an expression has a computed variable, or if asked a parameter that is a number.
func (g *guardFinder) isComputed(expression *Node, orNumber bool) (found bool) {
	expression.Walk(func(n *Node) bool {
		if named := n.ReferencedDecl; named != nil {
			found = found || g.computed[named.ID] || orNumber && named.Kind == "ParmVarDecl" && !named.IsPointer()
		}
		return true
	})
	return found
}

func (g *guardFinder) add(call, condition *Node) {
	holds := "!(" + g.spell(condition.Inner[0]) + ")"
	if len(call.Inner) > 1 {
		holds = strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(strings.Trim(g.spell(call.Inner[1]), `"`))
	}
	begin, _ := condition.Span()
	_, end := call.Span()
	g.guards = append(g.guards, Guard{First: g.origin(begin).line, Last: g.origin(end).line, Holds: holds})
}
