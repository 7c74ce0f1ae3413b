package triage

import (
	"slices"

	"fizz/server/results/output"
	"fizz/server/target/abi"
	"fizz/server/target/program"
)

// Describe adds what was found to the summary.
func (k *Keeper) Describe(s *output.Summary) {
	k.mu.Lock()
	defer k.mu.Unlock()
	s.ErrorReached, s.Unconfirmed, s.Stability = k.errorReached, k.unconfirmed.Load(), k.stability.share()
	s.Corpus, s.Tests, s.LastGain = k.output.CorpusSize(), k.output.SuiteSize(), k.lastGain.Seconds()
	if !k.output.HasSuite() {
		s.Tests = len(k.tests)
	}
	for _, f := range k.findings {
		stored := f.Finding
		stored.Former, stored.Aliases = nil, append([]string(nil), f.Aliases...) // as read from the file
		s.Add(stored)
	}
	for name, goals := range k.won {
		analysis := s.Analyses[name]
		analysis.Goals = goals
		s.Analyses[name] = analysis
	}
	s.Unjudged = k.backlog.unjudged()
	s.Uncertain = k.uncertainLocked()
	s.Coverage = Count(k.program, k.covered)
	if k.FailsAllocations {
		s.Allocations = k.describeFailingLocked()
	}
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

// Count sums up a program's coverage, given for each outcome.
func Count(p *program.Program, covered []bool) (c output.Coverage) {
	for outcome := range covered {
		site := &p.Sites[outcome/2]
		c.Add(site.Branches, site.Role == abi.Condition, covered[outcome])
	}
	return c
}
