package tree

import (
	"math"

	"fizz/server/target/trace"
)

type location struct {
	id      trace.ID
	closest float64 // the least |f| of any node
	site    uint32  // the dense number of id.Site
	seen    uint8   // one bit for each direction
}

const bothDirections = 3

// The hash table starts with firstIndexSize places, and has at least placesPerLocation for each
// location, so that most look-ups end at the first place.
const (
	firstIndexSize    = 256
	placesPerLocation = 4
)

// locations numbers the execution IDs from 1 and keeps their coverage. Every record beyond the
// tree is looked up here, and open addressing does that in a third of a map's time.
type locations struct {
	all   []location
	index []uint32
	sites map[uint32]uint32
	most  int
}

func newLocations(most int) locations {
	return locations{all: make([]location, 1), index: make([]uint32, firstIndexSize), sites: map[uint32]uint32{}, most: most}
}

// Covered reports whether the ID with this Node.Location has gone both ways.
func (l *locations) Covered(location uint32) bool { return l.all[location].seen == bothDirections }

// Site is the dense number of a location's instruction, the same in every context.
func (l *locations) Site(location uint32) uint32 { return l.all[location].site }

func (l *locations) slot(id trace.ID) *uint32 {
	hash := (uint64(id.Context)<<32 | uint64(id.Site)) * 0x9e3779b97f4a7c15
	for i := hash >> 32; ; i++ {
		slot := &l.index[i&uint64(len(l.index)-1)]
		if *slot == 0 || l.all[*slot].id == id {
			return slot
		}
	}
}

// see notes a record's direction and returns its location, or 0 if there is no room for it.
func (l *locations) see(rec *trace.Record) uint32 {
	number := *l.slot(rec.ID)
	if number == 0 {
		if len(l.all) > l.most {
			return 0
		}
		number = l.insert(rec.ID)
	}
	l.all[number].seen |= 1 << Edge(rec.Direction)
	return number
}

func (l *locations) insert(id trace.ID) uint32 {
	site, known := l.sites[id.Site]
	if !known {
		site = uint32(len(l.sites))
		l.sites[id.Site] = site
	}
	number := uint32(len(l.all))
	l.all = append(l.all, location{id: id, site: site, closest: math.NaN()})
	*l.slot(id) = number
	if placesPerLocation*len(l.all) > len(l.index) {
		l.index = make([]uint32, 2*len(l.index))
		for i := 1; i < len(l.all); i++ {
			*l.slot(l.all[i].id) = uint32(i)
		}
	}
	return number
}

// approach reports whether distance is the least yet at an uncovered location, and notes it.
func (l *locations) approach(number uint32, distance float64) bool {
	at := &l.all[number]
	// The first distance always counts, even an infinite one: closest starts as a NaN.
	if at.seen == bothDirections || distance >= at.closest {
		return false
	}
	at.closest = distance
	return true
}
