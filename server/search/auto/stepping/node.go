package stepping

import (
	"slices"
	"unsafe"

	"fizz/server/target/trace"
)

// node is a state of the loop, and the way by which it was first reached.
type node struct {
	root *root
	// move leads here from parent. A root's node has neither.
	parent *node
	move   move
	state  []byte
	// length and steps are those of the whole path, from the program's start.
	length int
	steps  uint64
	// The single moves are tried in order, from firstSingle on. triedSingles counts those done.
	firstSingle, triedSingles int
	// queued says that a queue holds the node, and kept that it holds this one or one that comes after it.
	queued, kept bool
}

func (n *node) size() int { return int(unsafe.Sizeof(*n)) + cap(n.move.input) + cap(n.state) }

// moveOf returns what a step from the node read in the loop.
func (n *node) moveOf(r *trace.Result) []byte { return r.Input[len(n.root.input):] }

// stepsAfter is the cost of the path that ends in a step from the node.
func (n *node) stepsAfter(r *trace.Result) uint64 {
	return n.steps + r.Steps - min(n.root.steps, r.Steps)
}

// pathTo returns the input with which a real run takes a step from the node.
func (n *node) pathTo(r *trace.Result) Path {
	input := slices.Concat(make([]byte, n.length), n.moveOf(r))
	copy(input, n.root.input)
	for each := n; each.parent != nil; each = each.parent {
		copy(input[each.parent.length:], each.move.input)
	}
	return Path{Input: input, Steps: n.stepsAfter(r)}
}
