package auto

import "fizz/server/search/auto/mutate"

// All of these are guesses.
const (
	// pickCost is spent on the mutants of one parent at a time, so a cheap parent gets more of them.
	pickCost = 20_000
	// A parent that is too costly is still taken once in costlyParentOdds, since all may be costly.
	costlyParentOdds = 4096
	// With a diff, one parent in aimedParentOdds is on the way to a changed line.
	aimedParentOdds = 2
	// One parent in freshParentOdds is an input that has not been mutated yet.
	freshParentOdds = 2
	// Of the others, one in anyParentOdds is any input of the corpus. The rest are on the frontier.
	anyParentOdds = 3
	// On the frontier, one parent in cheapestParentOdds is an edge's cheapest input, not its closest.
	cheapestParentOdds = 3
)

// breed fills a batch with offspring, and returns the mean length of their parents.
func (s *shared) breed(appendChild func(buffer []byte, parent, donor *mutate.Seed) []byte) int {
	return s.breedFrom(s.candidate, appendChild)
}

// breedFrom is breed with parents from candidate, which must not always return nil.
func (s *shared) breedFrom(candidate func() *entry, appendChild func(buffer []byte, parent, donor *mutate.Seed) []byte) int {
	s.mutants.reset()
	var bytes, parents int
	for !s.mutants.full() {
		parent := s.pickAffordable(candidate)
		donor := mutate.Pick(&s.random, s.corpus.kept)
		parent.picks++
		each := parent.cost() + s.engine.RunCost()
		count := max(1, pickCost/each)
		s.mutants.expect(count*each, parent.allowance)
		s.subject = parent.Input
		for ; count > 0 && !s.mutants.tooLarge(); count-- {
			s.mutants.buffer = appendChild(s.mutants.buffer, &parent.Seed, &donor.Seed)
			s.mutants.end()
		}
		s.mutants.broods = append(s.mutants.broods, brood{parent, s.mutants.count()})
		bytes += len(parent.Input)
		parents++
	}
	return bytes / parents
}

// pickParent returns an input to mutate.
func (s *shared) pickParent() *entry { return s.pickAffordable(s.candidate) }

// pickAffordable returns a candidate. If one run of an input costs n times pickCost, the input is
// returned n times less often, so that all parents get about the same time.
func (s *shared) pickAffordable(candidate func() *entry) *entry {
	for {
		e := candidate()
		if e == nil {
			continue
		}
		affordable := uint64(s.random.Below(int(e.cost()))) < pickCost+s.engine.RunCost()
		if affordable || s.random.OneIn(costlyParentOdds) {
			return e
		}
	}
}

// candidate returns a fresh input, or the less used of two others. It may return nil.
func (s *shared) candidate() *entry {
	r, c := &s.random, &s.corpus
	if s.aimedParent != nil && r.OneIn(aimedParentOdds) {
		return s.aimedParent()
	}
	if len(c.fresh) > 0 && r.OneIn(freshParentOdds) {
		return c.takeFresh()
	}
	var two [2]*entry
	onFrontier := len(s.frontier.slots) > 0 && !r.OneIn(anyParentOdds)
	for i := range two {
		switch {
		case !onFrontier:
			two[i] = mutate.Pick(r, c.kept)
		case r.OneIn(cheapestParentOdds):
			two[i] = c.cheapest[s.frontier.pick(r)]
		default:
			two[i] = c.best(s.frontier.pick(r))
		}
	}
	if two[0] == nil || two[1] != nil && two[1].picks < two[0].picks {
		return two[1]
	}
	return two[0]
}
