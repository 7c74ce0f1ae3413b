// Package plan decides how each function of a file is called. A Shape says what an argument may be,
// and a Value is one such argument. A whole test is a Value too, which the driver runs and the
// writer spells as C.
package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"fizz/server/unit/ctype"
	"fizz/server/unit/source"
)

// Plan is for one file.
type Plan struct {
	File *source.File
	// Functions are all that have a body. The driver knows each by its index.
	Functions []*Function
	Stubs     []*Stub
	// Globals are the variables that a call may change, the stubs' records included.
	Globals []*Global
	// Addresses are the names of the functions that a function pointer may be given.
	Addresses []string
	// Allocators are those of malloc and its relatives that the file uses.
	Allocators []string
	// Failing and Live are the globals that make an allocation fail, and count the blocks. They are
	// nil without Allocators.
	Failing, Live *Global

	records  map[*ctype.Record]*Shape
	builders map[any]*Builders
}

// Function is a function with the plan for its tests.
type Function struct {
	*source.Function
	Index int
	// Unfit, unless empty, says why it cannot be called.
	Unfit string
	// Call is the shape of a call of it, and Test that of a whole test.
	Call, Test *Shape
	// Outputs are the globals that its tests check.
	Outputs []*Global
	// Init is the function that sets up the globals that it uses, if there is one.
	Init *Function
	Rules

	reach source.Reach
	// fields has the names of all members that a call may use.
	fields map[string]bool
	// blind names a stub in its reach whose real effects may matter, such as one that enlarges a buffer.
	blind string
}

// Rules are what the user says of a function.
type Rules struct {
	// Assumed are C expressions over its parameters that every call makes true.
	Assumed []string
	// Allowed are the parameters and globals of which it must bear any value.
	Allowed []string
}

// Global is a variable at file scope.
type Global struct {
	Name  string
	Type  *ctype.Type
	Index int
	// Stub is set if this is a stub's record of its calls, and Variable if the code declares it.
	Stub     *Stub
	Variable *source.Variable
}

// New plans the tests of a file's functions. The rules are by their names.
func New(file *source.File, rules map[string]Rules) *Plan {
	p := &Plan{File: file, records: map[*ctype.Record]*Shape{}, builders: map[any]*Builders{}}
	for _, v := range file.Variables {
		if !v.Type.IsConst() && v.Type.Size > 0 {
			p.addGlobal(v.Name, v.Type).Variable = v
		}
	}
	for _, f := range file.Functions {
		if f.Defined {
			p.addFunction(f, rules[f.Name])
		} else {
			p.standIn(f)
		}
	}
	if len(p.Allocators) > 0 {
		p.Failing, p.Live = p.addGlobal("unit_failing_allocation", ctype.Int), p.addGlobal("unit_live_blocks", ctype.Int)
	}
	p.findBuilders()
	callable := slices.DeleteFunc(slices.Clone(p.Functions), func(f *Function) bool { return f.Unfit != "" })
	for _, f := range callable {
		p.shapeCall(f)
	}
	p.shapeBuilders()
	inputs := map[*Global]*Shape{}
	for i := 0; i < len(p.Globals); i++ { // a function pointer in one adds another stub
		inputs[p.Globals[i]] = p.shapeGlobal(p.Globals[i])
	}
	for _, f := range callable {
		p.shapeTest(f, inputs)
	}
	return p
}

func (p *Plan) addGlobal(name string, t *ctype.Type) *Global {
	p.Globals = append(p.Globals, &Global{Name: name, Type: t, Index: len(p.Globals)})
	return p.Globals[len(p.Globals)-1]
}

func (p *Plan) addFunction(from *source.Function, rules Rules) {
	f := &Function{Function: from, Index: len(p.Functions), Rules: rules, reach: p.reachOf(from), fields: map[string]bool{}}
	for _, each := range f.reach.Functions {
		for name := range each.Fields {
			f.fields[name] = true
		}
	}
	f.Unfit = f.unfit()
	p.Functions = append(p.Functions, f)
}

// reachOf takes a call through a pointer to lead to any function whose address is taken.
func (p *Plan) reachOf(from ...*source.Function) source.Reach {
	reach := p.File.Reach(from...)
	if !reach.Has(callsPointers) {
		return reach
	}
	for _, f := range p.File.Functions {
		if f.AddressTaken {
			from = append(from, f)
		}
	}
	return p.File.Reach(from...)
}

func callsPointers(f *source.Function) bool { return f.CallsPointers }

var formatName = regexp.MustCompile(`(?i)^_*(fmt|format)`)

func (f *Function) unfit() string {
	switch {
	case !f.Own:
		return "its body is not in this file"
	case f.Name == "main":
		return "it is the program's main; fuzz the program with fizz run"
	case f.NoReturn:
		return "it never returns"
	case len(f.Params) != len(f.Type.Params):
		return "it has no prototype"
	case f.Type.Variadic && len(f.Params) > 0 && !formatName.MatchString(f.Params[len(f.Params)-1].Name):
		return "it takes variable arguments, whose types are unknown"
	case f.reach.Has(func(g *source.Function) bool { return g.EntersKernel }):
		return "it makes a system call in assembly, which cannot be stubbed"
	case f.Type.Elem.Kind != ctype.Void && !passable(f.Type.Elem):
		return fmt.Sprintf("fizz cannot check a result of type %s", f.Type.Elem)
	}
	for _, param := range f.Params {
		if param.Type.IsVaList() || hasNoSize(param.Type) || !passable(param.Type) {
			return fmt.Sprintf("fizz cannot make an argument of type %s", param.Type)
		}
	}
	return ""
}

func passable(t *ctype.Type) bool { return t.Kind != ctype.Other && (!t.IsRecord() || t.Name != "") }

// hasNoSize reports whether t points to something that cannot be made, such as a row of a variable length.
func hasNoSize(t *ctype.Type) bool {
	return t.PointsTo(ctype.Other) || t.PointsTo(ctype.Array) && t.Elem.Size == 0 ||
		t.PointsTo(ctype.Struct) && t.Elem.Size == 0 && !t.Elem.Record.Incomplete
}

// paramName is what a test calls an argument.
func paramName(p *source.Param, i int) string { return cmp.Or(p.Name, fmt.Sprintf("arg%d", i+1)) }

// Reaches reports whether a call of f may come to g.
func (f *Function) Reaches(g *source.Function) bool { return slices.Contains(f.reach.Functions, g) }

// Function returns the function of a name, or nil.
func (p *Plan) Function(name string) *Function {
	for _, f := range p.Functions {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Fresh returns a name like the wanted one that the file does not use and taken, if given, does not have.
func (p *Plan) Fresh(wanted string, taken map[string]bool) string {
	name := wanted
	for n := 2; p.File.Names[name] || taken[name]; n++ {
		name = fmt.Sprintf("%s_%d", wanted, n)
	}
	return name
}
