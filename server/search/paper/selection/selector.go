// Package selection is section 6 of the report: it picks the next node and the analysis for it.
package selection

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"fizz/server/search/paper/tree"
	"fizz/server/target/trace"
)

// Source says how a node was found.
type Source uint8

// Primary always goes first. The others then share the work in the proportions of shares.
const (
	Primary    Source = iota // the primary targets of IDs that have failed less than patience times
	Stubborn                 // those of the other IDs
	MonteCarlo               // a walk from an IID pivot
	Recovery                 // a node that failed before
	Explore                  // an unguided walk, to any open node
	sourceCount
)

// patience is how often an ID may fail before it has to share. Under strict priorities the endless
// copies of one infeasible condition would starve everything else. A guess.
const patience = 2

// shares are guesses. The Monte Carlo walk has most, because it is what the report does at this point.
var shares = [sourceCount]uint64{Primary: 1, Stubborn: 1, MonteCarlo: 2, Recovery: 1, Explore: 1}

// Selector follows a tree and chooses what to analyse in it.
type Selector struct {
	tree   *tree.Tree
	random *rand.Rand

	goals   []*goal // by location; nil for an ID that never had a target
	queue   goalQueue
	heads   []tree.Ref // the report's H
	pivoted []*goal    // the goals with pivots
	failed  []*goal    // the goals with nodes to retry, in turn
	centre  uint32     // the preferred size class

	source Source
	held   tree.Ref // a node that is in no set, but stays selected while it is open
	spent  [sourceCount]uint64

	path   []tree.Ref
	values []trace.Value
	depths []int
	loops  loopDetector
	guide  guide
}

// New returns a selector for an empty tree.
func New(t *tree.Tree, random *rand.Rand) *Selector {
	s := &Selector{tree: t, random: random, centre: 1}
	s.queue.before = s.goalBefore
	return s
}

// Next (Algorithm 3) returns the next job, or false if there is none. Done must follow it.
func (s *Selector) Next() (Job, bool) {
	ref := s.nextNode()
	if ref == tree.None {
		return Job{}, false
	}
	return s.jobFor(ref), true
}

func (s *Selector) nextNode() tree.Ref {
	if s.held != tree.None && s.tree.Node(s.held).Open() {
		return s.held
	}
	s.held = tree.None
	s.recentre()
	// Loop heads are charged to the source whose target led to them.
	ref := s.loopHead()
	if ref != tree.None {
		return ref
	}
	ref = s.from(Primary)
	if ref != tree.None {
		return ref
	}
	order := [...]Source{Stubborn, MonteCarlo, Recovery, Explore}
	slices.SortStableFunc(order[:], func(a, b Source) int { return cmp.Compare(s.spent[a], s.spent[b]) })
	for i, source := range order {
		ref = s.from(source)
		if ref != tree.None {
			// A source that had nothing to do must not save up its share for later.
			for _, idle := range order[:i] {
				s.spent[idle] = s.spent[source]
			}
			return ref
		}
	}
	return tree.None
}

func (s *Selector) from(source Source) tree.Ref {
	s.source = source
	switch source {
	case Primary, Stubborn:
		return s.primaryTarget(source == Stubborn)
	case MonteCarlo:
		s.held = s.monteCarlo()
	case Recovery:
		s.held = s.recoverNode()
	default:
		s.held = s.explore()
	}
	return s.held
}

// Added must follow every tree.Add.
func (s *Selector) Added() {
	for _, ref := range s.tree.Changed() {
		s.classify(ref)
	}
}

// Done takes note of a job once the tree has been marked. The cost is in any unit that is counted.
func (s *Selector) Done(job Job, cost uint64) {
	s.spent[job.Source] += cost / shares[job.Source]
	if job.Analysis == Sensitivity {
		s.path = s.tree.Path(s.path, job.Subject)
		for _, ref := range s.path {
			s.classify(ref)
		}
	}
	n := s.tree.Node(job.Node)
	if s.tree.Covered(n.Location) {
		return
	}
	g := s.goal(n.Location)
	if !n.Open() {
		g.failures++
		s.recordFailure(g, job.Node)
	}
	s.refresh(g)
}
