package auto

import "fizz/server/search/coverage"

// outcomeReward is the unit of rewards.
const outcomeReward = 1

// rewards says what a run earns its stage, by the best domain in which it gained. New outcomes are the
// aim. The other domains only tend to lead to them, and how well they do is a guess.
var rewards = [coverage.DomainCount]float64{
	coverage.Outcomes:  outcomeReward,
	coverage.Slots:     0.2,
	coverage.HitCounts: 0.02,
	coverage.Lookups:   0.02,
	coverage.Distances: 0.01,
	coverage.States:    0.002,
	coverage.Hazards:   0.002,
}

// All of these are guesses.
const (
	// A stage's past rewards and costs fade by half while it spends halfLife, about a tenth of a second.
	halfLife = 50_000_000
	// priorCost is added to what a stage has spent, so that one lucky first turn does not decide all.
	priorCost = halfLife / 100
	// The stages divide bonusShares by their yields, on top of their least shares.
	bonusShares = 30
	// leastYield is one outcome in two seconds or so. Yields far below it earn next to no bonus.
	leastYield = outcomeReward / (20.0 * halfLife)
	// A stage that panics is charged panicCost. The charge doubles with each further panic in a row,
	// up to a few seconds. So a stage that always panics leaves its time to the others.
	panicCost         = 1_000_000
	maxPanicDoublings = 12
)

// account is the scheduler's record of one stage.
type account struct {
	stage      stage
	leastShare float64
	// earned and spent are the stage's recent rewards and costs.
	earned, spent float64
	// due is the virtual time of the stage's next turn. Each turn advances it by cost divided by share.
	due float64
	// panics counts the turns in a row that ended in a panic.
	panics int
}

// yield is the stage's recent reward for each step that it spent.
func (a *account) yield() float64 { return a.earned / (a.spent + priorCost) }

// baseShare is the stage's share without a bonus.
func (a *account) baseShare() float64 { return a.leastShare / a.stage.backoff() }

// scheduler divides counted cost between the stages, by stride scheduling. A stage's share grows with
// its yield.
type scheduler struct {
	accounts []*account
	// running is the account of the stage whose turn has not ended, or nil.
	running *account
}

func (s *scheduler) add(st stage, leastShare float64) {
	s.accounts = append(s.accounts, &account{stage: st, leastShare: leastShare})
}

// reward credits a gain to the running stage.
func (s *scheduler) reward(gain *coverage.Gain) {
	domain, gained := gain.Best()
	if gained && s.running != nil {
		s.running.earned += rewards[domain]
	}
}

// turn runs the stage that is furthest behind its share.
func (s *scheduler) turn(clock func() uint64) error {
	next := s.accounts[0]
	totalYield := 0.0
	for _, each := range s.accounts {
		totalYield += each.yield()
		if each.due < next.due {
			next = each
		}
	}
	before := clock()
	s.running = next
	worked, err := next.stage.turn()
	if err != nil {
		return err
	}
	s.running = nil
	if !worked {
		// An idle stage must not save up turns. It waits for the first stage, which always has work.
		next.due = s.accounts[0].due + 1
		return nil
	}
	next.panics = 0
	cost := float64(clock() - before)
	bonus := bonusShares * next.yield() / (totalYield + leastYield)
	next.due += cost / (next.baseShare() + bonus)
	fade := halfLife / (halfLife + cost)
	next.earned *= fade
	next.spent = next.spent*fade + cost
	return nil
}

// penalise ends the turn of a stage that has panicked, and delays its next one.
func (s *scheduler) penalise() {
	failed := s.running
	if failed == nil {
		return
	}
	charge := uint64(panicCost) << min(failed.panics, maxPanicDoublings)
	failed.due += float64(charge) / failed.baseShare()
	failed.panics++
	s.running = nil
}
