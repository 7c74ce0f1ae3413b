package selection

import (
	"fizz/server/search/paper/tree"
	"fizz/server/target/trace"
)

// Analysis is one of the report's four.
type Analysis uint8

// A node goes through the first two and then one of the descents.
const (
	Sensitivity Analysis = iota
	Bitshare
	TypedDescent
	BitDescent
)

// String is the name under which the analysis appears in statistics.
func (a Analysis) String() string {
	return [...]string{"sensitivity", "bitshare", "typed_descent", "bit_descent"}[a]
}

// Job is an analysis to run.
type Job struct {
	Analysis Analysis
	Source   Source
	// Node is the open node that was selected.
	Node tree.Ref
	// Subject is the node whose input is to be analysed: Node, or for Sensitivity one below it.
	Subject tree.Ref
}

// jobFor is lines 4 to 22 of Algorithm 3.
func (s *Selector) jobFor(ref tree.Ref) Job {
	n := s.tree.Node(ref)
	job := Job{Source: s.source, Node: ref, Subject: ref}
	switch {
	case !n.Has(tree.SensitivityDone):
		job.Analysis = Sensitivity
		// A retry is for the sake of the node's own input, which may have improved.
		if n.Retries == 0 {
			job.Subject = s.deepestWithSameBytes(ref)
		}
	case !n.Has(tree.BitshareDone):
		job.Analysis = Bitshare
	// The xor flag is only a hint, so retries alternate between the descents.
	case (!n.Has(tree.Xor) && s.typed(ref)) == (n.Retries%2 == 0):
		job.Analysis = TypedDescent
	default:
		job.Analysis = BitDescent
	}
	return job
}

// deepestWithSameBytes is lines 5 to 15: one analysis there serves all the nodes above.
func (s *Selector) deepestWithSameBytes(ref tree.Ref) tree.Ref {
	deepest, nbytes := ref, s.tree.Node(ref).NBytes
	for ref != tree.None {
		n := s.tree.Node(ref)
		if n.HasInput() {
			deepest = ref
		}
		ref = tree.None
		for _, child := range n.Child {
			if child != tree.None && s.tree.Node(child).NBytes == nbytes &&
				(ref == tree.None || s.tree.Node(child).Height > s.tree.Node(ref).Height) {
				ref = child
			}
		}
	}
	return deepest
}

// typed reports whether all of a node's sensitive bytes belong to values of known types.
func (s *Selector) typed(ref tree.Ref) bool {
	var input []byte
	input, s.values = s.tree.Input(ref, s.values)
	spans := s.tree.Sensitive(ref)
	for v := range trace.LayoutOf(input, s.values).All() {
		for len(spans) > 0 && spans[0].End <= v.Offset {
			spans = spans[1:]
		}
		if v.Type == trace.Untyped && len(spans) > 0 && spans[0].Start <= v.Offset {
			return false
		}
	}
	return true
}
