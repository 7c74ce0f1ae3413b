package tree

import (
	"math"

	"fizz/server/target/trace"
)

// horizon is how many nodes one trace adds after its last closest approach to an uncovered ID. Most
// long traces are never used again. A path that is used grows by that many nodes each time. A guess.
const horizon = 512

// Add maps a trace onto the tree and reports whether it passed the watched node.
func (t *Tree) Add(r *trace.Result, watched Ref) (reached bool) {
	t.changed, t.stored = t.changed[:0], 0
	records := r.Records
	if t.root == None {
		t.root = t.grow(r, None, 0)
		return false
	}
	ref, height := t.root, uint32(len(records)-1)
	for i := range records {
		rec, n := &records[i], t.Node(ref)
		if n.ID != rec.ID {
			t.diverge(records[i:])
			break
		}
		if ref == watched {
			reached = true
		}
		if n.Height < height {
			n.Height = height
		}
		if math.Abs(rec.F) < n.Distance && n.input != 0 {
			t.improve(ref, r, rec)
		}
		next := n.Child[Edge(rec.Direction)]
		if next == None {
			t.leave(ref, r, i)
			break
		}
		ref = next
	}
	return reached
}

// Changed lists the nodes of uncovered IDs that the last Add made or brought closer.
func (t *Tree) Changed() []Ref { return t.changed }

func (t *Tree) diverge(rest []trace.Record) {
	t.divergences++
	for i := range rest {
		t.see(&rest[i])
	}
}

func (t *Tree) improve(ref Ref, r *trace.Result, rec *trace.Record) {
	input := t.store(r)
	if input == 0 {
		return
	}
	n := t.Node(ref)
	t.inputs.assign(&n.input, input)
	n.Distance, n.NBytes = math.Abs(rec.F), rec.NBytes
	n.flags |= Improved
	if !t.Covered(n.Location) {
		t.approach(n.Location, n.Distance)
		t.changed = append(t.changed, ref)
	}
}

// leave handles the record at index i, whose edge has no child.
func (t *Tree) leave(ref Ref, r *trace.Result, i int) {
	n, edge := t.Node(ref), Edge(r.Records[i].Direction)
	t.all[n.Location].seen |= 1 << edge
	n.Child[edge] = t.grow(r, ref, i+1)
	label := Visited
	if n.Child[edge] == None {
		label = t.lastLabel(r, i)
	}
	if label > n.Label[edge] {
		n.Label[edge] = label
		t.settle(ref)
	}
}

// lastLabel labels the edge of the record at index i when no node follows it.
func (t *Tree) lastLabel(r *trace.Result, i int) Label {
	switch {
	case i+1 < len(r.Records):
		t.lossy = true
		return Forgotten
	case r.Ending == trace.Normal:
		return EndNormal
	default:
		return EndExceptional
	}
}

// grow makes a chain of nodes for the records from an index on, and returns its first, or None.
func (t *Tree) grow(r *trace.Result, parent Ref, from int) (first Ref) {
	numbers := t.survey(r.Records[from:])
	if len(numbers) == 0 || t.store(r) == 0 {
		return None
	}
	link := &first
	for k, number := range numbers {
		i := from + k
		rec, ref := &r.Records[i], t.allocate()
		n, edge := t.Node(ref), Edge(rec.Direction)
		*n = Node{
			ID: rec.ID, Distance: math.Abs(rec.F), Parent: parent, Location: number,
			NBytes: rec.NBytes, Depth: uint32(i), Height: uint32(len(r.Records) - 1),
		}
		if rec.Xor {
			n.flags = Xor
		}
		n.Label[edge] = Visited
		if k == len(numbers)-1 {
			n.Label[edge] = t.lastLabel(r, i)
		}
		t.inputs.assign(&n.input, t.stored)
		if !t.Covered(number) {
			t.changed = append(t.changed, ref)
		}
		*link, link, parent = ref, &n.Child[edge], ref
	}
	t.maxBytes = max(t.maxBytes, t.Node(parent).NBytes)
	return first
}

// survey notes the coverage of records beyond the tree, and returns the locations of those
// that are to become nodes.
func (t *Tree) survey(records []trace.Record) []uint32 {
	numbers, wanted, room := t.numbers[:0], horizon, t.maxNodes-t.live
	for i := range records {
		number := t.see(&records[i])
		if number == 0 {
			room = min(room, i)
		} else if t.approach(number, math.Abs(records[i].F)) {
			wanted = i + 1 + horizon
		}
		numbers = append(numbers, number)
	}
	t.numbers = numbers
	return numbers[:min(len(numbers), wanted, room)]
}
