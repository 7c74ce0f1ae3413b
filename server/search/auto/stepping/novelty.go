package stepping

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"sort"

	"fizz/server/target/program"
)

// level says how new a state is. Less is newer.
type level int

const (
	newValue       level = iota // a field has a value that it never had
	newPair                     // two fields have values that they never had together
	newCombination              // so have all the fields, leaving out those that hold data
	newData                     // only the data is new
	known
	nowhere // the step changed nothing, ended the program or sprang a trap
)

const (
	// A field holds data once it has jumped to maxJumps values, or has had maxValues in all. So a
	// counter is told from a buffer's contents. Both are guesses.
	maxJumps  = 32
	maxValues = 2048
	// maxPairs bounds the pairs that are looked up for one state, to a few microseconds.
	maxPairs = 2048
	// A step of counted cost is about the time to handle bytesPerStep bytes of a state, or one field.
	bytesPerStep = 8
)

// hashSet is a set that may wrongly claim a hash, and does so more often as it fills. Its length is a
// power of two.
type hashSet []uint64

// add reports whether the hash is new.
func (s hashSet) add(hash uint64) bool {
	word, bit := &s[hash>>6&uint64(len(s)-1)], uint64(1)<<(hash&63)
	isNew := *word&bit == 0
	*word |= bit
	return isNew
}

// mix is the finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// field is a number in the state, and what has been seen of it.
type field struct {
	program.Field
	// values counts the values that it has had, and jumps those that it did not come to by counting.
	values, jumps int
	// isData says that it has too many values to tell states apart by.
	// isCounter says that it came to them by counting.
	isData, isCounter bool
}

func (f *field) load(state []byte) int64 {
	if f.Size == 1 {
		return int64(int8(state[f.Offset]))
	}
	var bytes [8]byte
	copy(bytes[8-f.Size:], state[f.Offset:])
	return int64(binary.LittleEndian.Uint64(bytes[:])) >> (64 - 8*f.Size)
}

// steers reports whether the field counts in pairs and combinations.
func (f *field) steers() bool { return !f.isData || len(f.Cuts) > 0 }

// isIgnored reports whether the field's values tell nothing. A long counter still tells its magnitude.
func (f *field) isIgnored() bool { return !f.steers() && !f.isCounter }

// feature hashes the field with its value. Data counts by its place among the cuts, or else by its size.
func (f *field) feature(value int64) uint64 {
	if f.isData && len(f.Cuts) > 0 {
		value = int64(sort.Search(len(f.Cuts), func(i int) bool { return f.Cuts[i] > value }))
	} else if f.isData {
		value = int64(bits.Len64(uint64(value)))
	}
	return mix(uint64(value) + uint64(f.Offset+1)*0x9e3779b97f4a7c15)
}

// novelty remembers the states that an explorer has seen.
type novelty struct {
	fields []field
	// small holds values and pairs.
	small, combinations, states hashSet
	stateCount                  int
	// features and changed are scratch: the features of the fields that steer, and those that are new.
	features, changed []uint64
}

func newNovelty(loop program.InputLoop, tableBytes int) novelty {
	words := 1 << (bits.Len(uint(tableBytes/8)) - 1)
	n := novelty{small: make(hashSet, words), combinations: make(hashSet, words), states: make(hashSet, words)}
	for _, each := range loop.Fields {
		n.fields = append(n.fields, field{Field: each})
	}
	return n
}

// isFull reports whether a quarter of the new states would be taken for known.
func (n *novelty) isFull() bool { return n.stateCount > 64*len(n.states)/4 }

// findData marks the fields that have turned out to hold data, and reports whether there are any.
func (n *novelty) findData() (found bool) {
	for i := range n.fields {
		f := &n.fields[i]
		if !f.isData && (f.jumps > maxJumps || f.values > maxValues) {
			f.isData, f.isCounter, found = true, f.jumps <= maxJumps, true
		}
	}
	return found
}

// forget keeps only which fields hold data.
func (n *novelty) forget() {
	clear(n.small)
	clear(n.combinations)
	clear(n.states)
	n.stateCount = 0
	for i := range n.fields {
		n.fields[i].values, n.fields[i].jumps = 0, 0
	}
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// add remembers a state that was reached from another, which is nil for a root. It returns how new the
// state is, and the cost of finding that out.
func (n *novelty) add(state, from []byte) (result level, work int) {
	if !n.states.add(mix(uint64(crc32.Checksum(state, castagnoli)))) {
		return known, 0
	}
	n.stateCount++
	hasNewValue, combination := n.addValues(state, from)
	result, work = newData, len(n.fields)
	if n.combinations.add(mix(combination)) {
		result = newCombination
		changed := n.changed[:min(len(n.changed), 1+maxPairs/(1+len(n.features)))]
		work += len(changed) * len(n.features) / 2
		if n.addPairs(changed) {
			result = newPair
		}
	}
	if hasNewValue {
		result = newValue
	}
	return result, work
}

// addValues also fills the scratch lists.
func (n *novelty) addValues(state, from []byte) (isNew bool, combination uint64) {
	n.features, n.changed = n.features[:0], n.changed[:0]
	for i := range n.fields {
		f := &n.fields[i]
		if f.isIgnored() {
			continue
		}
		value := f.load(state)
		feature := f.feature(value)
		if f.steers() {
			n.features = append(n.features, feature)
			combination += feature
		}
		var change int64
		if from != nil {
			change = value - f.load(from)
			if change == 0 {
				continue
			}
		}
		if f.steers() {
			n.changed = append(n.changed, feature)
		}
		if n.small.add(feature) {
			isNew = true
			f.values++
			if change < -1 || change > 1 {
				f.jumps++
			}
		}
	}
	return isNew, combination
}

func (n *novelty) addPairs(changed []uint64) (isNew bool) {
	for _, first := range changed {
		for _, second := range n.features {
			isNew = n.small.add(first+second) || isNew
		}
	}
	return isNew
}
