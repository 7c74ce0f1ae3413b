package testfile

import (
	"bytes"
	"encoding/binary"

	"fizz/server/unit/ctype"
	"fizz/server/unit/driver"
)

// address is one place in each of the two runs of a test.
type address [2]uint64

func (a address) plus(offset int) address {
	return address{a[0] + uint64(offset), a[1] + uint64(offset)}
}

// memory is what the two runs of a test left. Only that in which they agree is the code's doing.
type memory []*driver.Observation

func (m memory) locate(where func(*driver.Observation) uint64) address {
	return address{where(m[0]), where(m[1])}
}

// block returns the first run's block at an address, if the second run has its like there.
func (m memory) block(at address) *driver.Block {
	a, b := m[0].After.Find(at[0]), m[1].After.Find(at[1])
	if a == nil || b == nil || at[0]-a.At != at[1]-b.At || a.Size != b.Size {
		return nil
	}
	return a
}

// known returns the bytes from an address on, at most so many, as far as the runs agree.
func (m memory) known(at address, most int) []byte {
	a, b := m[0].After.From(at[0]), m[1].After.From(at[1])
	n := 0
	for n < min(len(a), len(b), most) && a[n] == b[n] {
		n++
	}
	return a[:n]
}

// changed reports whether the call has changed any of so many bytes. Those of a new block count as changed.
func (m memory) changed(at address, size int) bool {
	for run, seen := range m {
		before, after := seen.Before.From(at[run]), seen.After.From(at[run])
		n := min(size, len(after))
		if len(before) < n || !bytes.Equal(before[:n], after[:n]) {
			return true
		}
	}
	return false
}

func load(data []byte, t *ctype.Type, p ctype.Place) (number uint64, ok bool) {
	size := t.Size
	if p.Width > 0 {
		size = (p.Shift + p.Width + 7) / 8
	}
	var word [8]byte
	if len(data) < size || size > len(word) {
		return 0, false
	}
	copy(word[:], data[:size])
	number = binary.LittleEndian.Uint64(word[:]) >> p.Shift
	if t.Kind == ctype.Bool && p.Width == 0 && number > 1 {
		return 0, false
	}
	return t.Fit(number, p.Width), true
}

// unsetStack is the byte with which the driver's local variables start. Those of a float are all ones.
const unsetStack = 0xaa

// numberAt returns the number at an address, if the runs agree on it, and whether the call changed it.
func (m memory) numberAt(at address, t *ctype.Type, p ctype.Place) (number uint64, changed, ok bool) {
	var numbers [2]uint64
	for run, seen := range m {
		if numbers[run], ok = load(seen.After.From(at[run]), t, p); !ok {
			return 0, false, false
		}
		old, existed := load(seen.Before.From(at[run]), t, p)
		changed = changed || !existed || old != numbers[run]
	}
	unset, _ := load(bytes.Repeat([]byte{unsetStack}, 8), t, ctype.Place{})
	isUnset := t.Size > 1 && numbers[0] == unset || t.IsFloat() && numbers[0] == t.Fit(^uint64(0), 0)
	return numbers[0], changed, numbers[0] == numbers[1] && !isUnset
}

// pointer returns what the pointer at an address holds.
func (m memory) pointer(at address) (to address, ok bool) {
	for run, seen := range m {
		if to[run], ok = load(seen.After.From(at[run]), ctype.LongLong, ctype.Place{}); !ok {
			break
		}
	}
	return to, ok
}
