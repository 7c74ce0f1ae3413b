package plan

import (
	"fmt"
	"math"
	"slices"

	"fizz/server/unit/ctype"
	"fizz/server/unit/source"
)

// Harm is a kind of fault.
type Harm uint8

// The harms. Those from NullPointer on are faults of memory.
const (
	NoHarm Harm = iota
	Overflow
	Division
	Shift
	Assertion
	NullPointer
	OutOfBounds
	Freed
	OtherHarm
	// Crash is an access far from any block, or a report that only the sanitizer can explain.
	Crash
)

func (h Harm) String() string {
	return [...]string{
		"no fault", "an overflow", "a division by zero", "a bad shift", "a failed assertion", "a null pointer",
		"an access out of bounds", "a use of freed memory", "undefined behaviour", "a crash",
	}[h]
}

// Liberty is something in a test that a real caller may never do. A fault that needs one shows a
// precondition, and is no finding.
type Liberty struct {
	// Subject is the parameter, global or stub that it belongs to.
	Subject string
	// Precondition is the sentence that rules it out.
	Precondition string
}

// From this size on, a float is taken to be no measurement of anything. It is near the largest int.
const hugeReal = 1e9

// Liberties lists those of a test that may explain a harm, the most likely first.
func Liberties(test *Value, harm Harm) []Liberty {
	l := libertyFinder{function: test.Function, harm: harm}
	for _, argument := range test.Tested().Parts {
		l.subject = argument.Name
		l.visit(argument, test.Tested(), argument.Name)
	}
	for _, global := range test.Globals() {
		if global != nil {
			l.visitGlobal(global)
		}
	}
	l.visitUndefined(test)
	l.visitEarlier(test.Earlier())
	if l.objects > 1 && (harm == NullPointer || harm == Freed || harm == Assertion) {
		l.subject = ""
		l.add("the objects belong together, and each has one owner")
	}
	if (harm == NullPointer || harm >= OtherHarm) && l.function.makesAddresses() {
		l.subject = ""
		l.add("there is memory at the addresses that it makes from numbers")
	}
	if l.function.blind != "" && harm >= Assertion {
		l.subject = l.function.blind
		l.add("%s does its real work", l.subject)
	}
	return l.found
}

// makesAddresses reports whether a call may use a pointer that was a number, as to a board's registers.
func (f *Function) makesAddresses() bool {
	return f.reach.Has(func(g *source.Function) bool { return g.MakesAddresses }) ||
		slices.ContainsFunc(f.reach.Variables, func(v *source.Variable) bool { return v.Initial.MakesAddresses })
}

type libertyFinder struct {
	function *Function
	harm     Harm
	subject  string
	objects  int
	found    []Liberty
}

func (l *libertyFinder) add(format string, args ...any) {
	if !slices.Contains(l.function.Allowed, l.subject) {
		l.found = append(l.found, Liberty{l.subject, fmt.Sprintf(format, args...)})
	}
}

func (l *libertyFinder) visit(v, parent *Value, path string) {
	switch {
	case v.Null:
		l.add("%s is not NULL", path)
	case v.Kind == Number:
		l.visitNumber(v, path)
	case v.exceeds(parent):
		l.add("%s is within the size of %s", path, parent.Members[v.Mate].Name)
	case v.Kind == Record || v.Kind == Union:
		l.visitRecord(v, parent, path)
	case v.Kind == Object:
		l.visitObject(v, path)
	case v.Kind == Buffer && v.Elem.Kind != Number && v.Size() > len(v.Parts) && l.harm != NoHarm:
		l.add("%s has enough valid elements", path)
	case v.Kind == Buffer && l.harm == Crash && !v.Sure && v.Least == 0 && (v.Counted || !v.Text && v.Elem.Kind == Number):
		l.add("%s is large enough", path)
	case v.Kind == Buffer || v.Kind == Array:
		for _, part := range v.Parts {
			if part.Kind != Number || part.Type.Kind != ctype.Integer {
				l.visit(part, v, elementPath(v, part, path))
			}
		}
	}
}

func elementPath(of, element *Value, path string) string {
	switch {
	case of.Sized || len(of.Parts) > 1:
		return "each of " + path
	case element.Kind == Record || element.Kind == Union:
		return path
	default:
		return "*" + path
	}
}

func (l *libertyFinder) visitNumber(v *Value, path string) {
	unchecked := v.Param != nil && v.Param.Selects && !v.Param.Compared && v.Type.Size > 1
	switch {
	case len(v.Type.Enumerators) > 0 && v.Type.Enumerator(v.Bits) == "":
		l.add("%s is one of its enum's values", path)
	case v.Type.IsFloat() && !(math.Abs(v.Type.Real(v.Bits)) < hugeReal):
		l.add("%s is finite and of moderate size", path)
	case unchecked && v.Bits != 0 && (l.harm == Shift || l.harm == OutOfBounds || l.harm == Crash):
		l.add("%s is in range", path)
	}
}

// visitRecord takes the members of plain data for arguments. Those of any other struct are state.
func (l *libertyFinder) visitRecord(v, parent *Value, path string) {
	isSet := slices.ContainsFunc(v.Parts, func(part *Value) bool { return part != nil })
	isState := v.Invariant || parent.Kind == Buffer && parent.Writable()
	wasBuilt := parent.Instead != nil
	if wasBuilt || isSet && (isState || l.harm >= Assertion) || v.Invariant && l.harm == NullPointer {
		l.add("%s is in a valid state", path)
		return
	}
	for _, part := range v.Parts {
		if part != nil {
			l.visit(part, v, path+"."+part.Name)
		}
	}
}

func (l *libertyFinder) visitObject(v *Value, path string) {
	l.objects++
	if v.Alias > 0 && l.objects == 1 {
		l.add("%s is not NULL", path)
	} else if v.Alias > 0 {
		l.add("%s is not in use elsewhere", path)
	}
	for _, call := range v.Parts {
		if call.Step == Changes && l.harm == Freed && objectKey(call.Function.Type.Elem) != nil {
			l.add("%s is what %s returned", path, call.Name)
		}
		l.visitSetUp(call)
	}
}

func (l *libertyFinder) visitSetUp(call *Value) {
	for _, argument := range call.Parts {
		path := argument.Name + " of " + call.Name
		l.visit(argument, call, path)
		// An object may keep a buffer of which fizz does not know the size.
		if argument.Kind == Buffer && !argument.Sure && !argument.Text && l.harm == OutOfBounds && argument.Writable() {
			l.add("%s is large enough", path)
		}
		isStorage := argument.Kind == Buffer && argument.Sized && argument.Writable() && call.Function.setsUp()
		if isStorage && (l.harm == OutOfBounds || l.harm == Division) && argument.isEmpty(call) {
			l.add("%s is not empty", path)
		}
	}
}

func (l *libertyFinder) visitGlobal(v *Value) {
	g := v.Global
	l.subject = g.subject()
	switch {
	case g.Stub != nil:
		if g.Stub.Of == nil && l.harm >= Assertion || hasLargeValues(v) {
			l.add("%s gives valid results", l.subject)
		}
	case g.Variable == nil:
		if v.Bits != 0 {
			l.add("no allocation fails")
		}
	case g.Variable.Defined || v.Kind != Number || hasLargeValues(v):
		l.add("%s is in a valid state", g.Name)
	}
}

// visitUndefined looks at the variables that nothing defines and the test leaves zero. The real ones
// have other values if they are constants or pointers.
func (l *libertyFinder) visitUndefined(test *Value) {
	for _, v := range l.function.reach.Variables {
		isSet := slices.ContainsFunc(test.Globals(), func(g *Value) bool { return g != nil && g.Global.Variable == v })
		if v.Defined || v.Target != nil || isSet {
			continue
		}
		if v.Type.IsConst() && (l.harm == Division || l.harm == Assertion) || v.Type.HasPointers() && l.harm == NullPointer {
			l.subject = v.Name
			l.add("%s has its real value", v.Name)
		}
	}
}

// hasLargeValues reports whether a value has more than the 0, 1 and -1 that any interface may give.
func hasLargeValues(v *Value) (large bool) {
	v.Walk(func(node *Value) {
		large = large || node.Null || node.Kind == Number && !(math.Abs(node.Type.Real(node.Bits)) <= 1)
	})
	return large
}

func (l *libertyFinder) visitEarlier(calls *Value) {
	first := l.function.Init
	if first != nil && l.harm != NoHarm && (len(calls.Parts) == 0 || calls.Parts[0].Function != first) {
		l.subject = first.Name
		l.add("%s was called first", first.Name)
	}
	for _, call := range calls.Parts {
		l.subject = call.Name
		l.visitSetUp(call)
	}
}

// Subjects lists the names that Rules.Allowed may have.
func (f *Function) Subjects() (names []string) {
	for _, param := range f.Call.Members {
		names = append(names, param.Name)
	}
	for _, member := range f.Test.Members {
		if member.Global != nil {
			names = append(names, member.Global.subject())
		}
	}
	if f.Init != nil {
		names = append(names, f.Init.Name)
	}
	return names
}

func (g *Global) subject() string {
	switch {
	case g.Stub != nil:
		return g.Stub.Name
	case g.Variable == nil:
		return "malloc"
	default:
		return g.Name
	}
}
