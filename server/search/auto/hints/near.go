package hints

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// An operand may be a field plus or minus a header's size, up to this.
const maxOffset = 32

// shift serves an operand that is a field with something small added.
func (f *Finder) shift(own, wanted uint64) {
	if own > 0xff && own <= 0xffffffff && wanted <= 0xffffffff {
		f.near(own-maxOffset, own+maxOffset, func(field uint64) []uint64 { return []uint64{field + wanted - own} }, false)
	}
}

// fit serves a check that a length field stays within the input, as in `next + length <= end`. The
// operands then differ by the field less what is left of the input.
func (f *Finder) fit(difference int64) {
	excess, size := uint64(max(difference, -difference)), uint64(len(f.input))
	if excess == 0 || excess > 0xffffffff {
		return
	}
	f.resize(size + excess)
	if excess > size {
		// A short one leaves room for what comes after.
		f.near(excess, excess+size, func(field uint64) []uint64 {
			rest := field - excess
			return []uint64{rest, rest / 2, min(rest, 4)}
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
				if copy(bytes[:size], f.input[at:]); bigEndian {
					slices.Reverse(bytes[:size])
				}
				field := binary.LittleEndian.Uint64(bytes[:])
				if field < least || field > most {
					continue
				}
				for _, value := range wanted(field) {
					if binary.LittleEndian.PutUint64(bytes[:], value); bigEndian {
						slices.Reverse(bytes[:size])
					}
					f.add(Edit{At: at, Size: size, With: bytes[:size], Sure: size == 4, Relative: relative})
				}
				if found++; found == maxPlaces {
					return
				}
			}
		}
	}
}
