package mutate

import (
	"encoding/binary"
	"slices"
)

// All of these are guesses.
const (
	// A mutant has up to maxStacked mutations, of typed values or of bytes.
	maxStacked = 16
	// Of every five mutations of bytes, resizesInFive change the length.
	resizesInFive = 2
	// One offset in latePlaceOdds is drawn near the end.
	latePlaceOdds = 4
	// Half of the words are the user's. Of the rest, one in literalOdds is a string of the program.
	literalOdds = 6
	// One wide integer in int64Odds has 8 bytes, and the others have 4.
	int64Odds = 4
	// longestPattern bounds the bytes that a pattern overwrites.
	longestPattern = 64
	// A small byte has up to smallByteBits bits.
	smallByteBits = 4
)

// ByteMutator makes mutants of untyped inputs, whose fields it can only guess at. It is for one
// goroutine.
type ByteMutator struct {
	random  *Random
	numbers *Mutator
	// given are the user's words.
	given [][]byte
	// literals are the program's strings, most of which it never looks for.
	literals [][]byte
	// learned are the words that the program was seen to look for.
	learned words
	formats []format
	longest int

	// donor is the input from which the current mutant may take bytes.
	donor []byte
	// room is how many bytes the current mutation may add.
	room int
	// text is a buffer for the mutators of text.
	text []byte

	// Structural allows the mutations that change an input's length.
	Structural bool
}

// NewBytes returns a mutator whose mutants have at most longest bytes.
func NewBytes(random *Random, integers []int64, dictionary [][]byte, longest int) *ByteMutator {
	return &ByteMutator{
		random: random, numbers: New(random, integers, nil), given: dictionary, longest: longest, Structural: true,
	}
}

// LearnWord notes bytes that the program looks for in its input.
func (m *ByteMutator) LearnWord(word []byte) { m.learned.add(m.random, word) }

// LearnLiteral notes a string that is in the program.
func (m *ByteMutator) LearnLiteral(text string) { m.literals = append(m.literals, []byte(text)) }

// Append appends a mutant of seed to buffer. It may take bytes from donor.
func (m *ByteMutator) Append(buffer []byte, seed, donor *Seed) []byte {
	start, r := len(buffer), m.random
	// The mutant is changed in the buffer's spare room, unless it outgrows that.
	input := append(buffer, seed.Input...)[start:]
	m.donor = donor.Input
	// A short input gets fewer mutations, or nothing of it would be left.
	for n := 1 + r.Skewed(min(len(input)/2+2, maxStacked)); n > 0; n-- {
		if len(input) == 0 || m.Structural && r.Below(5) < resizesInFive {
			input = m.resize(input)
		} else {
			at := m.place(len(input))
			byteMutators.draw(r)(m, input, at)
		}
	}
	m.donor = nil
	return append(buffer, input[:min(len(input), m.longest)]...)
}

// place picks one of n places, often a late one: a parser tends to stop at what it read last.
func (m *ByteMutator) place(n int) int {
	if m.random.OneIn(latePlaceOdds) {
		return n - 1 - m.random.Skewed(n)
	}
	return m.random.Below(n)
}

// piece returns a stretch of a non-empty input, mostly a short one.
func (m *ByteMutator) piece(input []byte) []byte {
	n := 1 + m.random.Skewed(len(input))
	at := m.place(len(input) - n + 1)
	return input[at : at+n]
}

func (m *ByteMutator) word() []byte {
	r := m.random
	if len(m.given) > 0 && r.Coin() {
		return Pick(r, m.given)
	}
	if len(m.literals) > 0 && r.OneIn(literalOdds) {
		return Pick(r, m.literals)
	}
	return m.learned.pick(r)
}

func flipBit(m *ByteMutator, input []byte, at int) { input[at] ^= 1 << m.random.Below(8) }

func randomByte(m *ByteMutator, input []byte, at int) { input[at] = byte(m.random.Uint64()) }

func changeInt8(m *ByteMutator, input []byte, at int) { m.changeInteger(input[at:], 1) }

func changeInt16(m *ByteMutator, input []byte, at int) { m.changeInteger(input[at:], 2) }

func changeWideInt(m *ByteMutator, input []byte, at int) {
	size := 4
	if m.random.Below(int64Odds) == int64Odds-1 {
		size = 8
	}
	m.changeInteger(input[at:], size)
}

// changeInteger takes the first bytes of rest as an integer of either byte order, and replaces it.
func (m *ByteMutator) changeInteger(rest []byte, size int) {
	field := rest[:min(size, len(rest))]
	bigEndian := size > 1 && m.random.Coin()
	if bigEndian {
		slices.Reverse(field)
	}
	var word [8]byte
	copy(word[:], field)
	old := binary.LittleEndian.Uint64(word[:])
	binary.LittleEndian.PutUint64(word[:], m.numbers.newInteger(old, 8*len(field)))
	copy(field, word[:])
	if bigEndian {
		slices.Reverse(field)
	}
}

func overwriteWithWord(m *ByteMutator, input []byte, at int) { copy(input[at:], m.word()) }

func overwriteWithPiece(m *ByteMutator, input []byte, at int) { copy(input[at:], m.piece(input)) }

// writeOffset writes a field of 2 or 4 bytes that points into the input, or just past its end.
func writeOffset(m *ByteMutator, input []byte, at int) {
	size := 2 << m.random.Below(2)
	aligned := m.random.Coin()
	if aligned {
		at -= at % size
	}
	field := input[at:min(at+size, len(input))]
	var word [4]byte
	binary.LittleEndian.PutUint32(word[:], uint32(m.place(len(input)+1)))
	copy(field, word[:])
	bigEndian := m.random.Coin()
	if bigEndian {
		slices.Reverse(field)
	}
}

// overwriteFromDonor often takes the donor's bytes at the same offset, which may be the same field.
func overwriteFromDonor(m *ByteMutator, input []byte, at int) {
	rest := input[at:]
	if at < len(m.donor) && m.random.Coin() {
		copy(rest[:1+m.random.Skewed(len(rest))], m.donor[at:])
	} else if len(m.donor) > 0 {
		copy(rest, m.piece(m.donor))
	}
}

func overwriteWithPattern(m *ByteMutator, input []byte, at int) {
	n := 1 + m.random.Skewed(min(len(input)-at, longestPattern))
	m.fill(input[at:at+n], input)
}

// fill writes one of the patterns over a stretch. The pattern may take a byte from input.
func (m *ByteMutator) fill(stretch, input []byte) {
	fixed, mask := patterns.draw(m.random)(m.random, input)
	var bits uint64
	for i := range stretch {
		if i%8 == 0 {
			bits = m.random.Uint64()
		}
		stretch[i] = fixed | byte(bits)&mask
		bits >>= 8
	}
}

func allZeros(*Random, []byte) (fixed, mask byte)    { return 0, 0 }
func allOnes(*Random, []byte) (fixed, mask byte)     { return 0xff, 0 }
func randomBytes(*Random, []byte) (fixed, mask byte) { return 0, 0xff }

func smallBytes(r *Random, _ []byte) (fixed, mask byte) {
	bits := 1 + r.Below(smallByteBits)
	return 0, 1<<bits - 1
}

func oneRandomByte(r *Random, _ []byte) (fixed, mask byte) { return byte(r.Uint64()), 0 }

func oneByteOfTheInput(r *Random, input []byte) (fixed, mask byte) { return Pick(r, input), 0 }
