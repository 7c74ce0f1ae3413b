package analysis

import (
	"encoding/binary"
	"math/bits"
)

// cacheSize is above the budget of most descents. A longer one merely repeats a few runs.
const cacheSize = 1 << 13

// cache is the report's fast execution cache: branching values by a hash of the sensitive bytes.
type cache struct {
	salt    uint64
	entries [cacheSize]struct {
		key uint64
		f   float64
	}
}

// clear changes every key, which is cheaper than erasing the entries.
func (c *cache) clear() { c.salt = mix(c.salt + 1) }

// key avoids hash/maphash, whose random seed would make a search unrepeatable.
func (c *cache) key(point []byte) uint64 {
	hash := c.salt
	for ; len(point) >= 8; point = point[8:] {
		hash = mix(hash ^ binary.LittleEndian.Uint64(point))
	}
	var rest uint64
	for _, b := range point {
		rest = rest<<8 | uint64(b)
	}
	return mix(hash ^ rest)
}

func (c *cache) get(key uint64) (f float64, found bool) {
	entry := &c.entries[key%cacheSize]
	return entry.f, entry.key == key
}

func (c *cache) put(key uint64, f float64) {
	entry := &c.entries[key%cacheSize]
	entry.key, entry.f = key, f
}

func mix(x uint64) uint64 {
	high, low := bits.Mul64(x^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	high, low = bits.Mul64(high^low, 0x8bb84b93962eacc9)
	return high ^ low
}
