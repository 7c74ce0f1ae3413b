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
)

// bodyReader gathers the facts about a function's body or a variable's initialiser.
type bodyReader struct {
	*loader
	body *Body
	// owner is nil in an initialiser.
	owner *Function
	// params are by the identities of their declarations.
	params map[string]*Param
	// unused has the identities of the local variables that have no initialiser, until their first use.
	unused map[string]bool
	// returns says that it has a return statement.
	returns bool
}

func (l *loader) readBody(f *Function, declaration, body *Node) {
	r := bodyReader{loader: l, body: &f.Body, owner: f, params: map[string]*Param{}, unused: map[string]bool{}}
	for _, n := range declaration.Inner {
		if n.Kind == "ParmVarDecl" {
			r.params[n.ID] = f.Params[len(r.params)]
		}
	}
	f.Fields = map[string]bool{}
	r.read(body)
	guards := guardFinder{loader: l, computed: map[string]bool{}}
	guards.find(body, nil, false)
	f.Guards = guards.guards
	if f.Own {
		mutator{l, &f.Body}.visit(body)
	}
	if len(body.Inner) == 0 {
		return
	}
	last := body.Inner[len(body.Inner)-1]
	if last.Kind == "CallExpr" && !r.returns {
		callee := l.functions[last.callee()]
		f.NoReturn = f.NoReturn || callee != nil && callee.NoReturn
	}
	if last.Kind == "ReturnStmt" && len(last.Inner) > 0 {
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
	case "ReturnStmt":
		r.returns = true
	case "DeclRefExpr":
		delete(r.unused, n.ReferencedDecl.ID)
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
	for i, argument := range n.Inner[1:] {
		p := r.param(argument)
		if f != nil && i < len(f.Params) {
			p.passedTo = addOnce(p.passedTo, f.Params[i])
			f.Params[i].Fills = f.Params[i].Fills || r.isUnused(argument)
		}
		p.AsString = p.AsString || stringFunction.MatchString(name)
		p.Freed = p.Freed || name == "free"
		if argument.bare().Kind == "DeclRefExpr" && strings.HasSuffix(argument.bare().Type.QualType, "]") {
			r.mayWrite(argument)
		}
	}
	return n.Inner[1:]
}

// isUnused reports whether an argument is, or is the address of, a local variable that has no value yet.
func (r *bodyReader) isUnused(argument *Node) bool {
	n := argument.bare()
	if n.Kind == "UnaryOperator" && n.Opcode == "&" {
		n = n.Inner[0].bare()
	}
	return n.ReferencedDecl != nil && r.unused[n.ReferencedDecl.ID]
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
	case n.StorageClass == "" && n.Init == "":
		r.unused[n.ID] = true
	}
}

func (r *bodyReader) cast(n *Node) {
	// A void pointer often only carries a number.
	if n.CastKind == "IntegralToPointer" && n.Type.QualType != "void *" {
		r.body.MakesAddresses = true
	}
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
	case "+", "+=":
		if n.Kind != "UnaryOperator" && n.IsPointer() {
			r.param(n.Inner[1]).Selects = true
		}
	}
	if n.stores() || n.Kind == "UnaryOperator" && n.Opcode == "&" {
		r.mayWrite(n.Inner[0])
	}
	if n.isLogical() && !r.inDecision[n] {
		begin, end := n.Span()
		r.body.Decisions = append(r.body.Decisions, Decision{r.origin(begin).line, r.origin(end).line, r.negations(n, false)})
	}
}

// negations lists, for each condition of a decision, whether it stands under an odd number of `!`.
func (r *bodyReader) negations(n *Node, negated bool) []bool {
	switch n = n.bare(); {
	case n.isLogical():
		r.inDecision[n] = true
		return append(r.negations(n.Inner[0], negated), r.negations(n.Inner[1], negated)...)
	case n.Opcode == "!":
		return r.negations(n.Inner[0], !negated)
	default:
		return []bool{negated}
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
