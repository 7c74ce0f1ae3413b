package hints

import "fizz/server/target/trace"

// Record is a comparison and its place in the trace.
type Record struct {
	trace.Record
	Index int
}

// wanted is the relation of the operands that gives the comparison its other outcome.
func (r *Record) wanted() trace.Relation { return r.Predicate.Relation(!r.Direction) }

// Edit replaces Size bytes at an offset.
type Edit struct {
	At, Size int
	With     []byte
	// Record is the comparison that it should flip.
	Record *Record
	// Sure says that the operand was found at one place only, and Word that With is what the
	// comparison looks for, so that it may do elsewhere too.
	Sure, Word bool
	// Relative says that it rests on the difference of the operands alone, as suits pointers.
	Relative bool
}

// Apply appends the edited input to buffer.
func (e *Edit) Apply(buffer, input []byte) []byte {
	buffer = append(append(buffer, input[:min(e.At, len(input))]...), e.With...)
	return append(buffer, input[min(e.At+e.Size, len(input)):]...)
}

const prime = 0x9e3779b97f4a7c15

func hashID(id trace.ID) uint64 { return (uint64(id.Site)<<32 | uint64(id.Context)) * prime }

// Key is a hash of what the edit does.
func (e *Edit) Key() uint64 {
	key := (uint64(e.At)<<32 | uint64(e.Size)) * prime
	for _, b := range e.With {
		key = (key>>32 ^ key + 1 + uint64(b)) * prime
	}
	return key
}
