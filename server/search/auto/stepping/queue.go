package stepping

import "fizz/server/search/auto/mutate"

// queue holds nodes, and hands each out once in every round.
type queue struct {
	due, done []*node
	// fresh have never been handed out. They go first.
	fresh  []*node
	rounds int
}

func (q *queue) add(n *node) { q.fresh = append(q.fresh, n) }

// weight says how much the queue deserves to be taken from. It falls with each round.
func (q *queue) weight() float64 {
	switch {
	case len(q.fresh) > 0:
		return 1
	case len(q.due)+len(q.done) == 0:
		return 0
	default:
		return 1 / float64(q.rounds+2)
	}
}

// take must not be called at a weight of 0.
func (q *queue) take(random *mutate.Random) *node {
	if len(q.fresh)+len(q.due) == 0 {
		q.due, q.done = q.done, nil
		q.rounds++
	}
	from := &q.due
	if len(q.fresh) > 0 {
		from = &q.fresh
	}
	// The oldest makes the search broad, and the newest makes it deep.
	list := *from
	taken := list[0]
	if random.Coin() {
		*from = list[1:]
	} else {
		taken, *from = list[len(list)-1], list[:len(list)-1]
	}
	q.done = append(q.done, taken)
	return taken
}

// choose returns an index, each with a chance in proportion to its weight. One must be above 0.
func choose(random *mutate.Random, weights []float64) int {
	total := 0.0
	for _, weight := range weights {
		total += weight
	}
	left, chosen := total*random.Fraction(), 0
	for i, weight := range weights {
		if weight > 0 && left >= 0 {
			chosen = i
		}
		left -= weight
	}
	return chosen
}
