package plan

import "slices"

const (
	// MostParts bounds the elements that are chosen one by one. A few hundred pass the limits of a byte.
	MostParts = 300
	// MostElements bounds a buffer. It passes the block sizes of common checksums, and fits on any stack.
	MostElements = 8192
	// MostRepeats bounds how often one call is made. It fills a container whose size is a byte.
	MostRepeats = 300
	// mostBufferBytes bounds a buffer of large elements.
	mostBufferBytes = 64 << 10
)

// Value is an argument, a call or a whole test. Its Shape's Kind says which fields count.
type Value struct {
	*Shape
	Bits  uint64
	Parts []*Value
	Room  int
	// Alias, unless 0, makes an Object the one of its type that was built so many before.
	Alias int
	Null  bool
	// Loose frees a Length from its buffer, and an enum from its names.
	Loose bool
	// Heap puts a Buffer into a block from malloc.
	Heap bool
}

// Clone returns a deep copy.
func (v *Value) Clone() *Value {
	nodes := make([]Value, v.count())
	links := make([]*Value, 0, len(nodes)+len(v.Parts))
	var clone func(*Value) *Value
	clone = func(from *Value) *Value {
		if from == nil {
			return nil
		}
		to := &nodes[0]
		*to, nodes = *from, nodes[1:]
		links = append(links, from.Parts...)
		to.Parts = slices.Clip(links[len(links)-len(from.Parts):])
		for i, part := range from.Parts {
			to.Parts[i] = clone(part)
		}
		return to
	}
	return clone(v)
}

func (v *Value) count() int {
	n := 1
	for _, part := range v.Parts {
		if part != nil {
			n += part.count()
		}
	}
	return n
}

// Walk visits v and all its parts, parents first.
func (v *Value) Walk(visit func(*Value)) {
	visit(v)
	for _, part := range v.Parts {
		if part != nil {
			part.Walk(visit)
		}
	}
}

// Nodes lists what Walk visits. A clone has its nodes in the same order.
func (v *Value) Nodes() (nodes []*Value) {
	v.Walk(func(node *Value) { nodes = append(nodes, node) })
	return nodes
}

// Tested returns the call under test of a Test, and Earlier the calls before it.
func (v *Value) Tested() *Value { return v.Parts[len(v.Parts)-1] }

// Earlier returns the Calls of a Test.
func (v *Value) Earlier() *Value { return v.Parts[len(v.Parts)-2] }

// Globals returns the parts of a Test that set globals. Some may be nil.
func (v *Value) Globals() []*Value { return v.Parts[:len(v.Parts)-2] }

// Size is the number of a Buffer's elements.
func (v *Value) Size() int {
	size := len(v.Parts) + v.Room
	if v.Text {
		size++
	}
	return max(size, v.Least)
}

// Extent is what a Buffer's Length or End says of it.
func (v *Value) Extent() int {
	if v.Text && !v.Capacity {
		return len(v.Parts)
	}
	return v.Size()
}

// mostElements bounds the size of a Buffer or an Array.
func (s *Shape) mostElements() int {
	if s.Kind == Buffer {
		return max(min(MostElements, mostBufferBytes/s.Elem.Type.Size), 1)
	}
	if s.Text {
		return s.Type.Len - 1
	}
	return s.Type.Len
}

// Grow gives a Buffer room for at least so many bytes, and reports whether that is allowed.
func (v *Value) Grow(bytes int) bool {
	size, needed := max(v.Size(), 1), (bytes+v.Elem.Type.Size-1)/v.Elem.Type.Size
	for size < needed {
		size *= 2
	}
	if v.Sure || size > v.mostElements() || size == v.Size() {
		return false
	}
	v.Room += size - v.Size()
	for v.Size() < size { // Least had counted for the rest
		v.Room++
	}
	return true
}

// Settle brings all parts of a changed value back within their shapes.
func (v *Value) Settle() {
	for _, part := range v.Parts {
		if part != nil {
			part.Settle()
		}
	}
	switch v.Kind {
	case Number:
		v.settleNumber()
	case Buffer, Array:
		v.settleElements()
	case Test:
		v.Tested().Bits = 1 // it may be a copy of an earlier call, which is repeated
	case Call, Record:
		for _, part := range v.Parts {
			if part != nil && part.Kind == Length {
				part.settleLength(v.Parts[part.Mate])
			}
		}
	}
	if v.Kind == Call {
		v.Bits = min(max(v.Bits, 1), MostRepeats)
	}
	if v.Step != NoStep && v.Step < Changes {
		v.Bits = 1
	}
	v.Null = v.Null && !v.NonNull
}

func (v *Value) settleNumber() {
	v.Bits = v.Type.Fit(v.Bits, v.Width)
	if v.Type.IsFloat() {
		v.Bits = v.Type.FromReal(v.Type.Real(v.Bits))
	}
	names := v.Type.Enumerators
	if len(names) > 0 && !v.Loose && v.Type.Enumerator(v.Bits) == "" {
		v.Bits = v.Type.Fit(uint64(names[v.Bits%uint64(len(names))].Value), v.Width)
	}
	if v.Global != nil && v.Global.Variable == nil { // the number of the failing allocation
		v.Bits %= mostFailing
	}
}

// mostFailing bounds the number of the allocation that fails. A guess.
const mostFailing = 16

func (v *Value) settleLength(buffer *Value) {
	if !v.Loose {
		v.Bits = 0
		if buffer != nil {
			v.Bits = uint64(buffer.Extent())
		}
	}
	v.Bits = v.Type.Fit(v.Bits, v.Width)
}

func (v *Value) settleElements() {
	most := v.mostElements()
	v.Parts = v.Parts[:min(len(v.Parts), most, MostParts)]
	v.Room = min(v.Room, most-len(v.Parts))
	if v.Kind == Buffer && !v.Sized && v.Size() == 0 {
		v.Room = 1
	}
	if v.Format && len(v.Parts) == 0 { // gcc warns of an empty one
		v.Parts = []*Value{{Shape: v.Elem, Bits: 'a'}}
	}
	for _, part := range v.Parts {
		if v.Text && part.Bits == 0 || v.Format && part.Bits == '%' {
			part.Bits = ' '
		}
	}
}

// Resize gives a Buffer or an Array so many elements. The new ones are like the last, or zero.
func (v *Value) Resize(n int) {
	n = max(min(n, v.mostElements()), 0)
	v.Room = 0
	if n <= len(v.Parts) {
		v.Parts = v.Parts[:n]
		return
	}
	if v.Text && len(v.Parts) == 0 {
		v.Parts = []*Value{{Shape: v.Elem, Bits: 'a'}}
	}
	// More would not be read in a test, and only a string or a pointer suffers from being zero.
	const mostCopies = 16
	copies := n
	if !v.Text || v.Capacity {
		copies = min(n, mostCopies)
	}
	for len(v.Parts) > 0 && len(v.Parts) < min(copies, MostParts) {
		v.Parts = append(v.Parts, v.Parts[len(v.Parts)-1].Clone())
	}
	if v.Kind == Buffer && (!v.Text || v.Capacity) {
		v.Room = n - len(v.Parts)
	}
}

// Cost says how hard a test is to read, in about the unit of one number.
func (v *Value) Cost() int {
	// A call takes a line, and state that no call made takes some thought.
	const callCost, rawCost, globalCost = 6, 20, 8
	cost := 0
	v.Walk(func(node *Value) {
		cost++
		switch {
		case node.Kind == Call:
			cost += callCost + min(int(node.Bits)-1, callCost)
		case node.Instead != nil:
			cost += rawCost
		case node.Global != nil:
			cost += globalCost
		case node.Null || node.Loose || node.Alias > 0 || node.Room > 0:
			cost++
		}
	})
	return cost
}

// Built is an object that a test has built, and what the driver or the writer knows it as.
type Built[T any] struct {
	Object *Value
	As     T
}

// Aliased returns the object that an Alias stands for, given those built so far. If there is none, it is NULL.
func Aliased[T any](built []Built[T], alias *Value) (as T, found bool) {
	back := alias.Alias
	for _, each := range slices.Backward(built) {
		if each.Object.Builders == alias.Builders && back > 0 {
			as, found = each.As, true
			back--
		}
	}
	return as, found
}

// Equal reports whether two values are the same.
func (v *Value) Equal(w *Value) bool {
	if v == nil || w == nil {
		return v == w
	}
	return v.Shape == w.Shape && v.Bits == w.Bits && v.Room == w.Room && v.Alias == w.Alias && v.Null == w.Null &&
		v.Heap == w.Heap && v.Loose == w.Loose && slices.EqualFunc(v.Parts, w.Parts, (*Value).Equal)
}

// Overstates reports whether a length in v goes beyond its buffer.
func (v *Value) Overstates() bool {
	return slices.ContainsFunc(v.Parts, func(part *Value) bool {
		return part != nil && (part.exceeds(v) || part.Overstates())
	})
}

// isEmpty reports whether a Buffer has no elements, or a Length among parent's parts that says so.
func (v *Value) isEmpty(parent *Value) bool {
	return v.Extent() == 0 || slices.ContainsFunc(parent.Parts, func(part *Value) bool {
		return part.Kind == Length && parent.Parts[part.Mate] == v && part.Bits == 0
	})
}

// exceeds reports whether v is a Length that goes beyond its buffer, which is also a part of parent.
func (v *Value) exceeds(parent *Value) bool {
	return v.Kind == Length && parent.Parts[v.Mate] != nil && v.Bits > uint64(parent.Parts[v.Mate].Extent())
}
