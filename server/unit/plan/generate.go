package plan

import (
	"math"
	"math/rand/v2"
	"slices"

	"fizz/server/unit/ctype"
)

// Generator makes and changes the tests of one function.
type Generator struct {
	function *Function
	// random is nil for a generator that makes only the plainest values.
	random *rand.Rand
	// Numbers and Words are what the function has been seen to compare with.
	Numbers []uint64
	Reals   []float64
	Words   [][]byte
	// MayFill lets it fill the members of a struct that has builders.
	MayFill bool
}

// NewGenerator returns a generator. Without random numbers it makes only the plainest values.
func NewGenerator(f *Function, random *rand.Rand) *Generator {
	return &Generator{function: f, random: random}
}

// maxDepth bounds how many pointers and objects a new value nests. Mutations may go deeper.
const maxDepth = 3

// below returns a random number, or the plain choice if there are no random numbers.
func (g *Generator) below(n, plain int) int {
	if g.random == nil {
		return min(plain, n-1)
	}
	return g.random.IntN(n)
}

func (g *Generator) oneIn(n int) bool { return g.below(n, 1) == 0 }

func pick[T any](g *Generator, from []T) T { return from[g.below(len(from), 0)] }

// Test returns a new test.
func (g *Generator) Test() *Value {
	test := &Value{Shape: g.function.Test}
	for _, member := range test.Members {
		var part *Value
		switch {
		case member.Global == nil:
			part = g.value(member, 0)
		case member.Global.Stub != nil:
			if member.Global.Stub.Type.Elem.Kind == ctype.Pointer || g.oneIn(2) {
				part = g.value(member, 0)
			}
		case member.Global.Variable != nil && !member.Global.Variable.Defined || g.oneIn(4):
			part = g.value(member, 0)
		}
		test.Parts = append(test.Parts, part)
	}
	test.Settle()
	return test
}

func (g *Generator) value(s *Shape, depth int) *Value {
	if s.Instead != nil {
		s = s.Instead
	}
	if s.Raw != nil && g.MayFill && g.oneIn(2) {
		s = s.Raw
	}
	v := &Value{Shape: s}
	switch s.Kind {
	case Number:
		v.Bits = g.number(s.Type)
	case Buffer:
		g.fillBuffer(v, depth)
	case Array:
		g.addElements(v, min(g.below(6, 2), s.mostElements()), depth)
	case Record, Union:
		g.fillRecord(v, depth)
	case Callback:
		v.Bits = uint64(g.below(len(s.Choices), 0))
	case Object:
		g.build(v, depth)
	case Call:
		v.Bits = 1
		for _, member := range s.Members {
			v.Parts = append(v.Parts, g.argument(member, v, depth))
		}
	case Calls:
		if g.function.Init != nil {
			v.Parts = append(v.Parts, g.value(g.function.Init.Call, 1))
		}
		for len(s.Steps) > 0 && g.oneIn(4) {
			v.Parts = append(v.Parts, g.value(pick(g, s.Steps), 1))
		}
	}
	return v
}

// argument may take an object that an earlier argument has in it, as an element of a container.
func (g *Generator) argument(s *Shape, call *Value, depth int) *Value {
	if s.Kind == Object && g.oneIn(2) {
		built := 0
		call.Walk(func(v *Value) {
			if v.Builders == s.Builders && len(v.Parts) > 0 {
				built++
			}
		})
		if built > 0 {
			return &Value{Shape: s, Alias: 1 + g.below(built, 0)}
		}
	}
	return g.value(s, depth)
}

func (g *Generator) fillBuffer(v *Value, depth int) {
	n := 1
	switch {
	case depth >= maxDepth && v.Elem.Kind != Number:
		v.Null, n = true, 0
	case v.Opaque:
		n = 0
	case v.Least > 0:
		n = min(v.Least, 32) // enough for a key or a digest
	case v.Sized || v.Text || v.Elem.Type.IsByte() && !v.Writable():
		n = g.below(7, 3)
	}
	g.addElements(v, n, depth+1)
	if v.Text && len(g.Words) > 0 && g.oneIn(4) {
		v.Parts = nil
		g.insertWord(v)
	}
}

func (g *Generator) addElements(v *Value, n, depth int) {
	for range n {
		v.Parts = append(v.Parts, g.element(v, depth))
	}
}

func (g *Generator) element(of *Value, depth int) *Value {
	if of.Text && g.random == nil {
		return &Value{Shape: of.Elem, Bits: 'a'}
	}
	return g.value(of.Elem, depth)
}

// usedMembers returns the indices of the members of a record that are worth a value.
func (g *Generator) usedMembers(s *Shape) (used []int) {
	var all []int
	for i, member := range s.Members {
		if member.Kind == Zero {
			continue
		}
		all = append(all, i)
		isLengthOfUsed := member.Kind == Length && g.function.fields[s.Members[member.Mate].Name]
		if g.function.fields[member.Name] || isLengthOfUsed {
			used = append(used, i)
		}
	}
	// A function that names no member may copy or compare them all. A few show that.
	const few = 4
	if len(used) == 0 || s.Type.Name == "" && s.Type.Alias == nil {
		return all[:min(len(all), max(few, len(used)+few))]
	}
	return used
}

func (g *Generator) fillRecord(v *Value, depth int) {
	v.Parts = make([]*Value, len(v.Members))
	used := g.usedMembers(v.Shape)
	if v.Kind == Union && len(used) > 0 {
		used = []int{pick(g, used)}
	}
	for _, i := range used {
		member := v.Members[i]
		isLink := member.Type.Kind == ctype.Pointer && member.Type.Elem.Record == v.Type.Record
		if !isLink || g.oneIn(3) {
			v.Parts[i] = g.value(member, depth)
		}
	}
}

func (g *Generator) build(v *Value, depth int) {
	if depth >= maxDepth {
		v.Null = true
		return
	}
	v.Parts = []*Value{g.value(pick(g, v.Builders.Makers), depth+1)}
	for depth == 0 && len(v.Builders.Changers) > 0 && g.oneIn(2) {
		v.Parts = append(v.Parts, g.value(pick(g, v.Builders.Changers), depth+1))
	}
}

// edges are integers at which code tends to change its mind.
var edges = []int64{
	0, 1, -1, 2, -2, 7, 8, 15, 16, 31, 32, 63, 64, 100, 127, 128, -128, 255, 256, 1000, 1024, 32767, 32768, -32768, 65535, 65536,
	math.MaxInt32, math.MinInt32, math.MaxUint32, 1 << 32, math.MaxInt64, math.MinInt64,
}

var realEdges = []float64{0, 1, -1, 0.5, -0.5, 1e-9, 1e9, -1e9, 1e30, -1e30, math.Inf(1), math.Inf(-1), math.NaN()}

// commonCharacters are those that parsers look for.
const commonCharacters = "abcxzAFZ0123456789 \t\n\"'\\,.:;-+*/%=_#$()[]{}<>"

func (g *Generator) number(t *ctype.Type) uint64 {
	switch {
	case len(t.Enumerators) > 0:
		return t.FromInt(pick(g, t.Enumerators).Value)
	case g.random == nil:
		return t.FromInt(3)
	case t.Kind == ctype.Float:
		return t.FromReal(g.real())
	case len(g.Numbers) > 0 && g.oneIn(4):
		return pick(g, g.Numbers) + uint64(pick(g, []int64{0, 0, 1, -1}))
	case t.IsByte() && (t.Plain || g.oneIn(2)) && !g.oneIn(8):
		return uint64(commonCharacters[g.below(len(commonCharacters), 0)])
	case g.oneIn(2):
		return uint64(g.below(10, 0))
	}
	if g.oneIn(2) {
		return uint64(pick(g, edges))
	}
	number := g.random.Uint64() >> (64 - 8*t.Size) >> g.below(8*t.Size, 0)
	if t.Signed && g.oneIn(3) {
		return -number
	}
	return number
}

func (g *Generator) real() float64 {
	switch {
	case len(g.Reals) > 0 && g.oneIn(4):
		return pick(g, g.Reals)
	case g.oneIn(4):
		return pick(g, realEdges)
	case g.oneIn(2):
		return float64(g.below(41, 0)-20) / 2
	default:
		return g.random.NormFloat64() * math.Pow10(g.below(9, 0)-3)
	}
}

func (g *Generator) insertWord(v *Value) {
	var word []*Value
	for _, c := range pick(g, g.Words) {
		word = append(word, &Value{Shape: v.Elem, Bits: uint64(c)})
	}
	v.Parts = slices.Insert(v.Parts, g.below(len(v.Parts)+1, 0), word...)
}
