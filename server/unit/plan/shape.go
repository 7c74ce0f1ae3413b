package plan

import (
	"regexp"
	"slices"
	"strings"

	"fizz/server/unit/ctype"
	"fizz/server/unit/source"
)

// Kind is a kind of Shape. Each comment says what a Value of that kind holds.
type Kind uint8

// The kinds.
const (
	Zero     Kind = iota // nothing: fizz cannot fill it
	Number               // Bits
	Length               // Bits, which is the size of its Mate unless it is Loose
	End                  // nothing: it points to the end of its Mate
	Buffer               // a pointer to Parts, which Room zero elements follow
	Array                // its first elements in Parts
	Record               // its members in Parts, nil where one is left alone
	Union                // the same, with at most one member
	Callback             // the function Choices[Bits]
	Object               // a pointer to what the calls in Parts build, unless it is an Alias
	Self                 // nothing: it is the object that this call builds
	Call                 // the arguments in Parts. It is made Bits times
	Calls                // calls in Parts
	Test                 // in Parts, nil where unused: globals, then Calls, and last the Call under test
)

// Shape says what values may stand in one place.
type Shape struct {
	Kind Kind
	Name string
	Type *ctype.Type
	ctype.Place
	// Elem is that of a Buffer or an Array. Members are those of a Record, a Union, a Call or a Test.
	Elem    *Shape
	Members []*Shape
	// Mate is the index of the Buffer, among its siblings, that a Length or an End belongs to.
	Mate int
	// Global is set for a member of a Test.
	Global *Global
	// Param is set for a member of a Call.
	Param *source.Param

	// Text says that a zero follows the Parts of a Buffer or an Array.
	Text bool
	// Sized says that a Buffer has a Length or an End, and Sure that no doubt is left about that.
	Sized, Sure bool
	// Capacity says that the Length of a Text counts its zero.
	Capacity bool
	// Counted says that a Text may also be an array whose length another argument gives.
	Counted bool
	// Least is the size that its declaration gives a Buffer.
	Least int
	// Opaque says that a Buffer only stands in for something whose type is incomplete.
	Opaque bool
	// Format says that a Text is a format for which there are no arguments.
	Format  bool
	NonNull bool

	// Choices are indices in Plan.Addresses.
	Choices []int
	// Builders are set for an Object, and Steps for Calls.
	Builders *Builders
	Steps    []*Shape
	// Raw, unless nil, is the Buffer that may stand in for an Object. Its Instead leads back.
	Raw, Instead *Shape
	// Function is that of a Call, and Step says what the call does to its object.
	Function *Function
	Step     Step
	// Invariant says that some values of a Record's members may be ones that the code rules out.
	Invariant bool
}

// Writable reports whether a Buffer's elements may be changed.
func (s *Shape) Writable() bool { return !s.Type.Elem.IsConst() }

func (p *Plan) shapeCall(f *Function) {
	f.Call = &Shape{Kind: Call, Name: f.Name, Function: f}
	for i, param := range f.Params {
		t := param.Type.Passed()
		if param.CastTo != nil && !param.CastTo.Elem.IsByte() {
			pointee := *param.CastTo.Elem
			pointee.Const = t.Elem.Const
			t = ctype.PointerTo(&pointee)
		}
		s := p.shape(paramName(param, i), t)
		if s.Kind == Object && s.Builders.isFilledBy(f, i) {
			s = p.buffer(s.Name, t)
		}
		s.Param, s.NonNull, s.Least = param, param.NonNull, min(param.Declared, MostElements)
		s.Text = s.Kind == Buffer && s.Elem.Type.IsByte() && s.Least == 0 && (s.Text || param.AsString)
		s.Format = s.Text && (f.Type.Variadic && i == len(f.Params)-1 || formatName.MatchString(s.Name) && f.usesFormat())
		if s.Raw != nil {
			s.Raw.Param, s.Raw.NonNull = param, param.NonNull
		}
		f.Call.Members = append(f.Call.Members, s)
	}
	pairLengths(f.Call.Members)
}

func (f *Function) usesFormat() bool {
	return f.reach.Has(func(g *source.Function) bool { return strings.Contains(g.Name, "printf") })
}

// shape returns a new Shape, whose parts may be shared.
func (p *Plan) shape(name string, t *ctype.Type) *Shape {
	s := &Shape{Name: name, Type: t}
	switch {
	case t.IsNumber():
		s.Kind = Number
	case t.Kind == ctype.Array && t.Len > 0:
		s.Kind, s.Elem, s.Text = Array, p.shape(name, t.Elem), t.Elem.Plain && t.Len > 1
	case t.IsRecord() && !t.Record.Incomplete:
		*s = *p.record(t)
		s.Name, s.Type = name, t
	case t.PointsTo(ctype.Function):
		s.Kind, s.Choices = Callback, p.callbacks(name, t.Elem)
	case t.Kind == ctype.Pointer && p.builders[objectKey(t)] != nil:
		s.Kind, s.Builders = Object, p.builders[objectKey(t)]
		if s.Builders.Fillable {
			s.Raw = p.buffer(name, t)
			s.Raw.Instead = s
		}
	case t.Kind == ctype.Pointer:
		return p.buffer(name, t)
	}
	return s
}

var textName = regexp.MustCompile(`(?i)str|text|name|path`)

func (p *Plan) buffer(name string, t *ctype.Type) *Shape {
	s := &Shape{Kind: Buffer, Name: name, Type: t}
	elem := t.Elem
	switch {
	case elem.Kind == ctype.Void:
		elem = ctype.Byte
	case elem.IsRecord() && (elem.Record.Incomplete || elem.Name == "FILE" || elem.Name == ""):
		elem, s.Opaque = ctype.LongLong, true
	case elem.Size == 0 || elem.Kind == ctype.Other:
		return &Shape{Name: name, Type: t}
	}
	s.Elem = p.shape(name, elem)
	s.Text = elem.Plain || t.Elem.IsByte() && t.Elem.Const && textName.MatchString(name)
	return s
}

// record makes its list of members before it fills it, since a member may lead back here.
func (p *Plan) record(t *ctype.Type) *Shape {
	if known := p.records[t.Record]; known != nil {
		return known
	}
	s := &Shape{Kind: Record, Type: t, Members: make([]*Shape, len(t.Record.Fields))}
	if t.Kind == ctype.Union {
		s.Kind = Union
	}
	s.Invariant = t.HasPointers() || p.builders[t.Record] != nil
	p.records[t.Record] = s
	for i, field := range t.Record.Fields {
		s.Members[i] = p.shape(field.Name, field.Type)
		s.Members[i].Place = field.Place
		if raw := s.Members[i].Raw; raw != nil {
			raw.Place = field.Place
		}
	}
	if s.Kind == Record {
		pairLengths(s.Members)
	}
	return s
}

// shapeGlobal returns nil for a global that is no input.
func (p *Plan) shapeGlobal(g *Global) *Shape {
	isTable := g.Variable != nil && g.Variable.Initialised && g.Type.Kind == ctype.Array && !p.written(g.Variable)
	if isTable || g == p.Live || g.Stub != nil && len(g.Stub.Inputs) == 0 {
		return nil
	}
	s := p.shape(g.Name, g.Type)
	if g.Stub != nil {
		g.Stub.keepInputs(s)
	}
	s.Global = g
	if s.Raw != nil {
		s.Raw.Global = g
	}
	return s
}

func (p *Plan) written(v *source.Variable) bool {
	return slices.ContainsFunc(p.Functions, func(f *Function) bool { return slices.Contains(f.Writes, v) })
}

// shapeTest finds the globals, the stubs and the earlier calls that may matter to a function.
func (p *Plan) shapeTest(f *Function, inputs map[*Global]*Shape) {
	f.Test = &Shape{Kind: Test, Name: f.Name, Function: f}
	earlier := p.earlierCalls(f)
	involved := []*source.Function{f.Function}
	for _, s := range f.Call.Members {
		if s.Kind == Object {
			for _, maker := range s.Builders.Makers {
				involved = append(involved, maker.Function.Function)
			}
		}
	}
	if f.Init != nil {
		involved = append(involved, f.Init.Function)
	}
	withSetUp := p.reachOf(involved...)
	for _, g := range p.Globals {
		used := p.uses(f.reach, g)
		if inputs[g] != nil && (used || g.Stub != nil && p.uses(withSetUp, g)) {
			f.Test.Members = append(f.Test.Members, inputs[g])
		}
		if used && g != p.Failing {
			f.Outputs = append(f.Outputs, g)
		}
		if used && g.Stub != nil && g.Stub.hasEffects() && f.blind == "" {
			f.blind = g.Stub.Name
		}
	}
	f.Test.Members = append(f.Test.Members, earlier, f.Call)
}

func (p *Plan) uses(reach source.Reach, g *Global) bool {
	switch {
	case g.Variable != nil:
		return slices.Contains(reach.Variables, g.Variable)
	case g.Stub == nil:
		return p.allocates(reach)
	case g.Stub.Of == nil:
		return reach.Has(callsPointers)
	default:
		return slices.Contains(reach.Functions, g.Stub.Of)
	}
}

func (p *Plan) allocates(reach source.Reach) bool {
	return reach.Has(func(f *source.Function) bool { return slices.Contains(p.Allocators, f.Name) })
}

// earlierCalls returns the shape of the calls that change what a function finds in the file's state.
func (p *Plan) earlierCalls(f *Function) *Shape {
	earlier := &Shape{Kind: Calls}
	for _, g := range p.Functions {
		if g.Unfit != "" || g.Static && g != f && len(g.Callers) > 0 {
			continue
		}
		shares, setsUp := false, false
		for _, each := range g.reach.Functions {
			shares = shares || each.HasStatics && f.Reaches(each)
			for _, v := range each.Writes {
				read := slices.Contains(f.reach.Variables, v) && !v.Type.IsConst()
				shares, setsUp = shares || read, setsUp || read && !v.Initialised
			}
		}
		if shares && !destructorName.MatchString(words(g.Name)) {
			earlier.Steps = append(earlier.Steps, g.Call)
		}
		if setsUp && f.Init == nil && !f.setsUp() && g.setsUp() && g.Type.Elem.Kind != ctype.Pointer {
			f.Init = g
		}
	}
	return earlier
}
