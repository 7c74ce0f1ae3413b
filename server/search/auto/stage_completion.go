package auto

import (
	"fizz/server/search/auto/language"
	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// A word is completed up to longestCompleted letters.
	longestCompleted = 24
	// maxPrefixes bounds the prefixes that are remembered.
	maxPrefixes = 1 << 15
	// Prefixes are taken from seeds, and from other inputs of up to shortInput bytes.
	shortInput = 64
)

// wordLetters are those that keywords commonly have. A lexer that minds case mostly wants small ones.
const wordLetters = "abcdefghijklmnopqrstuvwxyz0123456789_-"

// aloneTail follows a word that is run alone. A harness may take the last byte for itself.
const aloneTail = " \n"

// completionStage learns the keywords of a lexer that is a state machine, as flex makes. No string in
// the program spells those. It runs a prefix with each next letter, and goes on with the letters that
// lead to a new element of the machine's tables.
type completionStage struct {
	*shared
	noHooks
	// own are prefixes that this stage has found, and others those from other stages' inputs.
	own, others []string
	known       map[string]bool
	// running says that the novel runs are this stage's.
	running bool
}

func completesWords(s *shared) bool { return mutatesTexts(s) && !s.without[nameLookups] }

func newCompletionStage(s *shared) stage {
	return &completionStage{shared: s, own: []string{""}, known: map[string]bool{}}
}

func (s *completionStage) add(list *[]string, prefix string) {
	if !s.known[prefix] && len(prefix) < longestCompleted && len(s.known) < maxPrefixes {
		s.known[prefix] = true
		*list = append(*list, prefix)
	}
}

func (s *completionStage) observe(r *trace.Result, gain *coverage.Gain, kept *entry) {
	if s.running {
		word := r.Input[:max(len(r.Input)-len(aloneTail), 0)]
		if gain.Has(coverage.Lookups) {
			s.add(&s.own, string(word))
		}
		if gain.Has(coverage.Outcomes) && len(word) > 1 {
			s.textMutator.Classify(word, true)
		}
		return
	}
	// Each element is novel only once, so what another stage has found would stop this one there.
	fewWords := len(r.Input) <= shortInput || kept != nil && kept.imported
	if !gain.Has(coverage.Lookups) || !fewWords || !language.IsText(r.Input) {
		return
	}
	for _, word := range s.textMutator.Unclassified(r.Input) {
		for last := range word {
			s.add(&s.others, string(word[:last+1]))
		}
	}
}

func (s *completionStage) abandon() { s.running = false }

func (s *completionStage) turn() (bool, error) {
	list := &s.own
	if len(s.own) == 0 {
		list = &s.others
	}
	if len(*list) == 0 {
		return false, nil
	}
	prefix := []byte((*list)[0])
	*list = (*list)[1:]
	s.subject = prefix
	s.mutants.reset()
	s.mutants.expect(0, firstSteps)
	for _, letter := range []byte(wordLetters) {
		s.mutants.add(prefix, []byte{letter}, []byte(aloneTail))
	}
	s.mutants.madeOnce = true
	s.running = true
	defer s.abandon()
	return true, s.screen(trace.Batch{Analysis: nameCompletion, Watch: s.watch(coverage.WatchLookup)})
}
