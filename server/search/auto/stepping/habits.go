package stepping

import (
	"slices"

	"fizz/server/search/auto/mutate"
	"fizz/server/target/trace"
)

// drawChances are the chances, out of 256, that a habit lets its value be drawn anew. They span the
// range, as nothing tells which inputs of a program should be rare, and which frequent.
var drawChances = []int{0, 0, 2, 16, 64, 128, 256, 256}

// Both are guesses.
const (
	// One value in strayOdds does not keep the number that it has in a proven move.
	strayOdds = 4
	// Before one step in newHabitOdds, one value gets a new habit, so that a walk has phases.
	newHabitOdds = 32
)

// habits say how a walk makes its moves. Each value mostly has one number, and is sometimes drawn.
type habits struct {
	usual   move
	chances []int
}

func (m *moves) newHabits() *habits {
	h := &habits{usual: move{input: make([]byte, sizeOf(m.usual)), values: m.usual}}
	if len(m.proven) > 0 {
		h.usual = mutate.Pick(m.random, m.proven)
		h.usual.input = slices.Clone(h.usual.input)
	}
	for _, v := range h.usual.values {
		h.chances = append(h.chances, m.newHabit(h, v, strayOdds))
	}
	return h
}

// newHabit changes a value's usual number once in odds times, and returns a chance for it.
func (m *moves) newHabit(h *habits, v trace.Value, odds int) int {
	if m.random.OneIn(odds) {
		v.Store(h.usual.input, m.draw(v))
	}
	return mutate.Pick(m.random, drawChances)
}

// follow returns the input of a walk's next move. It is valid until the next move is made.
func (m *moves) follow(h *habits) []byte {
	if len(h.chances) > 0 && m.random.OneIn(newHabitOdds) {
		i := m.random.Below(len(h.chances))
		h.chances[i] = m.newHabit(h, h.usual.values[i], 1)
	}
	m.buffer = append(m.buffer[:0], h.usual.input...)
	for i, v := range h.usual.values {
		if m.random.Below(256) < h.chances[i] {
			v.Store(m.buffer, m.draw(v))
		}
	}
	return m.buffer
}
