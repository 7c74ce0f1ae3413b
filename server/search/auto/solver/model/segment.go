package model

import "fizz/server/target/trace"

// maxSegment bounds the comparisons from which one assumption is taken to be computed. A guess.
const maxSegment = 64

// AppendSegment appends what Constraint.Observe needs to know of the last record. If that record only
// tests a Boolean, the comparisons since its site was last evaluated come first. The Boolean was
// probably computed from them.
func AppendSegment(segment []Comparison, records []trace.Record) []Comparison {
	last := len(records) - 1
	first := last
	if records[last].Flat() {
		for first > 0 && last-first < maxSegment && records[first-1].Site != records[last].Site {
			first--
		}
		if first > 0 && records[first-1].Site != records[last].Site {
			first = last
		}
	}
	for i := first; i <= last; i++ {
		segment = append(segment, comparisonOf(&records[i]))
	}
	return segment
}

func comparisonOf(rec *trace.Record) Comparison {
	c := Comparison{Left: int64(rec.Left), Right: int64(rec.Right), Outcome: rec.Direction, Relation: rec.Predicate.Relation(true)}
	if rec.Operands <= trace.Unsigned && rec.Predicate.Relation(rec.Direction).Holds(c.Left, c.Right) {
		return c
	}
	// The model compares as int64. Of any other comparison it can still tabulate the outcome.
	c.Left, c.Right, c.Relation = 0, 0, trace.Above
	if rec.Direction {
		c.Left = 1
	}
	return c
}
