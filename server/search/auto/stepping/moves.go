package stepping

import (
	"math"
	"slices"

	"fizz/server/search/auto/mutate"
	"fizz/server/target/trace"
)

// move is the input of one iteration.
type move struct {
	input []byte
	// values tile the input. Moves share the list, so it must not change.
	values []trace.Value
}

// moveKind is a way to make a move.
type moveKind int

const (
	singleMove   moveKind = iota // all values are zero but one, as when each value enables an action
	repeatedMove                 // the move that led to the state, with a few values changed
	provenMove                   // a move that has lately led to a new state, perhaps with one value changed
	drawnMove                    // a random part of the values is drawn, and the rest are zero
	paddedMove                   // the target makes up the values, which suits any order of reads
	noiseMove                    // random bits
	habitualMove                 // that of a walk; the kinds above are for dives
	moveKinds
)

// All of these are guesses.
const (
	maxProven = 256
	// A repeated move has fewer than maxChanges values changed.
	maxChanges = 4
	// A drawn move has one of `densities` chances for each value to be drawn, evenly spaced.
	densities = 4
	// A small number is below smallLimit.
	smallLimit = 16
)

// moves makes the inputs of iterations.
type moves struct {
	random *mutate.Random
	// usual are the values of the longest iteration so far.
	usual     []trace.Value
	constants constants
	// singles are the single moves on the usual values.
	singles []single
	proven  []move
	buffer  []byte
	scratch []trace.Value
}

// single is a move in which only one value is set.
type single struct {
	value  trace.Value
	number uint64
}

func newMoves(random *mutate.Random) moves { return moves{random: random, constants: newConstants()} }

// learn hears of every step.
func (m *moves) learn(r *trace.Result, from *root) {
	values := r.Values[from.values:]
	changed := m.constants.learn(r, values)
	if len(values) > len(m.usual) {
		m.usual, changed = slices.Clone(m.rebase(values)), true
	}
	if !changed {
		return
	}
	m.singles = append(m.singles[:0], single{m.usual[0], 0})
	for _, v := range m.usual {
		m.singles = append(m.singles, single{v, numberOf(v.Type, 1)})
		for _, number := range m.constants.of(v) {
			if number > 1 {
				m.singles = append(m.singles, single{v, number})
			}
		}
	}
}

// rebase returns the values with offsets that count from the first. They are valid until the next call.
func (m *moves) rebase(values []trace.Value) []trace.Value {
	m.scratch = append(m.scratch[:0], values...)
	for i := range values {
		m.scratch[i].Offset -= values[0].Offset
	}
	return m.scratch
}

// adopt returns a copy of the move of a step that has led to a new state.
func (m *moves) adopt(from *node, r *trace.Result) move {
	taken := move{input: slices.Clone(from.moveOf(r))}
	values := m.rebase(r.Values[from.root.values:])
	switch {
	case sizeOf(values) != len(taken.input): // the program is noisy before the loop
	case slices.Equal(values, m.usual[:len(values)]):
		taken.values = m.usual[:len(values)]
	default:
		taken.values = slices.Clone(values)
	}
	if len(m.proven) < maxProven {
		m.proven = append(m.proven, taken)
	} else {
		m.proven[m.random.Below(maxProven)] = taken
	}
	return taken
}

func sizeOf(values []trace.Value) int {
	if len(values) == 0 {
		return 0
	}
	return values[len(values)-1].End()
}

// chooseKind draws the kind of a dive's next move. A root first tries all its single moves.
func (m *moves) chooseKind(at *node, weights []float64) moveKind {
	if at.parent == nil && m.has(singleMove, at) {
		return singleMove
	}
	return moveKind(choose(m.random, weights))
}

// has reports whether a node has a move of that kind left.
func (m *moves) has(kind moveKind, at *node) bool {
	switch kind {
	case singleMove:
		return at.triedSingles < len(m.singles)
	case provenMove:
		return len(m.proven) > 0
	default:
		return true
	}
}

// make returns the input of a move from a node. It is valid until the next call.
func (m *moves) make(kind moveKind, at *node) []byte {
	switch kind {
	case singleMove:
		return m.nextSingle(at)
	case repeatedMove:
		return m.vary(at.move, m.random.Below(maxChanges))
	case provenMove:
		return m.vary(mutate.Pick(m.random, m.proven), m.random.Below(2))
	case drawnMove:
		input, density := m.zeros(), 1+m.random.Below(densities)
		for _, v := range m.usual {
			if m.random.Below(densities) < density {
				v.Store(input, m.draw(v))
			}
		}
		return input
	case noiseMove:
		input := m.zeros()
		for _, v := range m.usual {
			v.Store(input, m.random.Uint64())
		}
		return input
	default:
		return nil
	}
}

func (m *moves) zeros() []byte {
	m.buffer = append(m.buffer[:0], make([]byte, sizeOf(m.usual))...)
	return m.buffer
}

func (m *moves) nextSingle(at *node) []byte {
	if at.triedSingles == 0 {
		at.firstSingle = m.random.Below(len(m.singles))
	}
	next := m.singles[(at.firstSingle+at.triedSingles)%len(m.singles)]
	at.triedSingles++
	input := m.zeros()
	next.value.Store(input, next.number)
	return input
}

func (m *moves) vary(old move, changes int) []byte {
	m.buffer = append(m.buffer[:0], old.input...)
	for range min(changes, len(old.values)) {
		v := mutate.Pick(m.random, old.values)
		v.Store(m.buffer, m.draw(v))
	}
	return m.buffer
}

// draw returns the bits of a number for a value. Each line of the switch is equally likely.
func (m *moves) draw(v trace.Value) uint64 {
	compared := m.constants.of(v)
	const choices = 6
	switch choice := m.random.Below(choices); {
	case choice == 0:
		return 0
	case choice == 1:
		return numberOf(v.Type, 1)
	case choice == 2:
		return numberOf(v.Type, m.random.Skewed(smallLimit))
	case choice == 3 && len(compared) > 0:
		return mutate.Pick(m.random, compared)
	case choice == 4 && len(compared) > 0:
		return mutate.Pick(m.random, compared) + uint64(m.random.Between(-1, 2))
	default:
		return m.random.Uint64()
	}
}

// numberOf returns the bits of a small number in a type.
func numberOf(t trace.Type, n int) uint64 {
	switch t {
	case trace.Float32:
		return uint64(math.Float32bits(float32(n)))
	case trace.Float64:
		return math.Float64bits(float64(n))
	default:
		return uint64(n)
	}
}
