// Package coverage keeps what has been seen, and judges what a run adds to it.
package coverage

import (
	"math"
	"slices"

	"fizz/server/target/abi"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// The levels of Guide.Watch. A batch names a level, and the target measures the distances of the slots
// at that level or above.
const (
	WatchStale  = 1               // the other outcome is uncovered, and its distance has stopped falling
	WatchLookup = abi.WatchLookup // the slot reads a table, and each new index counts
	WatchFresh  = 3               // the distance is new, or has fallen lately
)

// Map is the coverage of one program.
type Map struct {
	program  *program.Program
	guide    trace.Guide
	outcomes []bool
	gain     Gain
	// changed lists the slots in which the target's guide is behind. If outdated is set, it needs all.
	changed  []uint32
	outdated bool
}

// New returns an empty map. With distances, it also tracks how close each condition came to its
// uncovered outcome.
func New(p *program.Program, distances bool) *Map {
	n := p.Slots()
	m := &Map{
		program:  p,
		guide:    trace.Guide{Seen: make([]uint8, n), Closest: make([]uint64, n), Watch: make([]uint8, n)},
		outcomes: make([]bool, 2*len(p.Sites)),
		outdated: true,
	}
	for slot := range uint32(n) {
		site := &p.Sites[p.SiteOf(slot)]
		avoidsFault := (site.Role == abi.Fault || site.Role == abi.Hazard) && slot&1 == 1
		// In a parser, the order of two pointers is a check of a length.
		measurable := !site.Pointers || !p.Verifier && site.Predicate > trace.NotEqual
		if distances && site.Operands != trace.NoOperands && measurable && !avoidsFault {
			m.guide.Closest[slot], m.guide.Watch[slot] = math.MaxUint64, WatchFresh
		}
		if site.Role == abi.Hazard { // most stay open for good, and many are in hot loops
			m.guide.Watch[slot] = min(m.guide.Watch[slot], WatchStale)
		}
	}
	return m
}

func (m *Map) isHazard(slot uint32) bool {
	return m.program.Sites[m.program.SiteOf(slot)].Role == abi.Hazard
}

// IgnoreHazards keeps the hazards from making any run novel.
func (m *Map) IgnoreHazards() {
	for slot := range uint32(m.program.Slots()) {
		if m.isHazard(slot) {
			m.guide.Seen[slot], m.guide.Closest[slot], m.guide.Watch[slot] = math.MaxUint8, 0, 0
		}
	}
	m.outdated = true
}

// Clone returns a copy, for another target.
func (m *Map) Clone() *Map {
	g := &m.guide
	return &Map{
		program:  m.program,
		guide:    trace.Guide{Seen: slices.Clone(g.Seen), Closest: slices.Clone(g.Closest), Watch: slices.Clone(g.Watch)},
		outcomes: slices.Clone(m.outcomes),
		outdated: true,
	}
}

// Add records a run, and returns what it added.
func (m *Map) Add(r *trace.Result) *Gain {
	g := &m.gain
	g.reset()
	for _, hit := range r.Hits {
		seen := m.guide.Seen[hit.Slot]
		if hit.Class&^seen == 0 {
			continue
		}
		m.guide.Seen[hit.Slot] |= hit.Class
		if seen == 0 {
			m.addSlot(hit.Slot)
		} else {
			g.add(HitCounts, hit.Slot, 0)
		}
	}
	for _, a := range r.Approaches {
		if a.Distance < m.guide.Closest[a.Slot] {
			m.guide.Closest[a.Slot] = a.Distance
			domain := Distances
			if m.isHazard(a.Slot) {
				domain = Hazards
			}
			g.add(domain, a.Slot, a.NBytes)
			if a.Distance <= 1 { // a run that comes any closer has the other outcome
				m.SetWatch(a.Slot, 0)
			}
		}
	}
	if r.NewLookup {
		g.add(Lookups, 0, 0)
	}
	if r.NewStateAt > 0 {
		g.add(States, r.NewStateAt, r.NewStateAt)
	}
	return g
}

func (m *Map) addSlot(slot uint32) {
	m.gain.add(Slots, slot, 0)
	m.guide.Closest[slot^1] = 0
	if m.guide.Watch[slot^1] != WatchLookup {
		m.guide.Watch[slot^1] = 0
	}
	m.noteChange(slot ^ 1)
	outcome := m.program.OutcomeOf(slot)
	if !m.outcomes[outcome] {
		m.outcomes[outcome] = true
		m.gain.add(Outcomes, outcome, 0)
	}
}

// IsGoal reports whether an outcome is one that a test suite should cover: that of a branch or of a
// condition, or a call of reach_error.
func IsGoal(p *program.Program, outcome uint32) bool {
	site := &p.Sites[outcome/2]
	return site.Branches || site.Role == abi.Condition || site.Role == abi.Error && outcome&1 == 1
}

// Passed reports whether any run has passed the slot.
func (m *Map) Passed(slot uint32) bool { return m.guide.Seen[slot] != 0 }

// Covered reports whether any run has had the outcome, in any context.
func (m *Map) Covered(outcome uint32) bool { return m.outcomes[outcome] }

// WatchLookups makes each element of the program's constant tables a feature. Those slots then keep
// their level.
func (m *Map) WatchLookups() {
	for slot := uint32(0); int(slot) < len(m.guide.Watch); slot += 2 {
		if m.program.Sites[m.program.SiteOf(slot)].Lookup {
			m.guide.Watch[slot] = WatchLookup
		}
	}
	m.Invalidate()
}

// SetWatch changes the level at which a slot's distance is measured. Level 0 ends that for good.
func (m *Map) SetWatch(slot uint32, level uint8) {
	old := m.guide.Watch[slot]
	if old != 0 && old != WatchLookup && old != level {
		m.guide.Watch[slot] = level
		m.noteChange(slot)
	}
}

func (m *Map) noteChange(slot uint32) {
	if len(m.changed) >= len(m.guide.Watch) {
		m.outdated = true
	}
	if !m.outdated {
		m.changed = append(m.changed, slot)
	}
}

// Invalidate makes the next Guide call return the whole guide, because the target's copy may differ.
func (m *Map) Invalidate() { m.outdated = true }

// Guide returns what the next batch needs as its Guide and its Changed. The target adds new hits and
// distances to its copy by itself.
func (m *Map) Guide() (guide *trace.Guide, changed []uint32) {
	changed, m.changed = m.changed, nil
	if m.outdated {
		m.outdated = false
		return &m.guide, nil
	}
	if changed == nil {
		return nil, nil
	}
	return &m.guide, changed
}
