package source

import (
	"regexp"
	"slices"
	"strings"
)

var (
	systemCall     = regexp.MustCompile(`syscall|sysenter|int +\$0x80`)
	stringFunction = regexp.MustCompile(`^(str(len|cpy|cat|cmp|casecmp|dup|chr|rchr|str|c?spn|to[a-z]+)|ato[ifl]+|sscanf)$`)
	constantLocal  = regexp.MustCompile(`^const [^*]*$|\*const( ?\[.*)?$`)
	// errorLike matches what a failed check calls.
	errorLike = regexp.MustCompile(`^(abort|__assert_fail|__assert|__builtin_trap|__builtin_unreachable)$`)
)

// bodyReader gathers the facts about a function's body or a variable's initialiser.
type bodyReader struct {
	*loader
	body *Body
	// owner is nil in an initialiser.
	owner *Function
	// params are by the identities of their declarations.
	params map[string]*Param
	// acted says that the code so far has a loop, or a store to anything but a local variable.
	acted bool
	// condition is the innermost `if` or `?:` around the node at hand.
	condition *Node
}

func (l *loader) readBody(f *Function, declaration, body *Node) {
	r := bodyReader{loader: l, body: &f.Body, owner: f, params: map[string]*Param{}}
	for _, n := range declaration.Inner {
		if n.Kind == "ParmVarDecl" {
			r.params[n.ID] = f.Params[len(r.params)]
		}
	}
	f.Fields = map[string]bool{}
	r.read(body)
	if len(body.Inner) == 0 {
		return
	}
	if last := body.Inner[len(body.Inner)-1]; last.Kind == "ReturnStmt" && len(last.Inner) > 0 {
		if value, ok := last.Inner[0].integer(); ok {
			f.Success = &value
		}
	}
}

func (r *bodyReader) read(n *Node) {
	children := n.Inner
	switch n.Kind {
	case "UnaryExprOrTypeTraitExpr": // sizeof evaluates nothing
		return
	case "IfStmt", "ConditionalOperator":
		defer func(outer *Node) { r.condition = outer }(r.condition)
		r.condition = n
	case "ForStmt", "WhileStmt":
		r.acted = true
	case "DeclRefExpr":
		if f := r.name(n.ReferencedDecl); f != nil {
			f.AddressTaken = true
		}
	case "CallExpr":
		children = r.call(n)
	case "MemberExpr":
		if r.owner != nil {
			r.body.Fields[n.Name] = true
		}
	case "VarDecl", "FunctionDecl":
		r.local(n)
	case "GCCAsmStmt":
		r.body.EntersKernel = r.body.EntersKernel || systemCall.MatchString(r.spell(n))
	case "ImplicitCastExpr", "CStyleCastExpr":
		r.cast(n)
	case "ArraySubscriptExpr":
		r.param(n.Inner[1]).Selects = true
	case "BinaryOperator", "CompoundAssignOperator", "UnaryOperator":
		r.operator(n)
	}
	for _, child := range children {
		r.read(child)
	}
}

// param returns the parameter that an expression is, or one whose changes are lost.
func (r *bodyReader) param(n *Node) *Param {
	if named := n.bare().ReferencedDecl; named != nil && r.params[named.ID] != nil {
		return r.params[named.ID]
	}
	return &Param{}
}

// name notes the use of a declaration, and returns it if it is a function.
func (r *bodyReader) name(declaration *Node) *Function {
	if r.globals[declaration.ID] {
		r.body.Reads = addOnce(r.body.Reads, r.variables[declaration.Name])
	}
	if declaration.Kind != "FunctionDecl" || isBuiltin(declaration.Name) {
		return nil
	}
	if r.functions[declaration.Name] == nil {
		r.undeclared[r.function(declaration.Name)] = true
	}
	f := r.functions[declaration.Name]
	r.body.Uses = addOnce(r.body.Uses, f)
	return f
}

func isBuiltin(name string) bool {
	return slices.ContainsFunc([]string{"__builtin_", "__sync_", "__atomic_", "__c11_"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func addOnce[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// call returns the children that are still to be read.
func (r *bodyReader) call(n *Node) []*Node {
	name := n.callee()
	if name == "" {
		r.body.CallsPointers = true
		return n.Inner
	}
	f := r.name(n.Inner[0].bare().ReferencedDecl)
	if f != nil && r.owner != nil && f != r.owner {
		f.Callers = addOnce(f.Callers, r.owner)
	}
	if errorLike.MatchString(name) {
		r.guard(n)
	}
	for i, argument := range n.Inner[1:] {
		p := r.param(argument)
		if f != nil && i < len(f.Params) {
			p.passedTo = addOnce(p.passedTo, f.Params[i])
		}
		p.AsString = p.AsString || stringFunction.MatchString(name)
		p.Freed = p.Freed || name == "free"
		if argument.bare().Kind == "DeclRefExpr" && strings.HasSuffix(argument.bare().Type.QualType, "]") {
			r.mayWrite(argument)
		}
	}
	return n.Inner[1:]
}

// guard notes a failed check as a precondition, if it looks only at what the caller has handed over.
func (r *bodyReader) guard(call *Node) {
	if r.condition == nil || r.acted {
		return
	}
	test, fromCaller := r.condition.Inner[0], true
	test.Walk(func(n *Node) bool {
		if named := n.ReferencedDecl; named != nil && named.Kind == "VarDecl" && !r.globals[named.ID] {
			fromCaller = false
		}
		return true
	})
	if !fromCaller {
		return
	}
	holds := "!(" + r.spell(test) + ")"
	if len(call.Inner) > 1 {
		holds = strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(strings.Trim(r.spell(call.Inner[1]), `"`))
	}
	begin, _ := r.condition.Span()
	_, end := call.Span()
	r.body.Guards = append(r.body.Guards, Guard{First: r.origin(begin).line, Last: r.origin(end).line, Holds: holds})
}

// local notes a declaration inside a function.
func (r *bodyReader) local(n *Node) {
	switch {
	case r.owner == nil:
	case n.Kind == "FunctionDecl":
		r.declareFunction(n)
		r.nested = append(r.nested, r.spell(n))
	case n.StorageClass == "extern":
		r.declareVariable(n)
		r.nested = append(r.nested, r.spell(n))
	case n.StorageClass == "static" && !constantLocal.MatchString(n.Type.QualType):
		r.body.HasStatics = true
	}
}

func (r *bodyReader) cast(n *Node) {
	if n.CastKind != "BitCast" || strings.Contains(n.Type.QualType, "void") {
		return
	}
	if p := r.param(n); p.Name != "" && r.casts[p] == "" {
		r.casts[p] = n.Type.QualType
	}
}

func (r *bodyReader) operator(n *Node) {
	switch n.Opcode {
	case "<", "<=", ">", ">=":
		for _, operand := range n.Inner {
			operand.Walk(func(part *Node) bool {
				r.param(part).Compared = true
				return part.Kind != "ArraySubscriptExpr"
			})
		}
	case "<<", ">>", "<<=", ">>=":
		r.param(n.Inner[1]).Selects = true
	}
	if len(n.Inner) == 2 && strings.ContainsAny(n.Opcode, "+-*/%^") || strings.Contains("<<= >>= &= |=", n.Opcode+"=") {
		r.body.Computes = true
	}
	stores := n.Kind == "CompoundAssignOperator" || n.Opcode == "=" || n.Opcode == "++" || n.Opcode == "--"
	if stores || n.Kind == "UnaryOperator" && n.Opcode == "&" {
		r.mayWrite(n.Inner[0])
	}
	if named := n.Inner[0].bare().ReferencedDecl; stores && (named == nil || named.Kind != "VarDecl" || r.globals[named.ID]) {
		r.acted = true
	}
}

// mayWrite notes the variable at the root of an expression such as `table[i].count`.
func (r *bodyReader) mayWrite(n *Node) {
	n = n.bare()
	for n.Kind == "MemberExpr" || n.Kind == "ArraySubscriptExpr" || n.Kind == "UnaryOperator" {
		n = n.Inner[0].bare()
	}
	if n.ReferencedDecl != nil && r.globals[n.ReferencedDecl.ID] {
		r.body.Writes = addOnce(r.body.Writes, r.variables[n.ReferencedDecl.Name])
	}
}
