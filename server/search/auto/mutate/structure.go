package mutate

import "slices"

// How many values are searched for the next one of an origin.
const reach = 256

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
	if end == len(s.Values) && m.random.OneIn(2) {
		return i + 1
	}
	return end
}

// restructure changes the number of values in the mutant, which is buffer from start on.
func (m *Mutator) restructure(buffer []byte, start int, s, donor *Seed) []byte {
	r := m.random
	i := m.position(s)
	at := start + s.offset(i)
	// An input about doubles at most, since longer ones are slower for good.
	room := len(s.Input) + 128
	switch r.Below(8) {
	case 0, 1, 2: // the padding makes up a new end
		return buffer[:at]
	case 3:
		return slices.Delete(buffer, at, start+s.offset(m.iterations(s, i)))
	case 4:
		stretch := s.Input[s.offset(i):s.offset(m.iterations(s, i))]
		times := 1 + r.Skewed(1+room/len(stretch))
		buffer = slices.Grow(buffer, times*len(stretch))[:len(buffer)+times*len(stretch)]
		copy(buffer[at+times*len(stretch):], buffer[at:])
		for k := range times {
			copy(buffer[at+k*len(stretch):], stretch)
		}
		return buffer
	default:
		return m.splice(buffer, at, room, s.Values[i].Origin, donor)
	}
}

// splice brings in up to room bytes of the donor that start at a read from the same origin.
func (m *Mutator) splice(buffer []byte, at, room int, origin uint32, donor *Seed) []byte {
	r := m.random
	j := donor.next(r.Below(len(donor.Values)+1), origin)
	if j == len(donor.Values) {
		j = donor.next(0, origin)
	}
	if j == len(donor.Values) {
		return buffer[:at]
	}
	rest := donor.Input[donor.offset(j):]
	rest = rest[:min(len(rest), room)]
	if r.OneIn(3) {
		return append(buffer[:at], rest...)
	}
	stretch := rest[:min(len(rest), donor.offset(m.iterations(donor, j))-donor.offset(j))]
	if r.OneIn(2) {
		return slices.Insert(buffer, at, stretch...)
	}
	copy(buffer[at:], stretch)
	return buffer
}
