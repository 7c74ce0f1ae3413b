package coverage

// Domain is one kind of feedback. A run can have new features in several domains at once.
type Domain uint8

// The domains, most valuable first. Each comment says what the number of a feature stands for.
const (
	Outcomes  Domain = iota // an outcome that no run has had in any calling context
	Slots                   // a slot that no run has passed
	HitCounts               // a known slot that was passed a new number of times
	Lookups                 // 0, for any element of a constant table that no run has read
	Distances               // a slot whose other outcome came closer than ever
	States                  // the input offset at which the state variables had a new combination
	Hazards                 // a slot of a hazard that came closer to its bound than ever
	// DomainCount is the number of domains.
	DomainCount
)

// Features lists new features by domain.
type Features [DomainCount][]uint32

// Gain is what one run added to a Map. Its slices are valid until the next call of Map.Add.
type Gain struct {
	Features Features
	// Prefix says, by domain, how many bytes of the input the run had read when it had all those
	// features. It is 0 in a domain for which the target does not report that.
	Prefix [DomainCount]uint32
}

// Of returns the new features of a domain.
func (g *Gain) Of(d Domain) []uint32 { return g.Features[d] }

// Has reports whether the run had a new feature in a domain.
func (g *Gain) Has(d Domain) bool { return len(g.Features[d]) > 0 }

// Covers reports whether the run passed a new slot, or a known one a new number of times.
func (g *Gain) Covers() bool { return g.Has(Slots) || g.Has(HitCounts) }

// Best returns the most valuable domain that has a new feature, if there is one.
func (g *Gain) Best() (best Domain, found bool) {
	for d := range DomainCount {
		if g.Has(d) {
			return d, true
		}
	}
	return 0, false
}

// Without returns a copy that has no features in one domain.
func (g *Gain) Without(d Domain) *Gain {
	rest := *g
	rest.Features[d] = nil
	rest.Prefix[d] = 0
	return &rest
}

// add notes a feature that the run had after it had read prefix bytes.
func (g *Gain) add(d Domain, feature, prefix uint32) {
	g.Features[d] = append(g.Features[d], feature)
	g.Prefix[d] = max(g.Prefix[d], prefix)
}

// reset empties the gain and keeps its memory.
func (g *Gain) reset() {
	for d := range DomainCount {
		g.Features[d] = g.Features[d][:0]
		g.Prefix[d] = 0
	}
}
