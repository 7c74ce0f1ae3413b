package auto

import (
	"cmp"
	"slices"

	"fizz/server/search/auto/language"
	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// One parent in leadOdds is a lead. When maxLeads wait, the older half are dropped.
	leadOdds = 3
	maxLeads = 512
	// A parent gets at least leastMutants at a time, unless that costs more than a batch.
	leastMutants = 4
	// Up to parentDraws inputs are drawn to find a text that the program has accepted.
	parentDraws = 6
	// A mutant may take fragmentAllowance times the usual steps, since one statement can cost much.
	fragmentAllowance = 2
	// Making a mutant costs tokenMutantCost, and costPerToken for each token of its parent.
	tokenMutantCost = 200
	costPerToken    = 8
	// One batch in leastLookupOdds looks for new elements of tables, which makes its runs slower. The odds
	// grow by one for each lookupPatience batches that find none.
	leastLookupOdds = 2
	lookupPatience  = 8
	// The format is taken to be binary if binaryFactor times as many inputs with new outcomes are not texts.
	binaryFactor = 4
	// The stage has its whole least share while its mutants find bestAdvantage times as much for their
	// cost as the rest of the search. The share falls at most to one part in maxTokensBackoff.
	bestAdvantage    = 2
	maxTokensBackoff = 32
	// If the program has a parser, that is maxParserBackoff: its bugs need valid inputs long after its branches are covered.
	maxParserBackoff = 8
	// The stage starts as if it had had that advantage while the rest found priorFinds inputs.
	priorFinds = 4
)

// leadMutants says how many mutants a new input gets at once, by the best domain in which it gained. Guesses.
var leadMutants = [coverage.DomainCount]int{coverage.Outcomes: 64, coverage.Slots: 16, coverage.Lookups: 32}

// lead is a new input, and how many more mutants it is due.
type lead struct {
	*entry
	mutants int
}

// tokensStage mutates texts by their tokens and groups. study.go holds how it learns the language.
type tokensStage struct {
	*shared
	noHooks
	study study
	leads []lead
	// texts and binaries count the inputs with new outcomes, by their kind.
	texts, binaries int
	// found counts those that this search has found itself, and foundHere those that were this stage's mutants.
	found, foundHere int
	// mutantsCost is what this stage's mutants have cost.
	mutantsCost uint64
	// sinceLookup counts the batches since one read a new element of a table.
	sinceLookup int
	// changeEnds has the end of the change in each mutant of the batch.
	changeEnds []int
	// lastKept is the corpus's copy of the last novel run's input, or nil.
	lastKept *entry
}

func mutatesTexts(s *shared) bool { return s.mayMutateBytes() && s.textMutator != nil }

func newTokensStage(s *shared) stage {
	if !s.without[nameLookups] {
		s.engine.Coverage.WatchLookups()
	}
	s.corpus.accepted = make([]*entry, s.program.Slots())
	return &tokensStage{shared: s, study: newStudy(s)}
}

func (s *tokensStage) observe(_ *trace.Result, gain *coverage.Gain, kept *entry) {
	s.lastKept = kept
	if kept == nil {
		return
	}
	isText := language.IsText(kept.Input)
	if isText && (kept.imported || gain.Has(coverage.Slots)) {
		s.study.offer(kept)
	}
	if gain.Has(coverage.Lookups) {
		s.sinceLookup = 0
	}
	if !gain.Has(coverage.Outcomes) {
		return
	}
	if isText {
		s.texts++
	} else {
		s.binaries++
	}
	if !kept.imported {
		s.found++
	}
}

// backoff compares what the stage's mutants have found with what the rest of the search finds at the same
// cost. Their plain number would not do: a stage that has had few turns would get ever fewer.
func (s *tokensStage) backoff() float64 {
	otherCost := s.cost() - s.mutantsCost
	expected := float64(s.found-s.foundHere) * float64(s.mutantsCost) / float64(otherCost+1)
	advantage := float64(s.foundHere+bestAdvantage*priorFinds) / (expected + priorFinds)
	shortfall := max(bestAdvantage/advantage, 1)
	if s.rejections.signs > 0 {
		return min(shortfall*shortfall, maxParserBackoff)
	}
	return min(shortfall*shortfall, maxTokensBackoff)
}

func (s *tokensStage) forget(limit int64) { s.textMutator.Forget(limit) }

func (s *tokensStage) turn() (bool, error) {
	if s.texts == 0 || s.binaries > binaryFactor*s.texts {
		s.rejections = rejections{}
		return false, nil
	}
	if worked, err := s.study.step(); worked || err != nil {
		return true, err
	}
	before := s.cost()
	defer func() { s.mutantsCost += s.cost() - before }()
	s.breedTexts()
	if s.mutants.count() == 0 {
		return false, nil
	}
	b := trace.Batch{Analysis: nameTokens}
	if s.random.OneIn(leastLookupOdds + s.sinceLookup/lookupPatience) {
		b.Watch = s.watch(coverage.WatchLookup)
	}
	s.sinceLookup++
	return true, s.screenAndVisit(b, func(i int, r *trace.Result) bool {
		if r.Novel && s.lastKept != nil {
			s.follow(s.lastKept, s.changeEnds[i])
		}
		return true
	})
}

// follow takes up a mutant that the corpus has kept.
func (s *tokensStage) follow(e *entry, changeEnd int) {
	e.focus = changeEnd
	if e.domain == coverage.Outcomes {
		s.foundHere++
	}
	// Unlike a mutant of bytes, it may be a good example although it passed no new slot.
	if e.domain == coverage.HitCounts || e.domain == coverage.Lookups {
		s.study.offer(e)
	}
	if leadMutants[e.domain] == 0 || !language.IsText(e.Input) {
		return
	}
	if len(s.leads) == maxLeads {
		s.leads = slices.Delete(s.leads, 0, maxLeads/2)
	}
	s.leads = append(s.leads, lead{e, leadMutants[e.domain]})
}

// breedTexts fills a batch with mutants of texts. It stays empty if no text is found.
func (s *tokensStage) breedTexts() {
	s.mutants.reset()
	for !s.mutants.full() {
		parent := s.pickText()
		if parent == nil {
			return
		}
		s.subject = parent.Input
		tokens := s.textMutator.SetParent(parent.Input)
		count := s.mutantsOf(parent)
		s.ownCost += uint64(count*(tokenMutantCost+costPerToken*tokens) + len(parent.Input))
		s.mutants.expect(uint64(count)*(parent.cost()+s.engine.RunCost()), fragmentAllowance*parent.allowance)
		s.changeEnds = s.changeEnds[:s.mutants.count()]
		for ; count > 0 && !s.mutants.tooLarge(); count-- {
			s.addMutant(parent)
		}
	}
}

func (s *tokensStage) addMutant(parent *entry) {
	focus := 0
	// A parser that has rejected an input has not read far past the change.
	if parent.rejected || s.random.Coin() {
		focus = parent.focus
	}
	var changeEnd int
	s.mutants.buffer, changeEnd = s.textMutator.Append(s.mutants.buffer, focus)
	s.mutants.end()
	s.changeEnds = append(s.changeEnds, changeEnd)
}

// pickText returns a lead, or else mostly a text that the program has accepted. It may return nil.
func (s *tokensStage) pickText() (parent *entry) {
	if s.random.OneIn(leadOdds) {
		parent = s.takeLead()
	}
	if parent != nil {
		return parent
	}
	for draws := 0; draws < parentDraws && (parent == nil || parent.rejected); draws++ {
		if e := s.pickAffordable(s.acceptedCandidate); language.IsText(e.Input) {
			parent = e
		}
	}
	if parent != nil {
		parent.picks++
	}
	return parent
}

// acceptedCandidate is candidate, but an accepted input from the frontier stands in for a rejected one.
// The other stages keep to the cheapest inputs, which are mostly rejected and run far faster.
func (s *tokensStage) acceptedCandidate() *entry {
	e := s.candidate()
	if e == nil || !e.rejected || len(s.frontier.slots) == 0 {
		return e
	}
	return cmp.Or(s.corpus.accepted[s.frontier.pick(&s.random)], e)
}

// takeLead returns the newest lead that is due any mutants, or nil.
func (s *tokensStage) takeLead() *entry {
	for len(s.leads) > 0 {
		newest := &s.leads[len(s.leads)-1]
		if newest.held() && newest.mutants > 0 {
			newest.mutants -= max(s.mutantsOf(newest.entry), leastMutants)
			return newest.entry
		}
		s.leads = s.leads[:len(s.leads)-1]
	}
	return nil
}

func (s *tokensStage) mutantsOf(e *entry) int {
	each := e.cost() + s.engine.RunCost()
	return int(max(1, pickCost/each, min(leastMutants, batchCost/each)))
}
