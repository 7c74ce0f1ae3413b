package tree

import "fizz/server/target/trace"

// Ref names a node until Forget or Clear drops it.
type Ref uint32

// None is the missing node.
const None Ref = 0

// Label says what is known to follow an edge.
type Label uint8

// A trace only ever raises a label.
const (
	NotVisited Label = iota
	EndExceptional
	EndNormal
	Forgotten // the path goes on, but the tree does not hold the rest
	Visited
)

// Flags are the Boolean fields of a node.
type Flags uint8

// The three Done flags are the report's sa, ba and ma.
const (
	Xor Flags = 1 << iota
	SensitivityDone
	BitshareDone
	DescentDone
	Improved      // the input changed since the last descent started
	LoopsDetected // the loop heads on the path to the node were looked for
	closed
	pinned // only within Forget

	allDone = SensitivityDone | BitshareDone | DescentDone
)

// Node is one evaluation of a Boolean instruction on one path. It holds no pointers, so the
// garbage collector never scans the tree. Only the tree writes to it.
type Node struct {
	ID trace.ID
	// Distance is the least |f| seen here, which the node's input gives.
	Distance float64
	Child    [2]Ref // by Edge
	Parent   Ref
	// Location is the dense number of ID; 0 marks a free node.
	Location uint32
	NBytes   uint32
	Depth    uint32
	// Height is the last index of the longest trace through the node.
	Height  uint32
	input   handle
	spans   handle
	Label   [2]Label // by Edge
	flags   Flags
	Retries uint8
}

// Edge is the index of a direction in Node.Child and Node.Label.
func Edge(direction bool) int {
	if direction {
		return 1
	}
	return 0
}

// Has reports whether all of the flags are set.
func (n *Node) Has(f Flags) bool { return n.flags&f == f }

// Unexplored reports whether one of the edges is NotVisited.
func (n *Node) Unexplored() bool { return n.Label[0] == NotVisited || n.Label[1] == NotVisited }

// Missing is the direction that an Unexplored node has not taken.
func (n *Node) Missing() bool { return n.Label[1] == NotVisited }

// HasInput reports whether the node still holds an input. Every open node does.
func (n *Node) HasInput() bool { return n.input != 0 }

// Indirect reports whether the node is indirectly input dependent (IID): no sensitive byte was
// found. It is meaningful while the node has an input.
func (n *Node) Indirect() bool { return n.Has(SensitivityDone) && n.spans == 0 }

// Open reports whether an analysis is left to try on the node.
func (n *Node) Open() bool { return n.Unexplored() && !n.Indirect() && !n.Has(allDone) }

// Closed reports whether neither the node nor any below it is open.
func (n *Node) Closed() bool { return n.Has(closed) }
