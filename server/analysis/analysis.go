// Package analysis holds the report's four input generation analyses (section 5). Each is a
// function that makes inputs and hands them to a probe; none knows how they are run or kept.
package analysis

import (
	"slices"

	"fizz/server/trace"
)

// Target is a Boolean instruction on a path, whose direction is to be inverted.
type Target struct {
	// Input reaches the instruction, and Values tile it. Neither is modified.
	Input     []byte
	Values    []trace.Value
	Sensitive []trace.Span
}

// Probe runs inputs and shows their results in order, until visit returns false.
type Probe func(inputs [][]byte, visit trace.Visit) error

// Measure runs inputs and stores in f the target's branching value for each, or +Inf for one that
// left the path. It stops at the first that inverts the target and returns its index, or else -1.
type Measure func(inputs [][]byte, f []float64) (inverted int, err error)

const (
	// maxBatch makes the cost of a batch negligible while its inputs still fit in the CPU's cache.
	maxBatch = 256
	// maxBatchBytes makes the batches of very long inputs smaller.
	maxBatchBytes = 16 << 20
)

// Scratch is memory that the analyses reuse from one call to the next. The zero value is ready.
// What an analysis returns is valid until the next call with the same Scratch.
type Scratch struct {
	batch     buffers
	spans     [][]trace.Span
	objective objective
}

// buffers is a list of byte slices that keeps their memory when emptied.
type buffers [][]byte

// add appends a copy of data and returns it.
func (b *buffers) add(data []byte) []byte {
	n := len(*b)
	*b = slices.Grow(*b, 1)[:n+1]
	(*b)[n] = append((*b)[n][:0], data...)
	return (*b)[n]
}

// full reports whether the buffers, which are equally long, make a batch.
func (b *buffers) full() bool {
	n := len(*b)
	return n >= maxBatch || n > 0 && n*len((*b)[0]) >= maxBatchBytes
}

func (b *buffers) reset() { *b = (*b)[:0] }

// resized returns a slice of length n with unspecified contents, reusing s if it can.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
