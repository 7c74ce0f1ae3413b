package hints

import "math/bits"

// KeySet is a set of edits' keys. A trace proposes thousands of edits, and with a Go map their keys
// took a third of the time for finding them. The zero value is ready.
type KeySet struct {
	// cells is a hash table with linear probing. Its length is a power of two, and 0 is an empty cell.
	cells []uint64
	count int
}

// firstCells is the table's least length. A guess.
const firstCells = 1024

// Clear empties the set. A table that was far too large is halved, so that clearing stays cheap.
func (s *KeySet) Clear() {
	if len(s.cells) > firstCells && s.count < len(s.cells)/16 {
		s.cells = s.cells[:len(s.cells)/2]
	}
	clear(s.cells)
	s.count = 0
}

// Add reports whether the key is new.
func (s *KeySet) Add(key uint64) bool {
	if 2*s.count >= len(s.cells) {
		s.grow()
	}
	key = max(key, 1)
	mask := uint64(len(s.cells) - 1)
	at := key * goldenRatio >> bits.LeadingZeros64(mask)
	for s.cells[at] != 0 && s.cells[at] != key {
		at = (at + 1) & mask
	}
	if s.cells[at] == key {
		return false
	}
	s.cells[at] = key
	s.count++
	return true
}

func (s *KeySet) grow() {
	old := s.cells
	s.cells = make([]uint64, max(2*len(old), firstCells))
	s.count = 0
	for _, key := range old {
		if key != 0 {
			s.Add(key)
		}
	}
}
