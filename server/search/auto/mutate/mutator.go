// Package mutate makes new inputs from kept ones, by random changes to their values or their bytes.
// tables.go lists the mutators.
package mutate

import (
	"slices"

	"fizz/server/target/trace"
)

// Seed is an input with the values that a run read from it.
type Seed struct {
	Input  []byte
	Values []trace.Value
}

// offset is where the i-th value starts; i may be the number of values.
func (s *Seed) offset(i int) int {
	if i >= len(s.Values) {
		return len(s.Input)
	}
	return int(s.Values[i].Offset)
}

// All of these are guesses.
const (
	// poolSize bounds the values that are remembered for one origin.
	poolSize = 32
	// Of a long input, only the last learnedValues are learned.
	learnedValues = 1024
	// One mutant in restructureOdds gets another number of values. Of those, one in alsoChangeOdds has
	// values changed too.
	restructureOdds = 3
	alsoChangeOdds  = 3
)

// Mutator makes mutants. It is for one goroutine.
type Mutator struct {
	random   *Random
	integers []int64
	floats   []float64
	// pools has, by origin, values that the program accepted: it went on to read another.
	pools map[uint32][]uint64
	// Structural allows the mutations that insert, remove and splice values.
	Structural bool
}

// New returns a mutator that also draws on the program's constants.
func New(random *Random, integers []int64, floats []float64) *Mutator {
	return &Mutator{random: random, integers: integers, floats: floats, pools: map[uint32][]uint64{}, Structural: true}
}

// Learn notes which values the program accepted from a seed.
func (m *Mutator) Learn(s *Seed) {
	accepted := s.Values[:max(len(s.Values)-1, 0)] // the last one may be what ended the run
	for _, v := range accepted[max(len(accepted)-learnedValues, 0):] {
		pool, bits := m.pools[v.Origin], v.Load(s.Input)
		switch {
		case slices.Contains(pool, bits):
		case len(pool) < poolSize:
			m.pools[v.Origin] = append(pool, bits)
		default:
			pool[m.random.Below(poolSize)] = bits
		}
	}
}

// Append appends a mutant of seed to buffer. It may take values from donor.
func (m *Mutator) Append(buffer []byte, seed, donor *Seed) []byte {
	start, r := len(buffer), m.random
	buffer = append(buffer, seed.Input...)
	if len(seed.Values) == 0 {
		return buffer
	}
	restructure := m.Structural && r.OneIn(restructureOdds)
	if !restructure || r.OneIn(alsoChangeOdds) {
		// Mostly one change: in a chain of checks each further one risks breaking an earlier check.
		for n := 1 + r.Skewed(min(len(seed.Values), maxStacked))*r.Below(2); n > 0; n-- {
			i := m.position(seed)
			valueMutators.draw(r)(m, buffer[start:], seed, i)
		}
	}
	if restructure {
		return m.restructure(buffer, start, seed, donor)
	}
	return buffer
}

// position picks a value, often a late one: a run tends to end because of what it read last.
func (m *Mutator) position(s *Seed) int {
	if m.random.Coin() {
		return len(s.Values) - 1 - m.random.Skewed(len(s.Values))
	}
	return m.random.Below(len(s.Values))
}

func copyNeighbour(m *Mutator, input []byte, s *Seed, i int) {
	s.Values[i].Store(input, m.neighbour(s, i).Load(input))
}

func swapWithNeighbour(m *Mutator, input []byte, s *Seed, i int) {
	v, other := s.Values[i], m.neighbour(s, i)
	a, b := v.Load(input), other.Load(input)
	v.Store(input, b)
	other.Store(input, a)
}

func randomByteAnywhere(m *Mutator, input []byte, _ *Seed, _ int) {
	at := m.random.Below(len(input))
	input[at] = byte(m.random.Uint64())
}

func flipBitOfValue(m *Mutator, input []byte, s *Seed, i int) {
	v := s.Values[i]
	at := int(v.Offset) + m.random.Below(v.Type.Size())
	input[at] ^= 1 << m.random.Below(8)
}

func replaceValue(m *Mutator, input []byte, s *Seed, i int) {
	v := s.Values[i]
	v.Store(input, m.newValue(v, v.Load(input)))
}

// neighbour picks a value, often one near the i-th.
func (m *Mutator) neighbour(s *Seed, i int) trace.Value {
	n := len(s.Values)
	distance := 1 + m.random.Skewed(n)
	if m.random.Coin() {
		distance = n - distance
	}
	return s.Values[(i+distance)%n]
}

// fillLoop rewrites a stretch of the values that one call reads, as a loop does that fills an array.
// The values count up, or each is a mutant of the one before, or half of the time all are equal.
func fillLoop(m *Mutator, input []byte, s *Seed, i int) {
	const countUp, mutateEach, styles = 0, 1, 4
	r := m.random
	if r.Coin() {
		i = r.Skewed(i + 1)
	}
	first := s.Values[i]
	bits := m.newValue(first, first.Load(input))
	style := r.Below(styles)
	for _, v := range s.Values[i : len(s.Values)-r.Skewed(len(s.Values)-i)] {
		if v.Origin != first.Origin {
			continue
		}
		v.Store(input, bits)
		switch style {
		case countUp:
			bits++
		case mutateEach:
			bits = m.newValue(v, bits)
		}
	}
}
