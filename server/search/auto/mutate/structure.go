package mutate

import "slices"

// All of these are guesses.
const (
	// reach is how many values are searched for the next one of an origin.
	reach = 256
	// One mutation may add as many bytes as the input has, and spareValueBytes more. It stops there
	// because all the descendants of a long input are slow.
	spareValueBytes = 128
	// One splice in wholeTailOdds takes all the rest of the donor.
	wholeTailOdds = 3
)

// next returns the index of the first value from i on that origin read, or len(s.Values).
func (s *Seed) next(i int, origin uint32) int {
	for end := min(i+reach, len(s.Values)); i < end; i++ {
		if s.Values[i].Origin == origin {
			return i
		}
	}
	return len(s.Values)
}

// iterations returns the end of a stretch of values that starts at the i-th and covers whole
// iterations of the loop that read it, so that what follows stays aligned with its reads.
func (m *Mutator) iterations(s *Seed, i int) int {
	end := s.next(i+1+m.random.Skewed(len(s.Values)-i)*m.random.Below(2), s.Values[i].Origin)
	if end == len(s.Values) && m.random.Coin() {
		return i + 1
	}
	return end
}

// cutPoint is the place between two values of a mutant at which a structure mutator works.
type cutPoint struct {
	// The mutant is buffer from start on. It has the values of seed.
	buffer      []byte
	start       int
	seed, donor *Seed
	// i is the index of the value after the cut.
	i int
}

// at is the cut's offset in buffer.
func (c *cutPoint) at() int { return c.start + c.seed.offset(c.i) }

// room is how many bytes a mutator may add.
func (c *cutPoint) room() int { return len(c.seed.Input) + spareValueBytes }

// restructure applies one of the structureMutators to the mutant, which is buffer from start on.
func (m *Mutator) restructure(buffer []byte, start int, s, donor *Seed) []byte {
	c := cutPoint{buffer: buffer, start: start, seed: s, donor: donor, i: m.position(s)}
	return structureMutators.draw(m.random)(m, c)
}

// truncate cuts the input short. The run's padding then gives it a new end.
func truncate(_ *Mutator, c cutPoint) []byte { return c.buffer[:c.at()] }

func deleteIterations(m *Mutator, c cutPoint) []byte {
	end := m.iterations(c.seed, c.i)
	return slices.Delete(c.buffer, c.at(), c.start+c.seed.offset(end))
}

func repeatIterations(m *Mutator, c cutPoint) []byte {
	end := m.iterations(c.seed, c.i)
	stretch := c.seed.Input[c.seed.offset(c.i):c.seed.offset(end)]
	times := 1 + m.random.Skewed(1+c.room()/len(stretch))
	at, added := c.at(), times*len(stretch)
	buffer := slices.Grow(c.buffer, added)[:len(c.buffer)+added]
	copy(buffer[at+added:], buffer[at:])
	for k := range times {
		copy(buffer[at+k*len(stretch):], stretch)
	}
	return buffer
}

// spliceIterations brings in values of the donor, starting at one that the same origin read. If the
// donor has none, it truncates.
func spliceIterations(m *Mutator, c cutPoint) []byte {
	r, donor, at := m.random, c.donor, c.at()
	origin := c.seed.Values[c.i].Origin
	j := donor.next(r.Below(len(donor.Values)+1), origin)
	if j == len(donor.Values) {
		j = donor.next(0, origin)
	}
	if j == len(donor.Values) {
		return truncate(m, c)
	}
	rest := donor.Input[donor.offset(j):]
	rest = rest[:min(len(rest), c.room())]
	if r.OneIn(wholeTailOdds) {
		return append(c.buffer[:at], rest...)
	}
	stretch := rest[:min(len(rest), donor.offset(m.iterations(donor, j))-donor.offset(j))]
	if r.Coin() {
		return slices.Insert(c.buffer, at, stretch...)
	}
	copy(c.buffer[at:], stretch)
	return c.buffer
}
