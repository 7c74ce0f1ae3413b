package tree

import "unsafe"

const (
	// A chunk of 2^chunkBits nodes takes 56 KiB, which is small beside MinMemory.
	chunkBits = 10
	chunkSize = 1 << chunkBits
	nodeSize  = int64(unsafe.Sizeof(Node{}))
)

// arena holds the nodes in chunks, so that growing neither copies nor moves them.
type arena struct {
	chunks []*[chunkSize]Node
	last   Ref // the highest Ref ever given out
	free   Ref // a list linked through Parent
	live   int
}

// Node returns the node of a Ref. The pointer stays valid as long as the Ref does.
func (a *arena) Node(ref Ref) *Node { return &a.chunks[ref>>chunkBits][ref%chunkSize] }

// Alive reports whether ref names a node. Ask right after Forget: Add reuses dropped Refs.
func (a *arena) Alive(ref Ref) bool { return ref != None && a.Node(ref).Location != 0 }

// Len is the number of nodes.
func (a *arena) Len() int { return a.live }

func (a *arena) allocate() Ref {
	a.live++
	ref := a.free
	if ref != None {
		a.free = a.Node(ref).Parent
		return ref
	}
	a.last++
	if int(a.last>>chunkBits) == len(a.chunks) {
		a.chunks = append(a.chunks, new([chunkSize]Node))
	}
	return a.last
}
