package auto

import (
	"math"
	"sort"

	"fizz/server/search/auto/mutate"
	"fizz/server/search/coverage"
	"fizz/server/target/program"
)

// All of these are guesses.
const (
	// maxProspect bounds the count of blocks behind one outcome, and with it the cost of counting.
	maxProspect = 512
	// An outcome's weight is its blocks to the power blockExponent. That is below 1, so that a few
	// large prospects do not starve the rest: the largest weighs about 40 times as much as the smallest.
	blockExponent = 0.6
	// The weight is divided by the square root of the outcome's picks. It starts with priorPicks, so
	// that the first few picks hardly lower it.
	priorPicks = 16
)

// prospects weighs the uncovered outcomes by how much unvisited code lies behind each. In a library
// most lead to a single error return, and a few to a whole decoder.
type prospects struct {
	program    *program.Program
	coverage   *coverage.Map
	successors [][]int32
	// By outcome, behind counts its unvisited blocks, and picks how often it has been picked.
	behind, picks []int32
	// slots are those that the frontier had at the last weighing. sums has the running total of their weights.
	slots []uint32
	sums  []float64
	// marks holds, for each block, the number of the last walk that reached it. A block that a run has
	// reached holds `visited`.
	marks []int32
	stack []int32
}

const visited = math.MaxInt32

func newProspects(p *program.Program, m *coverage.Map) *prospects {
	successors := p.Successors()
	return &prospects{
		program: p, coverage: m, successors: successors, marks: make([]int32, len(successors)),
		behind: make([]int32, 2*len(p.Sites)), picks: make([]int32, 2*len(p.Sites)),
	}
}

// survey counts the blocks behind the other outcomes of slots, and returns the work that took.
func (p *prospects) survey(slots []uint32) (work int) {
	const guarded = -1
	clear(p.marks)
	clear(p.behind)
	for outcome := range uint32(len(p.behind)) {
		node := p.target(outcome)
		if !p.coverage.Covered(outcome) && p.program.Sites[outcome/2].Branches {
			p.marks[node] = guarded
		}
	}
	// Runs only tell which outcomes they had. The blocks that follow those without a branch are visited too.
	for outcome := range uint32(len(p.behind)) {
		if p.coverage.Covered(outcome) {
			p.walk(p.target(outcome), visited, math.MaxInt, func(mark int32) bool { return mark == 0 })
		}
	}
	work = len(p.marks) + len(p.behind)
	for i, slot := range slots {
		outcome, walk := p.program.OutcomeOf(slot^1), int32(i+1)
		node := p.target(outcome)
		if p.behind[outcome] == 0 && p.marks[node] != visited {
			p.behind[outcome] = int32(p.walk(node, walk, maxProspect, func(mark int32) bool { return mark < walk }))
			work += int(p.behind[outcome])
		}
	}
	return work
}

func (p *prospects) target(outcome uint32) int32 {
	return int32(p.program.Sites[outcome/2].Targets()[outcome&1])
}

// walk marks and counts up to `most` blocks, starting at from. It enters only blocks whose mark is free.
func (p *prospects) walk(from, mark int32, most int, free func(mark int32) bool) (count int) {
	if p.marks[from] == mark {
		return 0
	}
	p.marks[from], p.stack = mark, append(p.stack[:0], from)
	for ; len(p.stack) > 0 && count < most; count++ {
		node := p.stack[len(p.stack)-1]
		p.stack = p.stack[:len(p.stack)-1]
		for _, next := range p.successors[node] {
			if free(p.marks[next]) {
				p.marks[next], p.stack = mark, append(p.stack, next)
			}
		}
	}
	return count
}

// weigh divides each outcome's weight between its slots. The weight falls as the outcome is picked in vain.
func (p *prospects) weigh(slots []uint32) {
	copies := map[uint32]float64{}
	for _, slot := range slots {
		copies[p.program.OutcomeOf(slot^1)]++
	}
	p.slots, p.sums = append(p.slots[:0], slots...), p.sums[:0]
	sum := 0.0
	for _, slot := range slots {
		outcome := p.program.OutcomeOf(slot ^ 1)
		weight := math.Pow(float64(1+p.behind[outcome]), blockExponent) / math.Sqrt(float64(priorPicks+p.picks[outcome]))
		sum += weight / copies[outcome]
		p.sums = append(p.sums, sum)
	}
}

// pick returns a slot by weight. There must be one.
func (p *prospects) pick(r *mutate.Random) uint32 {
	at := r.Fraction() * p.sums[len(p.sums)-1]
	slot := p.slots[sort.SearchFloat64s(p.sums, at)]
	picks := &p.picks[p.program.OutcomeOf(slot^1)]
	if *picks < math.MaxInt32/2 {
		*picks++
	}
	return slot
}
