package tree

import (
	"slices"

	"fizz/server/target/trace"
)

// Mark sets flags on a node.
func (t *Tree) Mark(ref Ref, f Flags) {
	t.Node(ref).flags |= f
	t.settle(ref)
}

// StartDescent marks the descent as done before it runs, so that Improved tells of any input
// that it finds itself.
func (t *Tree) StartDescent(ref Ref) {
	t.Node(ref).flags &^= Improved
	t.Mark(ref, DescentDone)
}

// Abandon gives up on a node whose input no longer leads to it.
func (t *Tree) Abandon(ref Ref) {
	t.release(t.Node(ref))
	t.Mark(ref, allDone)
}

// Reopen makes a node that HasInput ready for all analyses again. Its sensitive bytes stay.
func (t *Tree) Reopen(ref Ref) {
	n := t.Node(ref)
	n.flags &^= allDone
	n.Retries++
	t.settle(ref)
}

// AddSensitive adds ordered spans to the node's sensitive bytes and marks it SensitivityDone.
// Going up a path costs less than going down it, since nodes close from the leaves.
func (t *Tree) AddSensitive(ref Ref, found []trace.Span) {
	n := t.Node(ref)
	if n.HasInput() && len(found) > 0 {
		t.merged = union(t.merged[:0], t.spans.get(n.spans), found)
		if slices.Equal(t.merged, t.spans.get(t.lastSpans)) {
			t.spans.assign(&n.spans, t.lastSpans)
		} else if t.pooled()+sizeOf[trace.Span](len(t.merged)) <= t.maxPooled {
			t.lastSpans = t.spans.put(slices.Clone(t.merged))
			t.spans.assign(&n.spans, t.lastSpans)
		}
	}
	t.Mark(ref, SensitivityDone)
}

func union(out, a, b []trace.Span) []trace.Span {
	for len(a)+len(b) > 0 {
		if len(a) == 0 || len(b) > 0 && b[0].Start < a[0].Start {
			a, b = b, a
		}
		last := len(out) - 1
		if last >= 0 && a[0].Start <= out[last].End {
			out[last].End = max(out[last].End, a[0].End)
		} else {
			out = append(out, a[0])
		}
		a = a[1:]
	}
	return out
}

// settle follows every change to a node. Only a node of an uncovered ID can be reopened, so any
// other lets go of its input as soon as it is not open.
func (t *Tree) settle(ref Ref) {
	n := t.Node(ref)
	if !n.Open() && t.Covered(n.Location) {
		t.release(n)
	}
	for ref != None && t.updateClosed(t.Node(ref)) {
		ref = t.Node(ref).Parent
	}
}

func (t *Tree) updateClosed(n *Node) (changed bool) {
	if n.Closed() == (!n.Open() && !t.Searchable(n.Child[0]) && !t.Searchable(n.Child[1])) {
		return false
	}
	n.flags ^= closed
	return true
}

// Searchable reports whether ref is a node with an open node at or below it.
func (t *Tree) Searchable(ref Ref) bool { return ref != None && !t.Node(ref).Closed() }

func (t *Tree) release(n *Node) {
	t.inputs.assign(&n.input, 0)
	t.spans.assign(&n.spans, 0)
}
