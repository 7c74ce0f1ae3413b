package solver

import (
	"slices"

	"fizz/server/target/trace"
)

// Both are guesses.
const (
	// repairsPerProbe bounds the conditions that are repaired for one move.
	repairsPerProbe = 6
	// repairCost bounds the runs of one repair, for each level of nesting that is left.
	repairCost = 400
)

// solveWithRepairs repeats the techniques of calculate, and repairs each probe that breaks an earlier
// condition. To those techniques it then looks as if a checksum or a length followed each move.
func (s *search) solveWithRepairs() {
	if s.focus {
		return
	}
	axes := s.axes
	s.axes = slices.Clip(axes)
	s.repairing = true
	s.use(nameStrings, smallShare, (*search).replaceText)
	s.use(nameSubstitution, smallShare, (*search).substituteAnywhere)
	// Only a repaired probe can show whether a guard is a dependency too.
	s.within(largeShare, unlimited, func() {
		for _, i := range s.rng.Perm(len(s.guards)) {
			f := s.guards[i]
			if s.fitsOrMoves(f) {
				s.axes = append(s.axes, f)
			}
			s.advance()
		}
	})
	s.calculate()
	s.repairing = false
	s.axes = axes
}

// fitsOrMoves reports whether a field moves the operands, and if so fits a line along it where it can.
func (s *search) fitsOrMoves(f field) bool {
	if s.base.kind != trace.Buffers && !s.options.Without[nameLinear] {
		return s.fitLine(f)
	}
	at, last := f.locate(s.base.input)
	_, _, moves := s.firstChange(f, at, last)
	return moves
}

// repair solves the conditions that the ith probe breaks, one after another, and updates its reading.
func (s *search) repair(i int) {
	for range repairsPerProbe {
		x := *s.reading(i)
		if x.reached || !x.blamed || s.done() {
			return
		}
		inner := s.nested(x.blame, s.buffers[i], false)
		if inner == nil {
			return
		}
		s.within(halfShare, repairCost*(maxDepth-s.depth), func() {
			if s.repairAxes != nil {
				inner.axes = s.repairAxes
				inner.use(nameLinear, wholeShare, (*search).fitLines)
				return
			}
			inner.pinChanges(s.base.input)
			inner.solveNested()
		})
		if !inner.met() {
			return
		}
		s.setBuffer(i, append(s.buffers[i][:0], inner.best...))
		s.measure(i, i+1, view{})
	}
}

// pinChanges pins the bytes that differ from before, so that a repair does not simply undo the move.
func (s *search) pinChanges(before []byte) {
	n := min(len(before), len(s.base.input))
	s.pinned = append(s.pinned, make([]bool, max(n-len(s.pinned), 0))...)
	// After an insertion everything differs, but only the first difference is the move.
	shifted := len(before) != len(s.base.input)
	for i := range n {
		if before[i] != s.base.input[i] {
			s.pinned[i] = true
			if shifted {
				return
			}
		}
	}
}

// blame picks the condition that kept a run from the end of the path. The first fork may be harmless,
// like the sign test in an absolute value, so it prefers the last outcome that the path never had.
func (p *point) blame(records []trace.Record, fork int) (condition, bool) {
	if len(p.outcomes) == 0 {
		if p.outcomes == nil {
			p.outcomes = map[trace.ID]uint8{}
		}
		for i := range p.path {
			p.outcomes[p.path[i].ID] |= outcomeBit(p.path[i].Direction)
		}
	}
	stray := func(i int) bool { return p.outcomes[records[i].ID] == outcomeBit(!records[i].Direction) }
	culprit := fork
	for i := len(records) - 1; i > fork && fork >= 0; i-- {
		if stray(i) {
			culprit = i
			break
		}
	}
	if culprit < 0 {
		return condition{}, false
	}
	// The test inside assume has no useful distance, so the comparison that was passed to it is blamed.
	if culprit > fork && records[culprit].Flat() && (stray(culprit-1) || culprit-1 == fork) {
		culprit--
	}
	return conditionAt(records, culprit, !records[culprit].Direction), true
}

func outcomeBit(direction bool) uint8 {
	if direction {
		return 2
	}
	return 1
}
