package trace

// Relation is a set of the ways in which a left operand can stand to a right one.
type Relation uint8

// The members of a Relation.
const (
	Below Relation = 1 << iota
	Level
	Above
)

var relations = [PredicateCount]Relation{
	Equal: Level, NotEqual: Below | Above,
	Less: Below, LessOrEqual: Below | Level,
	Greater: Above, GreaterOrEqual: Above | Level,
}

// Relation returns the relation of the operands that gives a comparison an outcome.
func (p Predicate) Relation(outcome bool) Relation {
	r := relations[p%PredicateCount]
	if !outcome {
		return r.Not()
	}
	return r
}

// Equality reports whether p is Equal or NotEqual.
func (p Predicate) Equality() bool { return p <= NotEqual }

// Not returns the relation that holds when r does not.
func (r Relation) Not() Relation { return r ^ (Below | Level | Above) }

// Mirror swaps the operands.
func (r Relation) Mirror() Relation { return r&Level | r&Below<<2 | r&Above>>2 }

// Holds reports whether left stands in the relation to right.
func (r Relation) Holds(left, right int64) bool {
	switch {
	case left < right:
		return r&Below != 0
	case left > right:
		return r&Above != 0
	default:
		return r&Level != 0
	}
}

var steps = [...][]int64{
	Below: {-1}, Above: {1}, Below | Above: {1, -1}, Level: {0}, Below | Level: {0}, Above | Level: {0},
}

// Steps returns the least differences, left less right, that satisfy the relation of a predicate.
func (r Relation) Steps() []int64 { return steps[r] }
