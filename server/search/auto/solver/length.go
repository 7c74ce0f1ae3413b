package solver

import "fizz/server/target/trace"

// lengthen adds leastGrowth bytes, doubled fewer than growthSizes times. Guesses.
const (
	leastGrowth = 16
	growthSizes = 5
)

// length is the axis of an untyped input's size. It grows by zeros.
type length struct{ most int }

func (l length) scale() trace.Type { return trace.Untyped }

func (l length) locate(input []byte) (at, last uint128) {
	return uint128{lo: uint64(len(input))}, uint128{lo: uint64(max(l.most, len(input)))}
}

func (l length) move(input []byte, p uint128) []byte {
	n := int(min(p.lo, uint64(max(l.most, len(input)))))
	return append(input, make([]byte, max(n-len(input), 0))...)[:n]
}

// addLength adds the input's size to the axes, if the program sees it.
func (s *search) addLength() {
	if s.options.Untyped && !s.options.Without[nameLength] {
		s.axes = append(s.axes, length{s.longest()})
	}
}

// lengthen gives the base more bytes. If no byte moves the operands, they may be defaults that the
// program uses once its input has run out.
func (s *search) lengthen() {
	n := len(s.base.input)
	if !s.options.Untyped || s.options.Without[nameLength] || s.done() || n >= s.longest() {
		return
	}
	longer := uint128{lo: uint64(n + leastGrowth<<s.rng.IntN(growthSizes))}
	s.rebase(length{s.longest()}.move(append([]byte{}, s.base.input...), longer))
}
