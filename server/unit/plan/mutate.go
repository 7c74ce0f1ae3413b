package plan

import (
	"slices"

	"fizz/server/unit/ctype"
)

const (
	// mostSteps bounds the calls that build one object, so that a test stays short.
	mostSteps = 8
	// mostNodes bounds a whole test.
	mostNodes = 700
)

// Mutate returns a changed copy of a test. It may take a part from another test.
func (g *Generator) Mutate(parent, other *Value) *Value {
	test := parent.Clone()
	for {
		v, depth := g.descend(test)
		if g.oneIn(10) {
			g.borrow(v, pick(g, []*Value{test, other}))
		} else {
			g.change(v, test, depth)
		}
		if !g.oneIn(3) {
			break
		}
	}
	test.Settle()
	if test.count() > mostNodes {
		return g.Test()
	}
	return test
}

// descend picks a node, so that a long buffer gets no more attention than a number beside it.
func (g *Generator) descend(test *Value) (v *Value, depth int) {
	v = test
	if len(test.Tested().Parts) > 0 && !g.oneIn(3) {
		v = test.Tested()
	}
	for len(v.Parts) > 0 && !v.Null && v.Alias == 0 {
		isFixed := v == test.Tested() || v.Kind == Buffer && len(v.Parts) == 1 && v.Elem.Kind != Number && g.oneIn(2)
		part := pick(g, v.Parts)
		if part == nil || !isFixed && g.oneIn(4) {
			break
		}
		if v.Kind == Buffer || v.Kind == Object {
			depth++
		}
		v = part
	}
	return v, min(depth, maxDepth-1)
}

// borrow copies into v a node like it from a test, so that two arguments can be equal.
func (g *Generator) borrow(v, from *Value) {
	alike := slices.DeleteFunc(from.Nodes(), func(node *Value) bool { return node == v || !v.canBe(node) })
	if len(alike) == 0 {
		return
	}
	shape := v.Shape
	*v = *pick(g, alike).Clone()
	v.Shape = shape
	for _, part := range v.Parts {
		if v.Kind == Buffer && v.Elem.Kind == Number {
			part.Shape = v.Elem
		}
	}
}

// canBe reports whether v's shape admits what another value holds.
func (v *Value) canBe(other *Value) bool {
	switch {
	case v.Shape == other.Shape:
		return true
	case v.Kind != other.Kind:
		return false
	case v.Kind == Buffer:
		return !v.Opaque && !other.Opaque && v.Elem.Kind == other.Elem.Kind && ctype.Same(v.Elem.Type, other.Elem.Type) &&
			(v.Elem.Kind == Number || v.Elem.Kind == Record) && v.Sized == other.Sized
	default:
		return v.Kind == Object && v.Builders == other.Builders
	}
}

func (g *Generator) change(v, test *Value, depth int) {
	switch v.Kind {
	case Number:
		g.changeNumber(v, test)
	case Length:
		v.Loose = !v.Loose || g.oneIn(2)
		g.changeNumber(v, test)
	case Buffer, Callback, Object:
		g.changePointer(v, depth)
	case Array:
		g.changeElements(v, depth)
	case Record, Union, Test:
		g.changeMember(v, depth)
	case Calls:
		g.changeSteps(v, v.Steps, 0, depth)
	case Call:
		if v != test.Tested() {
			v.Bits = g.count()
		}
	}
}

// count returns a number of elements or repeats, often one that the function compares with.
func (g *Generator) count() uint64 {
	if len(g.Numbers) > 0 && g.oneIn(2) {
		if n := pick(g, g.Numbers) + uint64(g.below(3, 0)) - 1; n <= MostElements {
			return n
		}
	}
	return uint64(g.below(4<<g.below(5, 0), 0))
}

func (g *Generator) changeNumber(v, test *Value) {
	t := v.Type
	switch {
	case len(t.Enumerators) > 0 && g.oneIn(6):
		v.Loose, v.Bits = true, uint64(pick(g, t.Enumerators).Value+1)
	case g.oneIn(2):
		v.Bits = g.number(t)
	case g.oneIn(4):
		other := pick(g, test.Nodes())
		if other.Kind == Length || other.Kind == Number && other.Type.IsFloat() == t.IsFloat() {
			v.Bits = other.Bits
		}
	case t.IsFloat():
		v.Bits = t.FromReal(t.Real(v.Bits)*pick(g, []float64{1, -1, 2, 0.5, 10}) + float64(g.below(3, 0)-1))
	case g.oneIn(3):
		v.Bits ^= 1 << g.below(8*t.Size, 0)
	default:
		v.Bits += uint64(pick(g, []int64{1, -1, 1, -1, 2, -2, 5, -5, 16, -16}))
	}
}

func (g *Generator) changePointer(v *Value, depth int) {
	switch {
	case v.Null || v.Alias > 0 || v.Kind == Callback && g.oneIn(2) || g.oneIn(6):
		*v = *g.value(v.Shape, depth)
	case v.Kind == Callback || g.oneIn(10):
		v.Null = true
		if v.Kind == Object || v.Sized && g.oneIn(2) {
			v.Parts = nil
		}
	case v.Kind == Buffer:
		if !v.Opaque && (v.Sized || v.Elem.Kind != Record && v.Elem.Kind != Union) {
			g.changeElements(v, depth+1)
		}
	case g.oneIn(6):
		v.Alias, v.Parts = 1+g.below(3, 0), nil
	default:
		g.changeSteps(v, v.Builders.Changers, 1, depth)
	}
}

// changeSteps adds or removes a call, but not before the index first.
func (g *Generator) changeSteps(v *Value, steps []*Shape, first, depth int) {
	at := first + g.below(len(v.Parts)-first+1, 0)
	if at < len(v.Parts) && (g.oneIn(3) || len(v.Parts) >= mostSteps) {
		v.Parts = slices.Delete(v.Parts, at, at+1)
		return
	}
	if len(steps) == 0 || len(v.Parts) >= mostSteps {
		return
	}
	step := pick(g, steps)
	if len(v.Parts) > first && g.oneIn(3) {
		step = pick(g, v.Parts[first:]).Shape
	}
	v.Parts = slices.Insert(v.Parts, at, g.value(step, depth+1))
}

func (g *Generator) changeElements(v *Value, depth int) {
	at := g.below(len(v.Parts)+1, 0)
	end := at + g.below(len(v.Parts)-at+1, 0)
	switch {
	case g.oneIn(5):
		v.Resize(int(g.count()))
	case v.Elem.Type.IsByte() && len(g.Words) > 0 && g.oneIn(4):
		g.insertWord(v)
	case v.Kind == Buffer && (v.Writable() || !v.Text) && g.oneIn(8):
		v.Room = int(g.count())
	case at < end && g.oneIn(2):
		v.Parts = slices.Delete(v.Parts, at, end)
	default:
		g.insertElements(v, at, end, depth)
	}
}

// insertElements inserts new elements at an index, or a copy of those from there to end.
func (g *Generator) insertElements(v *Value, at, end, depth int) {
	if at < end && g.oneIn(2) {
		v.Parts = slices.Insert(v.Parts, at, (&Value{Parts: v.Parts[at:end]}).Clone().Parts...)
		return
	}
	for range 1 + g.below(3, 0) {
		v.Parts = slices.Insert(v.Parts, at, g.element(v, depth))
	}
}

// changeMember gives a member a new value, or takes its value away.
func (g *Generator) changeMember(v *Value, depth int) {
	var choices []int
	if v.Kind == Test {
		for i := range v.Globals() {
			choices = append(choices, i)
		}
	} else {
		choices = g.usedMembers(v.Shape)
	}
	if len(choices) == 0 {
		return
	}
	i := pick(g, choices)
	had := v.Parts[i] != nil
	if v.Kind == Union {
		clear(v.Parts)
	}
	v.Parts[i] = nil
	if !had || v.Members[i].Type.Kind != ctype.Pointer && g.oneIn(2) {
		v.Parts[i] = g.value(v.Members[i], depth)
	}
}
