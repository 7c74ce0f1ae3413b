package solver

import (
	"fizz/server/search/auto/solver/model"
	"fizz/server/target/trace"
)

// noRange holds no number.
var noRange = model.Range{Min: 1, Max: 0}

// findRange runs the extremes of a value's type, and reads the value's bounds from the comparisons
// that reject them. It returns noRange unless the bounds are less than maxDomain apart.
func (s *search) findRange(f field) model.Range {
	if f.typ == trace.Bool {
		return model.Range{Min: 0, Max: 1}
	}
	if f.typ.Float() || f.width() > 64 {
		return noRange
	}
	// Within 31 bits, the extremes look the same whatever the program converts them to.
	width := min(f.width(), 31)
	extremes := model.Range{Min: 0, Max: 1<<width - 1}
	if f.typ.Signed() {
		extremes = model.Range{Min: -1 << (width - 1), Max: 1<<(width-1) - 1}
	}
	finder := rangeFinder{search: s, probes: [2]int64{extremes.Min, extremes.Max}, found: extremes}
	for _, n := range finder.probes {
		f.store(s.variant(), signExtend(n))
	}
	s.run(s.takeQueue(), s.view(), &finder)
	r := finder.found
	if r != extremes && r.Max-r.Min < maxDomain && r.Max-r.Min >= 0 {
		return r
	}
	return noRange
}

type rangeFinder struct {
	*search
	probes [2]int64
	found  model.Range
}

func (f *rangeFinder) observe(i int, r *trace.Result) bool {
	fork := f.base.fork(r.Records)
	if fork < 0 || f.cond.find(r.Records) >= 0 {
		return true
	}
	rec := &r.Records[fork]
	own, bound := int64(rec.Left), int64(rec.Right)
	wanted := rec.Predicate.Relation(!rec.Direction)
	if own != f.probes[i] {
		own, bound, wanted = bound, own, wanted.Mirror()
	}
	if own != f.probes[i] || rec.Predicate.Equality() || rec.Operands > trace.Unsigned {
		return true
	}
	f.chain.noteExit(r)
	bound += wanted.Steps()[0]
	if wanted&trace.Above != 0 {
		f.found.Min = max(f.found.Min, bound)
	} else {
		f.found.Max = min(f.found.Max, bound)
	}
	return true
}
