// Package analysis holds the report's four input generation analyses (section 5). Each is a
// function that makes inputs and hands them to a probe; none knows how they are run or kept.
package analysis

import (
	"cmp"
	"math"
	"slices"

	"fizz/server/target/trace"
)

// Target is a Boolean instruction on a path, whose direction is to be inverted.
type Target struct {
	// Input reaches the instruction, and Values tile it unless it is plain bytes. Neither is modified.
	Input     []byte
	Values    []trace.Value
	Sensitive []trace.Span
}

// Probe runs inputs and shows their results in order, until visit returns false.
type Probe func(inputs [][]byte, visit trace.Visit) error

// Measure runs inputs and stores in f the target's branching value for each, or +Inf for one that
// left the path. It stops at the first that inverts the target and returns its index, or else -1.
type Measure func(inputs [][]byte, f []float64) (inverted int, err error)

// All of these are guesses.
const (
	// maxBatch makes the cost of a batch negligible while its inputs still fit in the CPU's cache.
	maxBatch = 256
	// maxBatchBytes makes the batches of very long inputs smaller.
	maxBatchBytes = 16 << 20
	// Four things may each take one part in memoryShare of the memory: the batch of the sensitivity
	// analysis, the batch of a descent, the points of a descent, and the spans of a path.
	memoryShare = 4
)

// Scratch is memory that the analyses reuse from one call to the next. The zero value is ready.
// What an analysis returns is valid until the next call with the same Scratch.
type Scratch struct {
	// MaxMemory bounds it, in bytes, although a batch has at least one input; 0 means no bound.
	MaxMemory int

	batch     buffers
	spans     [][]trace.Span
	objective objective
}

func (s *Scratch) share() int { return cmp.Or(s.MaxMemory, math.MaxInt) / memoryShare }

// BatchBytes is the size from which a batch takes no more inputs.
func (s *Scratch) BatchBytes() int { return min(s.share(), maxBatchBytes) }

// buffers is a list of byte slices that keeps their memory when emptied.
type buffers [][]byte

// add appends a copy of data and returns it.
func (b *buffers) add(data []byte) []byte {
	n := len(*b)
	*b = slices.Grow(*b, 1)[:n+1]
	(*b)[n] = append((*b)[n][:0], data...)
	return (*b)[n]
}

// reach reports whether the buffers, which are equally long, take that many bytes.
func (b *buffers) reach(bytes int) bool { return len(*b) > 0 && len(*b)*len((*b)[0]) >= bytes }

// release lets go of all the memory if it is over twice that many bytes. Each buffer keeps the size
// of the longest input that it ever held.
func (b *buffers) release(bytes int) {
	held := 0
	for _, buffer := range (*b)[:cap(*b)] {
		held += cap(buffer)
	}
	if held/2 > bytes {
		*b = nil
	}
}

func (b *buffers) reset() { *b = (*b)[:0] }

// resized returns a slice of length n with unspecified contents, reusing s if it can.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
