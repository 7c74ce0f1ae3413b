package triage

import (
	"slices"

	"fizz/server/abi"
	"fizz/server/output"
)

// Describe adds what was found to the summary.
func (k *Keeper) Describe(s *output.Summary) {
	k.mu.Lock()
	defer k.mu.Unlock()
	s.ErrorReached, s.Unconfirmed, s.Stability = k.errorReached, k.unconfirmed, k.stability.share()
	s.Corpus, s.Tests, s.LastGain = k.output.CorpusSize(), k.output.SuiteSize(), k.lastGain.Seconds()
	if !k.output.HasSuite() {
		s.Tests = len(k.tests)
	}
	for _, f := range k.findings {
		s.Add(f.Finding)
	}
	for name, goals := range k.won {
		analysis := s.Analyses[name]
		analysis.Goals = goals
		s.Analyses[name] = analysis
	}
	s.Coverage = k.count()
}

// Progress reports whether reach_error was confirmed, and whether every branch is covered.
func (k *Keeper) Progress() (errorReached, allCovered bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.errorReached, k.uncovered == 0
}

// Covered says for each outcome whether a confirmed run had it.
func (k *Keeper) Covered() []bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.covered)
}

func (k *Keeper) count() output.Coverage {
	var c output.Coverage
	for outcome, covered := range k.covered {
		site, one := &k.program.Sites[outcome/2], 0
		if covered {
			one = 1
		}
		if site.Branches {
			c.Branches, c.BranchesCovered = c.Branches+1, c.BranchesCovered+one
		}
		if site.Role == abi.Condition {
			c.Conditions, c.ConditionsCovered = c.Conditions+1, c.ConditionsCovered+one
		}
	}
	return c
}
