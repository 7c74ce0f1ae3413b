package auto

import "fizz/server/search/coverage"

// What a gain is worth. Only new outcomes are the aim; the rest merely tend to lead to them.
const (
	outcomeReward = 1
	slotReward    = 0.2
	classReward   = 0.02
	closerReward  = 0.01
	stateReward   = 0.002
)

const (
	// A stage's record fades by half in this much of its own cost: about a tenth of a second.
	memorySpan = 50_000_000
	// Stages that win get this many shares between them, on top of their floors.
	prizeShares = 30
	// A stage that panics is charged this much, and twice as much for each further panic in a row, up
	// to a few seconds. So one that always fails leaves its time to the others.
	panicCost, maxPanicDoublings = 1_000_000, 12
)

// stage is one way to make inputs.
type stage struct {
	name string
	// run does a small piece of work, and reports whether it had any.
	run func() (bool, error)
	// floor is the stage's share of the time when no stage wins anything.
	floor float64

	won, spent float64 // recently
	// due is the virtual time of its next turn, which advances by cost over share.
	due float64
	// panics counts its turns in a row that were dropped.
	panics int
}

func (s *stage) yield() float64 { return s.won / (s.spent + memorySpan/100) }

// scheduler shares counted cost between stages by what each has recently won for it.
type scheduler struct {
	stages []*stage
	// current is the stage whose turn has not come to its end, or nil.
	current *stage
}

func (s *scheduler) reward(gain *coverage.Gain, newState bool) {
	if s.current == nil {
		return
	}
	switch {
	case gain.Outcomes > 0:
		s.current.won += outcomeReward
	case len(gain.Slots) > 0:
		s.current.won += slotReward
	case gain.Classes > 0:
		s.current.won += classReward
	case len(gain.Closer) > 0:
		s.current.won += closerReward
	case newState:
		s.current.won += stateReward
	}
}

// turn runs the stage that is furthest behind its share.
func (s *scheduler) turn(clock func() uint64) error {
	next, yields := s.stages[0], 0.0
	for _, each := range s.stages {
		yields += each.yield()
		if each.due < next.due {
			next = each
		}
	}
	before := clock()
	s.current = next
	worked, err := next.run()
	if err != nil {
		return err
	}
	s.current = nil
	if !worked {
		// It must not save up turns while idle. The first stage always has work.
		next.due = s.stages[0].due + 1
		return nil
	}
	next.panics = 0
	cost := float64(clock() - before)
	// One outcome in a few seconds is the least that counts as winning.
	const leastYield = outcomeReward / (20.0 * memorySpan)
	next.due += cost / (next.floor + prizeShares*next.yield()/(yields+leastYield))
	fade := memorySpan / (memorySpan + cost)
	next.won, next.spent = next.won*fade, next.spent*fade+cost
	return nil
}

// holdBack ends the turn of a stage that has panicked, and delays its next one.
func (s *scheduler) holdBack() {
	failed := s.current
	if failed == nil {
		return
	}
	failed.due += float64(uint64(panicCost)<<min(failed.panics, maxPanicDoublings)) / failed.floor
	failed.panics++
	s.current = nil
}
