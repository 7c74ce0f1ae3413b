package paper

import (
	"slices"

	"fizz/server/search/paper/analysis"
	"fizz/server/search/paper/selection"
	"fizz/server/search/paper/tree"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// thoroughBytes is how many of the bytes last read get every flip. It doubles with each retry.
	thoroughBytes = 64
	// If no byte is found to be sensitive, a retry takes the last guessedBytes read as sensitive.
	guessedBytes = 32
	// uncoveredEffort makes a descent for an uncovered ID four times as long as one for a covered ID.
	uncoveredEffort = 2
)

func (s *Search) analyse(job selection.Job) (err error) {
	s.job = &job
	s.begin(job.Analysis.String(), job.Subject)
	s.input, s.values = s.tree.Input(job.Subject, s.values)
	switch job.Analysis {
	case selection.Sensitivity:
		err = s.sensitivity(job)
	case selection.Bitshare:
		err = s.bitshare(job.Node)
	default:
		err = s.descend(job)
	}
	s.selector.Done(job, s.cost)
	if err == nil {
		s.job, s.input = nil, nil
	}
	return err
}

func (s *Search) sensitivity(job selection.Job) error {
	p := analysis.Path{Input: s.input, Values: s.values, Thorough: s.thoroughFrom(job.Node)}
	// Nodes keep no traces: running the input again costs less than storing them would.
	err := s.probe([][]byte{p.Input}, func(_ int, r *trace.Result) bool {
		if s.reached {
			s.records = append(s.records[:0], r.Records[:s.tree.Node(job.Subject).Depth+1]...)
		}
		return true
	})
	if err != nil {
		return err
	}
	if !s.reached {
		s.tree.Abandon(job.Subject)
		return nil
	}
	p.Records = s.records
	spans, err := analysis.Sensitivity(&s.scratch, p, s.probe, s.random)
	if err != nil {
		return err
	}
	s.path = s.tree.Path(s.path, job.Subject)
	for depth, ref := range slices.Backward(s.path) {
		s.tree.AddSensitive(ref, spans[depth])
	}
	n := s.tree.Node(job.Node)
	if n.Retries > 0 && n.Indirect() && n.HasInput() {
		s.tree.AddSensitive(job.Node, []trace.Span{{Start: n.NBytes - min(n.NBytes, guessedBytes), End: n.NBytes}})
	}
	return nil
}

// thoroughFrom returns the offset from which the sensitivity analysis of a node flips every bit.
func (s *Search) thoroughFrom(ref tree.Ref) int {
	n := s.tree.Node(ref)
	from := int(n.NBytes) - thoroughBytes<<n.Retries
	if !s.tree.Covered(n.Location) {
		return from
	}
	// For a covered ID, it is not worth repeating the flips that an analysis further up has made.
	for up := n; up.Parent != tree.None && int(up.NBytes) > from; {
		up = s.tree.Node(up.Parent)
		if up.NBytes < n.NBytes && up.Has(tree.SensitivityDone) {
			return max(from, int(up.NBytes))
		}
	}
	return from
}

// target describes the job's node to the analyses that try to invert it.
func (s *Search) target(ref tree.Ref) (analysis.Target, analysis.Goal) {
	n := s.tree.Node(ref)
	t := analysis.Target{Input: s.input, Values: s.values, Sensitive: s.tree.Sensitive(ref)}
	return t, analysis.Goal{Site: n.ID.Site, Direction: n.Missing()}
}

func (s *Search) bitshare(ref tree.Ref) error {
	target, goal := s.target(ref)
	s.tree.Mark(ref, tree.BitshareDone)
	return analysis.Bitshare(&s.scratch, target, s.measure, s.samples[goal])
}

func (s *Search) descend(job selection.Job) error {
	descent, effort := analysis.TypedDescent, 0
	if job.Analysis == selection.BitDescent {
		descent = analysis.BitDescent
	}
	n := s.tree.Node(job.Node)
	if !s.tree.Covered(n.Location) {
		effort = uncoveredEffort + int(n.Retries)
	}
	target, goal := s.target(job.Node)
	s.tree.StartDescent(job.Node)
	solution, err := descent(&s.scratch, target, s.measure, s.random, effort)
	if solution != nil {
		s.samples.Learn(goal, solution)
	}
	return err
}
