package auto

import (
	"slices"

	"fizz/server/search/auto/language"
	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// Each of the two passes over an input may cost trimmingCost, and trimmingRuns runs of the input.
	trimmingCost = 1_000_000
	trimmingRuns = 48
	// A run of fewer than cheapRun steps is not worth making cheaper.
	cheapRun = 3000
	// The first variant that works makes the rest of its batch obsolete. Those are made, but not run.
	trimmingBatch = 32
	// A byte is lowered by dividing it by loweringFactor. That is kept if the run then takes at most
	// cheaperPercent of its steps.
	loweringFactor = 8
	cheaperPercent = 75
	// A shorter input may take more steps than before: one part in slackShare, and slackSteps.
	slackShare = 8
	slackSteps = 16
)

// trimmingStage makes one untyped input shorter and cheaper in each turn, and then offers it to the
// other stages. Mutants of a trimmed input run faster, and more of them change a byte that matters.
type trimmingStage struct {
	*shared
	noHooks
	queue costQueue[[]uint32] // with each input, the slots that it was the first to pass
}

func newTrimmingStage(s *shared) stage { return &trimmingStage{shared: s} }

func (s *trimmingStage) takeInput(e *entry, gain *coverage.Gain) bool {
	if !gain.Has(coverage.Slots) {
		return false
	}
	s.queue.add(e, slices.Clone(gain.Of(coverage.Slots)))
	return true
}

func (s *trimmingStage) turn() (bool, error) {
	e, slots := s.queue.take()
	if e == nil {
		return false, nil
	}
	s.subject = e.Input
	original := *e // the corpus may forget e meanwhile
	t := trimmer{shared: s.shared, slots: slots, best: &original}
	passes := []func() error{t.cheapen, t.shorten}
	if s.rejections.signs > 0 && language.IsText(e.Input) {
		passes = []func() error{t.cutPhrases, t.shorten}
	}
	for _, pass := range passes {
		t.deadline = s.cost() + trimmingCost + trimmingRuns*(t.best.cost()+s.engine.RunCost())
		if err := pass(); err != nil {
			return true, err
		}
	}
	if t.hits != nil {
		t.best.domain = e.domain
		e = t.best
		s.corpus.addCovering(e, t.hits, nil)
	}
	// With an empty gain, this stage does not take the input again.
	s.peers.offerInput(e, &coverage.Gain{})
	return true, nil
}

// trimmer is the work on one input.
type trimmer struct {
	*shared
	// slots are those that the input must still pass.
	slots []uint32
	best  *entry
	// hits are those of best. They are nil while best is the original input.
	hits []trace.Hit
	// deadline is the cost at which the current pass ends.
	deadline uint64
}

func (t *trimmer) batchFull() bool { return t.mutants.count() >= trimmingBatch || t.mutants.tooLarge() }

// cheapen lowers one byte at a time, to find the sizes and counts that make the run long.
func (t *trimmer) cheapen() error {
	for at := 0; at < len(t.best.Input) && t.best.steps > cheapRun && t.cost() < t.deadline; {
		t.mutants.reset()
		var places []int
		for ; at < len(t.best.Input) && !t.batchFull(); at++ {
			if t.best.Input[at] > 0 {
				places = append(places, at)
				variant := t.mutants.add(t.best.Input)
				variant[at] /= loweringFactor
			}
		}
		taken, err := t.try(t.best.steps * cheaperPercent / 100)
		if err != nil {
			return err
		}
		if taken >= 0 {
			at = places[taken]
		}
	}
	return nil
}

// shorten cuts out ever smaller blocks, from the end backwards.
func (t *trimmer) shorten() error {
	for size := (len(t.best.Input) + 1) / 2; size > 0; size /= 2 {
		for end := len(t.best.Input); end >= size && t.cost() < t.deadline; {
			t.mutants.reset()
			for at := end - size; at >= 0 && !t.batchFull(); at -= size {
				t.mutants.add(t.best.Input[:at], t.best.Input[at+size:])
			}
			taken, err := t.try(t.best.steps + t.best.steps/slackShare + slackSteps)
			if err != nil {
				return err
			}
			if taken < 0 {
				taken = t.mutants.count() - 1
			}
			end -= (taken + 1) * size
		}
	}
	return nil
}

// cutPhrases takes statements, items and the contents of groups out of a text.
func (t *trimmer) cutPhrases() error {
	cuts := t.textMutator.Cuts(t.best.Input)
	for len(cuts) > 0 && t.cost() < t.deadline {
		t.mutants.reset()
		for i := 0; i < len(cuts) && !t.batchFull(); i++ {
			t.mutants.buffer = cuts[i].Apply(t.mutants.buffer, t.best.Input)
			t.mutants.end()
		}
		before := len(t.best.Input)
		taken, err := t.try(t.best.steps + t.best.steps/slackShare + slackSteps)
		if err != nil {
			return err
		}
		if taken < 0 {
			cuts = cuts[t.mutants.count():]
		} else {
			cuts = language.CutsAfter(cuts[taken], before-len(t.best.Input), cuts[taken+1:])
		}
	}
	return nil
}

// try runs the mutants. The first that passes the slots within that many steps becomes the best
// input. try returns its index, or -1.
func (t *trimmer) try(steps uint64) (taken int, err error) {
	b := trace.Batch{
		Inputs: t.mutants.list(), Limits: t.limits(steps), Mode: trace.Screen, AllHits: true,
		Required: t.slots, FirstWins: true,
		Watch: t.watch(coverage.WatchFresh), Analysis: nameTrimming,
	}
	taken = -1
	err = t.engine.Run(&b, func(i int, r *trace.Result) bool {
		// The passes keep offsets into the input, so its length must be the one that they gave it.
		sameLength := len(r.Input) == len(b.Inputs[i])
		endsAsWell := r.Ending == trace.Normal || r.Ending == t.best.ending
		parsesAsWell := t.best.rejected || !t.rejections.rejects(r)
		if !sameLength || !parsesAsWell || !endsAsWell || r.Steps > steps || !passesAll(r.Hits, t.slots) {
			return true
		}
		t.best = t.newEntry(r)
		t.hits = append(t.hits[:0], r.Hits...)
		taken = i
		return false
	})
	return taken, err
}
