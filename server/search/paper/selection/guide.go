package selection

import (
	"math"
	"math/rand/v2"

	"fizz/server/search/paper/tree"
)

// Two pivots whose distances differ by less than leastGap give no slope to extrapolate from. The
// number is that of the report's implementation.
const leastGap = 1e-6

// evenOdds is the probability of false at a site of which the pivots say nothing.
const evenOdds = 0.5

// guide is the report's maps F and G: it steers a walk along paths like those of the pivots.
// Instructions are given as the tree's dense site numbers.
type guide struct {
	profiles   []profile // the report's C', closest first
	chosen     int       // the profile of the selected pivot
	inBody     table[bool]
	generators table[generator]
}

// profile counts the directions that each instruction took on the way to a pivot.
type profile struct {
	distance float64
	counts   table[[2]int]
}

// generator gives the directions of one instruction.
type generator struct {
	ready  bool
	pFalse float64
	// With a period, the generator repeats a run of falses and a run of trues.
	period, falses, next int
}

// learn prepares a walk for the pivot at the end of path, whose loops have been detected.
func (g *guide) learn(t *tree.Tree, pivots, path []tree.Ref, loops *loopDetector) {
	g.inBody.clear()
	g.generators.clear()
	for _, ref := range path {
		location := t.Node(ref).Location
		r := loops.roles.at(location)
		if r.bodyOf != 0 && !r.isHead {
			*g.inBody.at(t.Site(location)) = true
		}
	}
	if g.profiles == nil {
		g.profiles = make([]profile, maxPivots)
	}
	chosen, count := path[len(path)-1], 0
	g.profiles = g.profiles[:maxPivots]
	for _, pivot := range pivots {
		if pivot == chosen {
			g.chosen = count
		}
		if t.Node(pivot).NBytes == t.Node(chosen).NBytes {
			g.profiles[count].measure(t, pivot)
			count++
		}
	}
	g.profiles = g.profiles[:count]
}

func (p *profile) measure(t *tree.Tree, ref tree.Ref) {
	n := t.Node(ref)
	p.distance = n.Distance
	p.counts.clear()
	for n.Parent != tree.None {
		parent := t.Node(n.Parent)
		p.counts.at(t.Site(parent.Location))[tree.Edge(parent.Child[1] == ref)]++
		ref, n = n.Parent, parent
	}
}

// shareOfFalse is the report's F for one pivot. It is known if the site is on the pivot's path.
func (p *profile) shareOfFalse(site uint32) (share float64, known bool) {
	counts := p.counts.at(site)
	total := counts[0] + counts[1]
	return float64(counts[0]) / float64(max(total, 1)), total > 0
}

// probabilityOfFalse extrapolates, from each pivot through the closest one, to the share of false
// at which |f| would be 0.
func (g *guide) probabilityOfFalse(site uint32) float64 {
	closest := &g.profiles[0]
	best, known := closest.shareOfFalse(site)
	if !known {
		return evenOdds
	}
	var sum, count float64
	for i := 1; i < len(g.profiles); i++ {
		p := &g.profiles[i]
		share, known := p.shareOfFalse(site)
		gap := p.distance - closest.distance
		if known && gap > leastGap && !math.IsInf(gap, 0) {
			sum += min(max(share+p.distance/gap*(best-share), 0), 1)
			count++
		}
	}
	switch {
	case count > 0:
		return sum / count
	case *g.inBody.at(site):
		return (best + evenOdds) / 2
	default:
		return best
	}
}

// newGenerator picks, in a loop body, among independent draws, falses first and trues first.
// Draws alone would hardly ever give the long runs that loops often need.
func (g *guide) newGenerator(site uint32, random *rand.Rand) generator {
	gen := generator{ready: true, pFalse: g.probabilityOfFalse(site)}
	if !*g.inBody.at(site) {
		return gen
	}
	kind := random.IntN(3)
	if kind > 0 {
		counts := g.profiles[g.chosen].counts.at(site)
		gen.period = counts[0] + counts[1]
		gen.falses = int(math.Round(float64(gen.period) * gen.pFalse))
		gen.next = (kind - 1) * gen.falses
	}
	return gen
}

func (g *guide) direction(site uint32, random *rand.Rand) bool {
	gen := g.generators.at(site)
	if !gen.ready {
		*gen = g.newGenerator(site, random)
	}
	if gen.period == 0 {
		return random.Float64() >= gen.pFalse
	}
	gen.next++
	return (gen.next-1)%gen.period >= gen.falses
}
