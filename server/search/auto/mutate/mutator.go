// Package mutate makes new inputs from kept ones, value by value.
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

const (
	poolSize = 32
	// Of a long input, only the last values are learned from.
	learnedValues = 1024
)

// Mutator makes mutants. It is for one goroutine.
type Mutator struct {
	random   *Random
	integers []int64
	floats   []float64
	// pools has values that each origin has read in runs that went on afterwards.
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
	restructure := m.Structural && r.OneIn(3)
	if !restructure || r.OneIn(3) {
		// Mostly one change: in a chain of checks each further one risks breaking an earlier check.
		for n := 1 + r.Skewed(min(len(seed.Values), 16))*r.Below(2); n > 0; n-- {
			m.change(buffer[start:], seed)
		}
	}
	if restructure {
		return m.restructure(buffer, start, seed, donor)
	}
	return buffer
}

// position picks a value, often a late one: a run tends to end because of what it read last.
func (m *Mutator) position(s *Seed) int {
	if m.random.OneIn(2) {
		return len(s.Values) - 1 - m.random.Skewed(len(s.Values))
	}
	return m.random.Below(len(s.Values))
}

// change alters input in place, keeping its length.
func (m *Mutator) change(input []byte, s *Seed) {
	r := m.random
	i := m.position(s)
	v := s.Values[i]
	switch r.Below(24) {
	case 0, 1:
		v.Store(input, m.neighbour(s, i).Load(input))
	case 2:
		other := m.neighbour(s, i)
		a, b := v.Load(input), other.Load(input)
		v.Store(input, b)
		other.Store(input, a)
	case 3:
		m.fill(input, s, i)
	case 4:
		input[r.Below(len(input))] = byte(r.Uint64())
	case 5:
		input[int(v.Offset)+r.Below(v.Type.Size())] ^= 1 << r.Below(8)
	default:
		v.Store(input, m.newValue(v, v.Load(input)))
	}
}

// neighbour picks a value, often one near the i-th.
func (m *Mutator) neighbour(s *Seed, i int) trace.Value {
	n := len(s.Values)
	distance := 1 + m.random.Skewed(n)
	if m.random.OneIn(2) {
		distance = n - distance
	}
	return s.Values[(i+distance)%n]
}

// fill rewrites a stretch of the values that one call reads, as in a loop that fills an array: all
// alike, in steps, or each anew.
func (m *Mutator) fill(input []byte, s *Seed, i int) {
	r := m.random
	if r.OneIn(2) {
		i = r.Skewed(i + 1)
	}
	first := s.Values[i]
	bits, style := m.newValue(first, first.Load(input)), r.Below(4)
	for _, v := range s.Values[i : len(s.Values)-r.Skewed(len(s.Values)-i)] {
		if v.Origin != first.Origin {
			continue
		}
		v.Store(input, bits)
		switch style {
		case 0:
			bits++
		case 1:
			bits = m.newValue(v, bits)
		}
	}
}
