package stepping

import (
	"slices"

	"fizz/server/target/trace"
)

const (
	// A value below leastTelling could equal an operand by chance.
	leastTelling = 1 << 8
	// maxConstants bounds the numbers of one origin, and maxSuspects those seen once. Guesses.
	maxConstants = 64
	maxSuspects  = 4096
)

// constants holds, for each origin, the numbers that the program compares its values with. The pass
// cannot list them, as they may be in variables.
type constants struct {
	byOrigin map[uint32][]uint64
	// suspects have been seen once. Only a number that comes again is taken for a constant.
	suspects map[comparison]bool
}

type comparison struct {
	origin uint32
	number uint64
}

func newConstants() constants {
	return constants{byOrigin: map[uint32][]uint64{}, suspects: map[comparison]bool{}}
}

func (c *constants) of(v trace.Value) []uint64 {
	if v.Type.Size() == 1 {
		return nil
	}
	return c.byOrigin[v.Origin]
}

// learn looks for the values among the operands in a run's trace, and reports whether it found a constant.
func (c *constants) learn(r *trace.Result, values []trace.Value) (found bool) {
	if len(r.Records) == 0 {
		return false
	}
	if len(c.suspects) > maxSuspects {
		clear(c.suspects)
	}
	// The low half is the same whatever width and sign a 32-bit value is converted to.
	origins := map[uint32]uint32{}
	for _, v := range values {
		low := uint32(v.Load(r.Input))
		if low >= leastTelling {
			origins[low] = v.Origin
		}
	}
	seen := map[comparison]bool{}
	for i := range r.Records {
		record := &r.Records[i]
		for _, operands := range [...][2]uint64{{record.Left, record.Right}, {record.Right, record.Left}} {
			origin, isValue := origins[uint32(operands[0])]
			compared := comparison{origin, operands[1]}
			if isValue && record.Operands < trace.WideSigned && !seen[compared] {
				seen[compared] = true
				found = c.note(compared) || found
			}
		}
	}
	return found
}

func (c *constants) note(compared comparison) (added bool) {
	numbers := c.byOrigin[compared.origin]
	if !c.suspects[compared] || len(numbers) == maxConstants || slices.Contains(numbers, compared.number) {
		c.suspects[compared] = true
		return false
	}
	c.byOrigin[compared.origin] = append(numbers, compared.number)
	return true
}
