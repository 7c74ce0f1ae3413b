package plan

import (
	"cmp"
	"slices"
)

// Edit is one way to make a test simpler.
type Edit struct {
	// Node is the index, in the order of Nodes, of what it changes. Of the edits of one node, the
	// earlier are the better.
	Node  int
	apply func(nodes []*Value)
}

// Apply returns a copy of a test with some of its edits made.
func Apply(test *Value, edits ...Edit) *Value {
	changed := test.Clone()
	nodes := changed.Nodes()
	for _, edit := range edits {
		edit.apply(nodes)
	}
	changed.Settle()
	return changed
}

// simplifier lists the edits of one test.
type simplifier struct {
	test  *Value
	nodes []*Value
	index map[*Value]int
	plain *Generator
	edits []Edit
}

func newSimplifier(test *Value) *simplifier {
	s := &simplifier{test: test, nodes: test.Nodes(), index: map[*Value]int{}, plain: NewGenerator(test.Function, nil)}
	for i, node := range s.nodes {
		s.index[node] = i
	}
	return s
}

func (s *simplifier) add(v *Value, change func(*Value)) {
	at := s.index[v]
	s.edits = append(s.edits, Edit{at, func(nodes []*Value) { change(nodes[at]) }})
}

// remove adds the edit that takes a part out of a list, or leaves its member unset.
func (s *simplifier) remove(parent, part *Value) {
	from, at := s.index[parent], s.index[part]
	s.edits = append(s.edits, Edit{at, func(nodes []*Value) {
		parts := &nodes[from].Parts
		i := slices.Index(*parts, nodes[at])
		switch {
		case i < 0:
		case parent.Members != nil:
			(*parts)[i] = nil
		default:
			*parts = slices.Delete(*parts, i, i+1)
		}
	}})
}

// Cuts lists the edits that make a test smaller. Unless it is to be bare, they leave or even add
// the members and the elements that show what the function does with them.
func Cuts(test *Value, bare bool) []Edit {
	s := newSimplifier(test)
	for _, v := range s.nodes {
		switch v.Kind {
		case Test:
			for _, global := range v.Globals() {
				if global != nil {
					s.remove(v, global)
				}
			}
		case Record, Union:
			s.cutMembers(v, bare)
		case Length:
			if v.Loose {
				s.add(v, func(v *Value) { v.Loose = false })
			}
		case Call:
			s.cutRepeats(v)
		case Calls:
			s.cutEarlier(v, bare)
		case Buffer, Array, Object, Callback:
			s.cutPointer(v, bare)
		}
	}
	slices.SortStableFunc(s.edits, func(a, b Edit) int { return a.Node - b.Node })
	return s.edits
}

func (s *simplifier) cutMembers(v *Value, bare bool) {
	for i, member := range v.Members {
		shows := !bare && (member.Kind == Number || member.Kind == Length) && s.test.Function.Fields[member.Name]
		// A stub's record has no name, and what a test leaves alone in a global has a value already.
		isFresh := v.Kind == Record && v.Type.Name != "" && v.Global == nil
		if v.Parts[i] != nil && !shows {
			s.remove(v, v.Parts[i])
		} else if v.Parts[i] == nil && shows && isFresh {
			s.add(v, func(v *Value) { v.Parts[i] = s.plain.value(member, 0) })
		}
	}
}

func (s *simplifier) cutRepeats(call *Value) {
	for _, repeats := range slices.Compact([]uint64{1, 2, call.Bits / 2, call.Bits * 3 / 4, call.Bits - 1}) {
		if repeats > 0 && repeats < call.Bits {
			s.add(call, func(v *Value) { v.Bits = repeats })
		}
	}
}

// cutEarlier keeps the call of the function that sets the file up, and adds it to a bare test.
func (s *simplifier) cutEarlier(calls *Value, bare bool) {
	first := s.test.Function.Init
	for i, call := range calls.Parts {
		if i > 0 || call.Function != first {
			s.remove(calls, call)
		}
	}
	if bare && first != nil && (len(calls.Parts) == 0 || calls.Parts[0].Function != first) {
		s.add(calls, func(v *Value) { v.Parts = slices.Insert(v.Parts, 0, s.plain.value(first.Call, 1)) })
	}
}

func (s *simplifier) cutPointer(v *Value, bare bool) {
	isOdd := v.Param != nil && (v.Null || v.Instead != nil) || v.Alias > 0
	if isOdd || v.Kind == Object && v.Cost() > s.plain.value(v.Shape, 0).Cost() {
		s.add(v, func(v *Value) { *v = *s.plain.value(v.Shape, 0) })
	}
	switch {
	case v.Kind == Callback && v.Bits > 0:
		s.add(v, func(v *Value) { v.Bits = 0 })
	case v.Kind == Object:
		for _, call := range v.Parts[min(1, len(v.Parts)):] {
			s.remove(v, call)
		}
	case v.Kind != Callback:
		s.cutElements(v, bare)
	}
}

func (s *simplifier) cutElements(v *Value, bare bool) {
	// With two elements a test shows their order. One is enough for anything but numbers.
	least := 2
	switch {
	case v.Null || bare && (v.Sized || v.Text) || v.Kind == Array && (bare || v.Elem.Kind != Number):
		least = 0
	case bare || v.Elem.Kind != Number || v.Kind == Buffer && !v.Sized && !v.Text && v.Writable():
		least = 1
	}
	if v.Heap {
		s.add(v, func(v *Value) { v.Heap = false })
	}
	if v.Room > 0 && (v.Sized || v.Text || len(v.Parts) > 0) {
		s.add(v, func(v *Value) { v.Room = 0 })
	}
	n := len(v.Parts)
	if v.Kind == Buffer && v.Elem.Kind == Number && !v.Opaque && n < least && v.mostElements() >= least {
		s.add(v, func(v *Value) {
			v.Room = max(v.Room-(least-n), 0)
			s.plain.addElements(v, least-n, 0)
		})
	}
	for _, keep := range slices.Compact([]int{least, n / 4, n / 2}) {
		if keep >= least && keep < n {
			s.add(v, func(v *Value) { v.Parts = v.Parts[:min(keep, len(v.Parts))] })
			s.add(v, func(v *Value) { v.Parts = v.Parts[max(len(v.Parts)-keep, 0):] })
		}
	}
	if v.Room > 1 {
		s.add(v, func(v *Value) { v.Room /= 2 })
		s.add(v, func(v *Value) { v.Room-- })
	}
	// Zeros in place of the last elements take no words.
	if v.Kind == Buffer && v.Elem.Kind == Number && (!v.Text || v.Capacity) && n > longList {
		s.add(v, func(v *Value) {
			keep := min(least, len(v.Parts))
			v.Parts, v.Room = v.Parts[:keep], v.Room+len(v.Parts)-keep
		})
	}
	for _, part := range v.Parts[min(least, max(n-1, 0)):] {
		if n > least {
			s.remove(v, part)
		}
	}
	if n > least && least > 0 {
		s.remove(v, v.Parts[0])
	}
}

// longList is the most elements that are written out although zeros would do.
const longList = 8

// Filled returns a test in which no struct is all zeros, and the name of the first argument for
// which that is a change. Without such a struct the name is empty.
func Filled(test *Value) (filled *Value, name string) {
	filled = test.Clone()
	for _, argument := range filled.Tested().Parts {
		for _, v := range argument.Nodes() {
			if v.Kind == Record && !slices.ContainsFunc(v.Parts, func(part *Value) bool { return part != nil }) {
				*v = *NewGenerator(test.Function, nil).value(v.Shape, 1)
				name = cmp.Or(name, argument.Name)
			}
		}
	}
	filled.Settle()
	return filled, name
}
