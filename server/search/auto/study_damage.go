package auto

import (
	"slices"

	"fizz/server/search/auto/language"
	"fizz/server/search/auto/mutate"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// A trial of damage takes up to trialInputs inputs, and damagedCopies copies of each.
	trialInputs   = 32
	damagedCopies = 8
	// The next trial is due when the search has spent trialGrowth times as much, or trialSpacing times
	// the trial's own cost if that is more.
	trialGrowth  = 4
	trialSpacing = 16
	// A slot is a sign of rejection if damage led to it in at least signPercent of the tries whose
	// intact input did not pass it. There must be leastTries of those.
	signPercent = 50
	leastTries  = 8
)

// tryDamage learns the signs of rejection anew. Early in a search, few inputs may be valid.
func (s *study) tryDamage() error {
	before := s.cost()
	s.nextTrial = trialGrowth*before + batchCost
	trial := newDamageTrial(s.program.Slots())
	s.examples = slices.DeleteFunc(s.examples, func(e *entry) bool { return !e.held() })
	for range trialInputs {
		e := mutate.Pick(&s.random, s.corpus.kept)
		if len(s.examples) > 0 && s.random.Coin() {
			e = mutate.Pick(&s.random, s.examples)
		}
		if !language.IsText(e.Input) || e.ending != trace.Normal {
			continue
		}
		s.subject = e.Input
		s.textMutator.SetParent(e.Input)
		s.mutants.reset()
		s.mutants.add(e.Input)
		for range damagedCopies {
			s.mutants.buffer = s.textMutator.Damage(s.mutants.buffer)
			s.mutants.end()
		}
		endsNormally := false
		err := s.runAll(trace.Batch{Analysis: nameAcceptance}, e.allowance, func(i int, r *trace.Result) {
			if i == 0 {
				endsNormally = r.Ending == trace.Normal
				trial.addIntact(r.Hits)
			} else if endsNormally {
				trial.addDamaged(r.Hits)
			}
		})
		if err != nil {
			return err
		}
	}
	s.rejections = trial.result()
	s.nextTrial = max(s.nextTrial, trialSpacing*(s.cost()-before))
	return nil
}

// damageTrial counts what damage does to the runs of some inputs.
type damageTrial struct {
	tries int
	// By slot, the tries in which the intact input passed it, and those in which only the damaged one did.
	intact, onlyDamaged []int32
	// last has the hits of the intact input, and inLast says by slot whether that has it.
	last   []trace.Hit
	inLast []bool
}

func newDamageTrial(slots int) *damageTrial {
	return &damageTrial{intact: make([]int32, slots), onlyDamaged: make([]int32, slots), inLast: make([]bool, slots)}
}

func (t *damageTrial) addIntact(hits []trace.Hit) {
	for _, hit := range t.last {
		t.inLast[hit.Slot] = false
	}
	t.last = append(t.last[:0], hits...)
	for _, hit := range hits {
		t.inLast[hit.Slot] = true
	}
}

// addDamaged counts a run of a damaged copy of the last intact input.
func (t *damageTrial) addDamaged(hits []trace.Hit) {
	t.tries++
	for _, hit := range t.last {
		t.intact[hit.Slot]++
	}
	for _, hit := range hits {
		if !t.inLast[hit.Slot] {
			t.onlyDamaged[hit.Slot]++
		}
	}
}

func (t *damageTrial) result() rejections {
	r := rejections{isSign: make([]bool, len(t.intact))}
	for slot, led := range t.onlyDamaged {
		tries := t.tries - int(t.intact[slot])
		if tries >= leastTries && 100*int(led) >= signPercent*tries {
			r.isSign[slot] = true
			r.signs++
		}
	}
	return r
}
