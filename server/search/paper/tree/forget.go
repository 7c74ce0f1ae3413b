package tree

// All of these are guesses.
const (
	// The tree is full at fullEighths of a limit, which leaves room for the traces that are under way.
	fullEighths = 7
	// Forget brings the inputs and sensitive bytes down to forgetEighths of their limit.
	forgetEighths = 5
	// One part in unpinnedShare of the nodes that Forget keeps is reserved for the shallowest ones.
	unpinnedShare = 4
)

// Full reports whether it is time to Forget. Add never exceeds the limit, but near it
// traces are cut short.
func (t *Tree) Full() bool {
	return t.live > t.maxNodes/8*fullEighths || t.pooled() > t.maxPooled/8*fullEighths
}

// Lossy reports whether open nodes were left out or dropped since the tree was last empty.
// If so, a closed root does not mean that every path has been tried.
func (t *Tree) Lossy() bool { return t.lossy }

// Forget shrinks the tree to about half its limit. It drops all closed subtrees, then the deepest nodes.
// The path to `needed` always stays. The paths to `wanted` stay too, in that order, while there is room.
func (t *Tree) Forget(needed Ref, wanted []Ref) {
	for goal := t.maxNodes / 2; ; goal = min(goal, t.live) / 2 {
		room := goal - t.pin(t.root) - t.pin(needed)
		for _, ref := range wanted {
			if t.Alive(ref) && int(t.Node(ref).Depth) < room-goal/unpinnedShare {
				room -= t.pin(ref)
			}
		}
		t.sweep(t.depthThatFits(room))
		if t.pooled() <= t.maxPooled/8*forgetEighths || goal == 0 {
			return
		}
	}
}

// Clear drops every node. Coverage stays.
func (t *Tree) Clear() {
	t.sweep(0)
	t.root, t.lossy = None, false
}

// pin protects the path to ref from the next sweep and returns how many nodes that adds.
func (t *Tree) pin(ref Ref) (count int) {
	for ; ref != None && !t.Node(ref).Has(pinned); ref = t.Node(ref).Parent {
		t.Node(ref).flags |= pinned
		count++
	}
	return count
}

// depthThatFits returns the depth above which at most room nodes are neither closed nor pinned.
func (t *Tree) depthThatFits(room int) uint32 {
	var counts []int
	for ref := t.last; ref != None; ref-- {
		n := t.Node(ref)
		if n.Location != 0 && n.flags&(closed|pinned) == 0 {
			for int(n.Depth) >= len(counts) {
				counts = append(counts, 0)
			}
			counts[n.Depth]++
		}
	}
	for depth, count := range counts {
		room -= count
		if room < 0 {
			return uint32(depth)
		}
	}
	return uint32(len(counts))
}

// sweep drops the nodes that are not pinned and are closed or at least as deep as depth.
// What it keeps includes every ancestor of what it keeps, so no traversal is needed.
func (t *Tree) sweep(depth uint32) {
	t.free, t.changed = None, t.changed[:0]
	// Going down leaves the free list ascending, which keeps new paths contiguous in memory.
	for ref := t.last; ref != None; ref-- {
		n := t.Node(ref)
		if n.Location != 0 && (n.Has(pinned) || !n.Closed() && n.Depth < depth) {
			continue
		}
		if n.Location != 0 {
			t.lossy = t.lossy || !n.Closed()
			t.release(n)
			t.live--
		}
		*n = Node{Parent: t.free}
		t.free = ref
	}
	for ref := t.last; ref != None; ref-- {
		n := t.Node(ref)
		if n.Location != 0 {
			n.flags &^= pinned
			t.cutDropped(n)
		}
	}
	for ref := t.last; ref != None; ref-- {
		if t.Alive(ref) {
			t.settle(ref)
		}
	}
}

func (t *Tree) cutDropped(n *Node) {
	for edge, child := range n.Child {
		if child != None && !t.Alive(child) {
			n.Child[edge], n.Label[edge] = None, Forgotten
		}
	}
}
