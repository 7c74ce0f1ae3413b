// Package coverage keeps what has been seen, and judges what a run adds to it.
package coverage

import (
	"math"

	"fizz/server/target/abi"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// The levels of Guide.Watch. A batch pays for measuring the distances from its level up.
const (
	WatchStale = 1 // uncovered, but not coming closer
	WatchFresh = 2
)

// Gain is what one run added. Its slices are valid until the next Add.
type Gain struct {
	// Slots were passed for the first time. Outcomes counts those that are new in any context, and
	// Goals those of them that a test suite should cover.
	Slots           []uint32
	Outcomes, Goals int
	// Classes counts known slots that were passed a new number of times.
	Classes int
	// Closer are the slots whose other outcome came closer.
	Closer []uint32
	// CloserWithin is how many input bytes it took to come that close to all of them.
	CloserWithin uint32
}

// Covers reports whether the run passed something new, or something a new number of times.
func (g *Gain) Covers() bool { return len(g.Slots) > 0 || g.Classes > 0 }

// Map is the coverage of one program.
type Map struct {
	program  *program.Program
	guide    trace.Guide
	outcomes []bool
	changed  bool
	gain     Gain
}

// New returns an empty map. With distances, it also tracks how close each condition came to its
// uncovered outcome.
func New(p *program.Program, distances bool) *Map {
	n := p.Slots()
	m := &Map{
		program:  p,
		guide:    trace.Guide{Seen: make([]uint8, n), Closest: make([]uint64, n), Watch: make([]uint8, n)},
		outcomes: make([]bool, 2*len(p.Sites)),
		changed:  true,
	}
	for slot := range uint32(n) {
		site := &p.Sites[p.SiteOf(slot)]
		avoidsFault := site.Role == abi.Fault && slot&1 == 1
		// In a parser, the order of two pointers is a check of a length.
		measurable := !site.Pointers || !p.Verifier && site.Predicate > trace.NotEqual
		if distances && site.Operands != trace.NoOperands && measurable && !avoidsFault {
			m.guide.Closest[slot], m.guide.Watch[slot] = math.MaxUint64, WatchFresh
		}
	}
	return m
}

// Add records a run.
func (m *Map) Add(r *trace.Result) *Gain {
	g := &m.gain
	*g = Gain{Slots: g.Slots[:0], Closer: g.Closer[:0]}
	for _, hit := range r.Hits {
		seen := m.guide.Seen[hit.Slot]
		if hit.Class&^seen == 0 {
			continue
		}
		m.guide.Seen[hit.Slot] |= hit.Class
		if seen == 0 {
			m.addSlot(hit.Slot)
		} else {
			g.Classes++
		}
	}
	for _, a := range r.Approaches {
		if a.Distance < m.guide.Closest[a.Slot] {
			m.guide.Closest[a.Slot] = a.Distance
			g.Closer, g.CloserWithin = append(g.Closer, a.Slot), max(g.CloserWithin, a.NBytes)
			if a.Distance <= 1 { // any closer is flipping it
				m.SetWatch(a.Slot, 0)
			}
		}
	}
	return g
}

func (m *Map) addSlot(slot uint32) {
	m.gain.Slots = append(m.gain.Slots, slot)
	m.guide.Closest[slot^1] = 0
	m.SetWatch(slot^1, 0)
	if outcome := m.program.OutcomeOf(slot); !m.outcomes[outcome] {
		m.outcomes[outcome] = true
		m.gain.Outcomes++
		if IsGoal(m.program, outcome) {
			m.gain.Goals++
		}
	}
}

// IsGoal reports whether an outcome is one that a test suite should cover: that of a branch, or a
// call of reach_error.
func IsGoal(p *program.Program, outcome uint32) bool {
	site := &p.Sites[outcome/2]
	return site.Branches || site.Role == abi.Error && outcome&1 == 1
}

// Passed reports whether any run has passed the slot.
func (m *Map) Passed(slot uint32) bool { return m.guide.Seen[slot] != 0 }

// Covered reports whether any run has had the outcome, in any context.
func (m *Map) Covered(outcome uint32) bool { return m.outcomes[outcome] }

// SetWatch changes how much a slot's distance matters, unless it no longer matters at all.
func (m *Map) SetWatch(slot uint32, level uint8) {
	if old := m.guide.Watch[slot]; old != 0 && old != level {
		m.guide.Watch[slot], m.changed = level, true
	}
}

// Invalidate makes the next Guide call return the guide, because the target's copy may differ.
func (m *Map) Invalidate() { m.changed = true }

// Guide returns the guide if the target needs it anew, and otherwise nil. The target adds new hits
// and distances to its copy by itself.
func (m *Map) Guide() *trace.Guide {
	if !m.changed {
		return nil
	}
	m.changed = false
	return &m.guide
}
