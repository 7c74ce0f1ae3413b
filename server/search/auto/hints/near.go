package hints

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Both are guesses.
const (
	// An operand may be a field plus or minus up to maxOffset, such as the size of a header.
	maxOffset = 32
	// shortLength is tried in a length field, to leave most of the input for what follows.
	shortLength = 4
)

// shift proposes edits for an operand that is a field with a small number added.
func (f *Finder) shift(own, wanted uint64) {
	if own > 0xff && own <= 0xffffffff && wanted <= 0xffffffff {
		f.near(own-maxOffset, own+maxOffset, func(field uint64) []uint64 { return []uint64{field + wanted - own} }, false)
	}
}

// fit proposes edits for a check that a length field stays within the input, as in
// `next + length <= end`. The operands then differ by the field minus the bytes that are left.
func (f *Finder) fit(difference int64) {
	excess, size := uint64(max(difference, -difference)), uint64(len(f.input))
	if excess == 0 || excess > 0xffffffff {
		return
	}
	f.resize(size + excess)
	if excess > size {
		// The field is set to all that is left, to half of that, and to a short length.
		f.near(excess, excess+size, func(field uint64) []uint64 {
			rest := field - excess
			return []uint64{rest, rest / 2, min(rest, shortLength)}
		}, true)
	}
}

// near rewrites the fields of two and four bytes whose value is within a range. It finds them by
// their highest byte that is not zero.
func (f *Finder) near(least, most uint64, wanted func(field uint64) []uint64, relative bool) {
	top := max(bits.Len64(most)-1, 0) / 8
	found := 0
	for high := least >> (8 * top); high <= min(most>>(8*top), least>>(8*top)+1) && top < 4; high++ {
		for _, place := range slices.Backward(f.places[byte(high)]) {
			for _, bigEndian := range []bool{false, true} {
				size, at := 2+top&2, int(place)-top
				if bigEndian {
					at = int(place) + top + 1 - size
				}
				if at < 0 || at+size > len(f.input) {
					continue
				}
				var bytes [8]byte
				copy(bytes[:size], f.input[at:])
				if bigEndian {
					slices.Reverse(bytes[:size])
				}
				field := binary.LittleEndian.Uint64(bytes[:])
				if field < least || field > most {
					continue
				}
				for _, value := range wanted(field) {
					binary.LittleEndian.PutUint64(bytes[:], value)
					if bigEndian {
						slices.Reverse(bytes[:size])
					}
					f.add(Edit{At: at, Size: size, With: bytes[:size], Sure: size == 4, Relative: relative})
				}
				found++
				if found == maxPlaces {
					return
				}
			}
		}
	}
}
