package auto

import (
	"slices"

	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

// timingStage runs the kept inputs again when time begins to count as steps. Until then a slow input
// has passed for a cheap one, and would go on being picked as if it were.
type timingStage struct {
	*shared
	noHooks
	due bool
}

func isTimed(s *shared) bool { return s.options.Limits.Timed }

func newTimingStage(s *shared) stage { return &timingStage{shared: s} }

func (s *timingStage) observe(r *trace.Result, _ *coverage.Gain, _ *entry) {
	s.due = s.due || r.BeginsTiming
}

func (s *timingStage) turn() (bool, error) {
	if !s.due {
		return false, nil
	}
	s.due = false
	done := map[*entry]bool{}
	for _, e := range slices.Concat(s.corpus.kept, s.corpus.closest, s.corpus.cheapest) {
		if e == nil || !e.held() || done[e] || e.ending == trace.Violation || e.ending == trace.Timeout {
			continue
		}
		done[e] = true
		if err := s.measure(e); err != nil {
			return true, err
		}
	}
	return true, nil
}

func (s *timingStage) measure(e *entry) error {
	s.subject = e.Input
	b := trace.Exactly(e.Input, s.options.Limits)
	b.Analysis = Timing
	return s.engine.Run(b, func(_ int, r *trace.Result) bool {
		e.steps, e.allowance = max(e.steps, r.Steps), max(e.allowance, allowanceAfter(r))
		return true
	})
}
