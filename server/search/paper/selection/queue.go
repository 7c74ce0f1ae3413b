package selection

// goalQueue is a heap of the goals that have a primary target.
type goalQueue struct {
	goals  []*goal
	before func(a, b *goal) bool
}

func (q *goalQueue) Len() int           { return len(q.goals) }
func (q *goalQueue) Less(i, j int) bool { return q.before(q.goals[i], q.goals[j]) }

func (q *goalQueue) Swap(i, j int) {
	q.goals[i], q.goals[j] = q.goals[j], q.goals[i]
	q.goals[i].place, q.goals[j].place = i, j
}

func (q *goalQueue) Push(x any) {
	g, _ := x.(*goal)
	g.place, q.goals = len(q.goals), append(q.goals, g)
}

func (q *goalQueue) Pop() any {
	last := len(q.goals) - 1
	g := q.goals[last]
	g.place, q.goals = -1, q.goals[:last]
	return g
}
