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
	// Sure says that the operand was found at one place only.
	Sure bool
	// Word says that With is exactly what the comparison looks for, so it may be of use elsewhere too.
	Word bool
	// Relative says that the edit uses only the difference of the operands, so it also suits pointers.
	Relative bool
}

// Apply appends the edited input to buffer.
func (e *Edit) Apply(buffer, input []byte) []byte {
	buffer = append(append(buffer, input[:min(e.At, len(input))]...), e.With...)
	return append(buffer, input[min(e.At+e.Size, len(input)):]...)
}

// goldenRatio is the multiplier of Fibonacci hashing.
const goldenRatio = 0x9e3779b97f4a7c15

func hashID(id trace.ID) uint64 { return (uint64(id.Site)<<32 | uint64(id.Context)) * goldenRatio }

// Key is a hash of what the edit does.
func (e *Edit) Key() uint64 {
	// More bytes than a compared buffer has. Only a tail of zeros is longer, and its length tells it apart.
	const hashedBytes = 80
	key := (uint64(e.At)<<32|uint64(e.Size))*goldenRatio + uint64(len(e.With))<<8
	for _, b := range e.With[:min(len(e.With), hashedBytes)] {
		key = (key>>32 ^ key + 1 + uint64(b)) * goldenRatio
	}
	return key
}
