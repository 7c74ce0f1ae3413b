// Package tree is the report's execution tree (section 4.1), held to a memory limit.
package tree

import (
	"math"
	"slices"

	"fizz/server/target/trace"
)

// MinMemory is the least memory limit; New raises a lower one to it.
const MinMemory = 1 << 20

// locationSize estimates the bytes that one ID takes, here and in the tables that other packages
// index by Node.Location.
const locationSize = 512

// Nodes may take one part in nodeShare of the memory. Their inputs and sensitive bytes take one part in
// pooledShare, and what is kept about each ID one part in locationShare. Guesses.
const (
	nodeShare     = 2
	pooledShare   = 4
	locationShare = 4
	// maxLocations keeps the hash table of locations within the range of a uint32.
	maxLocations = 1 << 28
)

// Tree holds the paths seen so far. It is for one goroutine.
type Tree struct {
	arena
	locations
	inputs pool[byte]
	spans  pool[trace.Span]
	root   Ref

	maxNodes  int
	maxPooled int64

	divergences uint64
	maxBytes    uint32
	lossy       bool

	changed   []Ref
	stored    handle       // the input of the result being added, once a node needs it
	lastSpans handle       // neighbours on a path mostly have the same sensitive bytes
	numbers   []uint32     // scratch for grow
	merged    []trace.Span // scratch for AddSensitive
}

// New returns an empty tree that takes at most maxMemory bytes.
func New(maxMemory int64) *Tree {
	maxMemory = max(maxMemory, MinMemory)
	return &Tree{
		locations: newLocations(int(min(maxMemory/locationShare/locationSize, maxLocations))),
		maxNodes:  int(min(maxMemory/nodeShare/nodeSize, math.MaxInt32)) - chunkSize,
		maxPooled: maxMemory / pooledShare,
	}
}

// Root is None until a trace with a record has been added.
func (t *Tree) Root() Ref { return t.root }

// Divergences counts the traces that had another ID than the tree at the same place.
func (t *Tree) Divergences() uint64 { return t.divergences }

// MaxBytes is the greatest NBytes of any node so far.
func (t *Tree) MaxBytes() uint32 { return t.maxBytes }

// Memory is the number of bytes that count against the limit.
func (t *Tree) Memory() int64 {
	return int64(len(t.chunks))*chunkSize*nodeSize + t.pooled() + int64(len(t.all)-1)*locationSize
}

func (t *Tree) pooled() int64 { return t.inputs.bytes + t.spans.bytes }

// Path writes the nodes from the root to ref over buffer.
func (t *Tree) Path(buffer []Ref, ref Ref) []Ref {
	length := int(t.Node(ref).Depth) + 1
	path := slices.Grow(buffer[:0], length)[:length]
	for i := length - 1; i >= 0; i-- {
		path[i] = ref
		ref = t.Node(ref).Parent
	}
	return path
}

// Input returns the input of a node that HasInput, and its values written over buffer.
// The input is never modified, and may be kept.
func (t *Tree) Input(ref Ref, buffer []trace.Value) (input []byte, values []trace.Value) {
	return unpack(t.inputs.get(t.Node(ref).input), buffer[:0])
}

// Sensitive returns the node's sensitive bytes in order. They are never modified, and may be kept.
func (t *Tree) Sensitive(ref Ref) []trace.Span { return t.spans.get(t.Node(ref).spans) }
