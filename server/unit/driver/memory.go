package driver

import (
	"encoding/binary"
	"slices"

	"fizz/server/target/trace"
	"fizz/server/unit/plan"
)

// State says what kind of memory a block is.
type State uint8

// The states. All but the last are those of c/driver.c.
const (
	Local State = iota
	OnHeap
	Released
	Global
	Constant
)

// Block is a piece of the driver's memory.
type Block struct {
	At    uint64
	Size  int
	State State
	// Data is empty if it is Released.
	Data []byte
	// number is the script's, or a global's index.
	number int
}

// Memory is all that a test can see at one moment.
type Memory []Block

// Find returns the block that an address lies in or at the end of, or nil.
func (m Memory) Find(address uint64) *Block {
	var atEnd *Block
	for i := range m {
		if offset := address - m[i].At; offset < uint64(m[i].Size) {
			return &m[i]
		} else if offset == uint64(m[i].Size) && m[i].State != Global {
			atEnd = &m[i]
		}
	}
	return atEnd
}

// From returns the bytes from an address to the end of its block.
func (m Memory) From(address uint64) []byte {
	b := m.Find(address)
	if b == nil || address-b.At > uint64(len(b.Data)) {
		return nil
	}
	return b.Data[address-b.At:]
}

func (m *messages) block(first, size uint64) Block {
	b := Block{Size: int(min(size, uint64(limits.Bytes))), State: State(first >> 8), number: int(int32(first >> 32))}
	b.At, _, _ = m.next()
	for b.State != Released && len(b.Data) < b.Size {
		low, high, _ := m.next()
		b.Data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(b.Data, low), high)
	}
	b.Data = b.Data[:min(len(b.Data), b.Size)]
	return b
}

// Observation is the memory around one call under test.
type Observation struct {
	Before, After Memory
	// Result is the address of what the call returned.
	Result uint64
	// Parts has the address of each Buffer's elements, and of the pointer to each Object.
	Parts   map[*plan.Value]uint64
	Globals map[*plan.Global]uint64
	// Functions has the names of the functions by their addresses.
	Functions map[uint64]string
}

// Observe runs a test twice, at other addresses and with other junk in new memory. What differs
// between the two is not the code's doing. It returns nil unless both pass and take the same path.
func (r *Runner) Observe(test *plan.Value) (both []*Observation, err error) {
	// The shift changes every byte of an address that a block can differ in.
	variants := []variant{{watches: true, junk: usualJunk}, {watches: true, junk: 0, shift: 0x4a5}}
	// The driver takes a record for each 16 bytes that it shows.
	wide := limits
	wide.Records, wide.Steps = 4*limits.Records, 4*limits.Steps
	var paths [][]trace.Record
	err = r.run([]*plan.Value{test, test}, func(i int) variant { return variants[i] }, wide, func(_ int, o *Outcome) bool {
		if o.Ending == Passed {
			both, paths = append(both, r.observation(o)), append(paths, slices.Clone(o.Records))
		}
		return true
	})
	sameTurn := func(a, b trace.Record) bool { return a.Site == b.Site && a.Direction == b.Direction }
	if err != nil || len(both) < len(variants) || !slices.EqualFunc(paths[0], paths[1], sameTurn) {
		return nil, err
	}
	return both, nil
}

func (r *Runner) observation(o *Outcome) *Observation {
	seen := &Observation{
		Before: append(o.before, r.constants...), After: append(o.after, r.constants...),
		Parts: map[*plan.Value]uint64{}, Globals: map[*plan.Global]uint64{}, Functions: r.functions,
	}
	for _, b := range o.after {
		switch {
		case b.number < 0:
		case b.State == Global && b.number < len(r.Plan.Globals):
			seen.Globals[r.Plan.Globals[b.number]] = b.At
		case b.number == r.script.result.block:
			seen.Result = b.At
		case b.number < len(r.script.owners) && r.script.owners[b.number] != nil:
			seen.Parts[r.script.owners[b.number]] = b.At
		}
	}
	return seen
}
