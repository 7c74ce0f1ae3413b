package auto

import (
	"slices"

	"fizz/server/search/auto/language"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// A word is a keyword if misspelling it loses keywordSlots slots. A name may lose a few, through
	// another bucket in a hash table.
	keywordSlots = 8
	// A run that passes syntaxErrorPercent of the signs of rejection has failed just as a damaged input does.
	syntaxErrorPercent = 90
	// Of one input, up to maxProbedWords are tried.
	maxProbedWords = 64
	// maxUnstudied bounds the inputs that wait.
	maxUnstudied = 1024
	// Studying takes one of the stage's turns in studyOdds, at most.
	studyOdds = 2
)

// study learns a language from the program: how a rejected input shows, which words are keywords, and
// which inputs are good examples.
type study struct {
	*shared
	packed packedWords
	// Of the piecesTried pieces of packed, likelyKeywords have seemed to be keywords in one run.
	piecesTried    int
	likelyKeywords []string
	// unstudied are inputs that may be examples, the oldest first.
	unstudied []*entry
	// examples are inputs that were accepted.
	examples []*entry
	// nextTrial is the cost at which the signs of rejection are learned again.
	nextTrial uint64
}

func newStudy(s *shared) study {
	created := study{shared: s}
	if !s.without[nameKeywords] {
		created.packed = newPackedWords(s.program.PackedWords, s.options.Dictionary)
	}
	return created
}

func (s *study) offer(e *entry) {
	if e.ending == trace.Normal && len(s.unstudied) < maxUnstudied {
		s.unstudied = append(s.unstudied, e)
	}
}

// step does about a batch of work, and reports whether it ran anything.
func (s *study) step() (bool, error) {
	before := s.cost()
	switch {
	case before >= s.nextTrial && !s.without[nameAcceptance]:
		return true, s.tryDamage()
	case s.packed.pending():
		return true, s.tryPackedWords()
	case len(s.unstudied) == 0 || !s.unstudied[0].imported && !s.random.OneIn(studyOdds):
		return false, nil
	}
	for len(s.unstudied) > 0 && s.cost() < before+batchCost {
		e := s.unstudied[0]
		s.unstudied = s.unstudied[1:]
		if err := s.consider(e); err != nil {
			return true, err
		}
	}
	return s.cost() > before, nil
}

// runAll runs the batch, and shows visit each run with its hits.
func (s *study) runAll(b trace.Batch, allowance uint64, visit func(i int, r *trace.Result)) error {
	b.Inputs, b.Limits, b.Mode, b.AllHits = s.mutants.list(), s.limits(allowance+s.spare()), trace.Screen, true
	return s.engine.Run(&b, func(i int, r *trace.Result) bool {
		visit(i, r)
		return true
	})
}

// consider makes an input an example if it has a new sequence of tokens, and the parser got past that.
// It did if stray punctuation there makes the run look more like a rejected one.
func (s *study) consider(e *entry) error {
	// The damaged input must pass this many more percent of the signs of rejection. A guess.
	const worse = 5
	input := e.Input // the corpus may forget e during a run
	news, found := s.textMutator.News(input)
	if !found {
		return nil
	}
	s.subject = input
	s.mutants.reset()
	s.mutants.add(input)
	s.mutants.add(input[:news], []byte(language.Strays), input[news:])
	var intact []trace.Hit
	var signs [2]int
	err := s.runAll(trace.Batch{Analysis: nameAcceptance}, e.allowance, func(i int, r *trace.Result) {
		signs[i] = s.rejections.percent(r.Hits)
		if i == 0 {
			intact = slices.Clone(r.Hits)
			e.rejected = s.rejections.rejects(r)
		}
	})
	// A seed that fails halfway, for want of a file or a table, is still written in the language.
	wellWritten := e.imported && language.IsPrintable(input) && signs[0] < syntaxErrorPercent
	parsed := s.rejections.signs == 0 || signs[1] >= signs[0]+worse
	if err != nil || !parsed && !wellWritten {
		return err
	}
	if !e.rejected {
		s.examples = append(s.examples, e)
	}
	err = s.classifyWords(input, e.allowance, intact, parsed && !e.rejected)
	s.textMutator.Learn(input)
	return err
}

// classifyWords tells an input's keywords from its names, by misspelling each. Unless the program
// has read all of the input, a word that does not matter may be either.
func (s *study) classifyWords(input []byte, allowance uint64, intact []trace.Hit, readAll bool) error {
	words := s.textMutator.Unclassified(input)
	if len(words) == 0 || s.without[nameKeywords] {
		return nil
	}
	s.mutants.reset()
	for _, word := range words[:min(len(words), maxProbedWords)] {
		s.textMutator.Misspell(s.mutants.add(input), word)
	}
	return s.runAll(trace.Batch{Analysis: nameKeywords}, allowance, func(i int, r *trace.Result) {
		matters := countMissing(intact, r.Hits, sameSlot) >= keywordSlots || readAll && s.rejections.rejects(r)
		if matters || readAll {
			s.textMutator.Classify(words[i], matters)
		}
	})
}

// countMissing counts the hits of one run that have no equal among those of another. Both lists ascend.
func countMissing(hits, others []trace.Hit, equal func(a, b trace.Hit) bool) (missing int) {
	for _, hit := range hits {
		for len(others) > 0 && others[0].Slot < hit.Slot {
			others = others[1:]
		}
		if len(others) == 0 || !equal(hit, others[0]) {
			missing++
		}
	}
	return missing
}

func sameSlot(a, b trace.Hit) bool  { return a.Slot == b.Slot }
func sameCount(a, b trace.Hit) bool { return a == b }
