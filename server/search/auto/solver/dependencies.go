package solver

import (
	"slices"

	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// maxDependencies bounds the axes of one round. Later rounds draw other ones.
	maxDependencies = 128
	// maxGuards bounds the guards of one round.
	maxGuards = 64
	// blocksPerBatch is small, which keeps the walk close to depth first. So a small budget still gets
	// down to single values.
	blocksPerBatch = 8
	// floatNudge is a small change of a float, both relative and absolute. It is a power of two, and large
	// enough to survive rounding to a float's 24 bits.
	floatNudge = 1.0 / 1024
	// A scrambled float has a normal distribution with the deviation floatScramble.
	floatScramble = 1000
)

// block is a range of indices into the base's values.
type block struct{ from, to int }

// effect is what changing a block does to the condition.
type effect uint8

const (
	noEffect effect = iota
	hidden          // a small change does nothing, and after a large one the condition is not reached
	loses           // even after a small change the condition is not reached
	moves           // the condition's operands change
)

// findDependencies finds the values that move the condition's operands, and makes them the axes. The
// values whose change keeps a run from the condition become the guards. It halves each block of values
// that has an effect, so a dependency costs about log n runs. Only a thorough search looks into large
// blocks whose effect is hidden.
func (s *search) findDependencies(thorough bool) {
	var found []field
	s.guards = s.guards[:0]
	stack := []block{{0, s.base.values.Len()}}
	var blocks [blocksPerBatch]block
	for len(stack) > 0 && len(found) < maxDependencies && !s.done() {
		n := copy(blocks[:], stack[max(len(stack)-blocksPerBatch, 0):])
		stack = stack[:len(stack)-n]
		for _, b := range blocks[:n] {
			s.perturb(b, s.nudge)
			s.perturb(b, s.scramble)
		}
		readings := s.flush()
		var effects [blocksPerBatch]effect
		for i := range n {
			effects[i] = s.effect(&readings[2*i], &readings[2*i+1])
		}
		for i, b := range blocks[:n] {
			e := effects[i]
			switch {
			case e == noEffect || b.from == b.to || e == hidden && !thorough && b.to-b.from > blocksPerBatch:
			case b.to-b.from > 1:
				mid := (b.from + b.to) / 2
				halves := [2]block{{b.from, mid}, {mid, b.to}}
				if thorough && s.rng.IntN(2) == 0 {
					slices.Reverse(halves[:])
				}
				stack = append(stack, halves[:]...)
			default:
				f := fieldOf(s.base.values.At(b.from))
				if e != moves {
					e = s.effectOfSteps(f)
				}
				if e == moves {
					found = append(found, f)
				} else if e == loses && len(s.guards) < maxGuards {
					s.guards = append(s.guards, f)
				}
			}
		}
	}
	s.setAxes(found, thorough)
}

func (s *search) effect(small, large *reading) effect {
	switch {
	case small.reached && small.differs(&s.base.reading), large.reached && large.differs(&s.base.reading):
		return moves
	case !small.reached:
		return loses
	case !large.reached:
		return hidden
	default:
		return noEffect
	}
}

// effectOfSteps looks for a step that stays within the range that earlier conditions allow a value.
func (s *search) effectOfSteps(f field) effect {
	at, _ := f.locate(s.base.input)
	// The steps are 2^shift. They are guesses, spread over the sizes of the usual ranges.
	shifts := []int{0, 3, 7, 12}
	if f.typ.Float() {
		shifts = []int{0, f.width() / 2, f.width()*3/4 - 2}
	}
	for _, shift := range shifts {
		if shift < f.width() {
			s.queueMove(f, at.add(bit(shift)))
			s.queueMove(f, at.sub(bit(shift)))
		}
	}
	e := loses
	for _, x := range s.flush() {
		if x.reached && x.differs(&s.base.reading) {
			return moves
		} else if x.reached {
			e = hidden
		}
	}
	return e
}

func (s *search) perturb(b block, change func(f field, input []byte)) {
	input := s.variant()
	for i := b.from; i < b.to; i++ {
		f := fieldOf(s.base.values.At(i))
		if s.free(f) {
			change(f, input)
		}
	}
}

// nudge makes a change that most range checks let through.
func (s *search) nudge(f field, input []byte) {
	x := f.number(input)
	if f.typ.Float() {
		f.move(input, rankOf(f.typ, x*(1+floatNudge)+floatNudge))
	} else {
		input[f.offset] ^= 1
	}
}

// scramble makes a change that neither a shift nor another value's change is likely to undo.
func (s *search) scramble(f field, input []byte) {
	switch {
	case f.typ.Float():
		f.move(input, rankOf(f.typ, s.rng.NormFloat64()*floatScramble))
	case f.typ == trace.Bool:
		input[f.offset] ^= byte(s.rng.IntN(2))
	default:
		f.store(input, f.load(input).xor(uint128{s.rng.Uint64(), s.rng.Uint64() | 2}))
	}
}

// setAxes makes axes of the dependencies, last read first, and of the words and numerals among them.
func (s *search) setAxes(found []field, shuffle bool) {
	slices.SortFunc(found, func(a, b field) int { return a.offset - b.offset })
	s.axes = append(s.axes[:0], s.numerals(found)...)
	for i := 0; i < len(found); {
		n := 0
		for i+n < len(found) && isByte(found[i+n].typ) && found[i+n].offset == found[i].offset+n {
			n++
		}
		for _, t := range wordTypes {
			if t.Size() == n {
				s.axes = append(s.axes, field{found[i].offset, t, false}, field{found[i].offset, t, true})
			}
		}
		i += max(n, 1)
	}
	for _, f := range slices.Backward(found) {
		s.axes = append(s.axes, f)
	}
	if shuffle {
		s.rng.Shuffle(len(s.axes), func(i, j int) { s.axes[i], s.axes[j] = s.axes[j], s.axes[i] })
	}
}

// recentAxes returns the last n free values.
func (s *search) recentAxes(n int) []axis {
	var axes []axis
	for i := s.base.values.Len() - 1; i >= 0 && len(axes) < n; i-- {
		f := fieldOf(s.base.values.At(i))
		if s.free(f) {
			axes = append(axes, f)
		}
	}
	return axes
}
