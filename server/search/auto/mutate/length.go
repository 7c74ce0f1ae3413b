package mutate

import "slices"

// All of these are guesses.
const (
	// One mutation may add as many bytes as the input has, and spareBytes more. It stops there because
	// all the descendants of a long input are slow.
	spareBytes = 64
	// One mutation in unboundedGrowthOdds may grow the input to the longest allowed.
	unboundedGrowthOdds = 64
	// A crossover may add crossOverFactor times as much as the other mutations.
	crossOverFactor = 4
)

// resize applies one of the lengthMutators.
func (m *ByteMutator) resize(input []byte) []byte {
	at := m.place(len(input) + 1)
	m.room = len(input) + spareBytes
	if m.random.OneIn(unboundedGrowthOdds) {
		m.room = m.longest
	}
	for _, mutator := range lengthMutators[m.random.Below(len(lengthMutators)):] {
		mutant, applies := mutator(m, input, at)
		if applies {
			return mutant
		}
	}
	return input
}

func deleteBytes(m *ByteMutator, input []byte, at int) ([]byte, bool) {
	if len(input) == 0 {
		return nil, false
	}
	at = min(at, len(input)-1)
	return slices.Delete(input, at, at+1+m.random.Skewed(len(input)-at)), true
}

func insertPiece(m *ByteMutator, input []byte, at int) ([]byte, bool) {
	if len(input) == 0 {
		return nil, false
	}
	return slices.Insert(input, at, m.piece(input)...), true
}

// repeatBytes adds copies of the bytes just before the offset, for counters and for deep nesting.
func repeatBytes(m *ByteMutator, input []byte, at int) ([]byte, bool) {
	if at == 0 {
		return nil, false
	}
	size := 1 + m.random.Skewed(at)
	n := size * (1 + m.random.Skewed(1+m.room/size))
	input = insertZeros(input, at, n)
	for i := at; i < at+n; i++ {
		input[i] = input[i-size]
	}
	return input, true
}

func insertFromDonor(m *ByteMutator, input []byte, at int) ([]byte, bool) {
	if len(m.donor) == 0 {
		return nil, false
	}
	piece := m.piece(m.donor)
	return slices.Insert(input, at, piece[:min(len(piece), m.room)]...), true
}

// crossOver replaces the end of the input with an end of the donor, often the one at the same offset.
func crossOver(m *ByteMutator, input []byte, at int) ([]byte, bool) {
	if len(m.donor) == 0 {
		return nil, false
	}
	rest := m.donor[m.random.Below(len(m.donor)):]
	if at < len(m.donor) && m.random.Coin() {
		rest = m.donor[at:]
	}
	return append(input[:at], rest[:min(len(rest), crossOverFactor*m.room)]...), true
}

func insertWord(m *ByteMutator, input []byte, at int) ([]byte, bool) {
	return slices.Insert(input, at, m.word()...), true
}

// insertPattern inserts new bytes, often at the end.
func insertPattern(m *ByteMutator, input []byte, at int) ([]byte, bool) {
	if m.random.Coin() {
		at = len(input)
	}
	n := 1 + m.random.Skewed(max(m.room, 1))
	input = insertZeros(input, at, n)
	m.fill(input[at:at+n], input[:max(at, 1)])
	return input, true
}

func insertZeros(input []byte, at, n int) []byte {
	input = append(input, make([]byte, n)...)
	copy(input[at+n:], input[at:])
	clear(input[at : at+n])
	return input
}
