package auto

import (
	"fizz/server/search/auto/mutate"
	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

const (
	// Each rerun multiplies the limits by deepeningFactor. A guess.
	deepeningFactor = 8
	// A rerun may read one more byte of padding for each stepsPerPaddingByte of its step limit. A guess.
	stepsPerPaddingByte = 64
	// Padding stops at about manyValues, unless the user raises the limit on bytes. Each value is a
	// line of a test, and this many lines take a third of a second to write.
	manyValues = 1 << 20
	// usualValueSize is that of an int, by which a limit on bytes becomes one on values.
	usualValueSize = 4
	// maxStopped bounds each list of inputs that wait for a rerun. A guess.
	maxStopped = 1024
	// Few mutants use a high limit, so this many share a batch at the lowest of those limits.
	// Handing over one alone takes longer than its run.
	longMutants = 32
)

// deepeningStage runs again, with higher limits, the inputs whose runs a limit has stopped. It is the
// report's optimizer, but takes turns throughout the search. If a rerun gains something and is stopped
// again, its input comes back. So the limits rise for as long as that pays.
type deepeningStage struct {
	*shared
	noHooks
	// covering holds the stopped inputs that passed a new slot. They go before the others.
	covering, others stoppedList
}

func newDeepeningStage(s *shared) stage { return &deepeningStage{shared: s} }

func (s *deepeningStage) observe(r *trace.Result, gain *coverage.Gain, kept *entry) {
	keptWhole := kept != nil && len(kept.Input) == len(r.Input)
	if !keptWhole || r.Ending != trace.Violation {
		return
	}
	if gain.Has(coverage.Slots) {
		s.covering.add(kept)
	} else {
		s.others.add(kept)
	}
}

func (s *deepeningStage) turn() (bool, error) {
	e := s.covering.takeCheapest()
	if e == nil {
		e = s.others.takeCheapest()
	}
	if e == nil {
		return true, s.runLongMutants()
	}
	s.subject = e.Input
	return true, s.rerun(e, [][]byte{e.Input}, max(deepeningFactor*e.steps, firstSteps), false)
}

// runLongMutants gives mutants a random and far higher limit. That gets through a long loop in
// which nothing is gained on the way.
func (s *deepeningStage) runLongMutants() error {
	parent := s.pickParent()
	s.mutants.reset()
	s.addMutant(parent)
	// A limit that is 8 times as high is 4 times as rare, so each order of magnitude gets a similar
	// share of the time. No run gets more than the whole search has cost so far.
	steps := uint64(firstSteps)
	for steps < s.cost()/deepeningFactor && s.random.OneIn(deepeningFactor/2) {
		steps *= deepeningFactor
	}
	for uint64(s.mutants.count())*steps < longMutants*firstSteps && !s.mutants.full() {
		s.addMutant(s.pickParent())
	}
	return s.rerun(parent, s.mutants.list(), steps, !s.mayMutate())
}

func (s *deepeningStage) addMutant(parent *entry) {
	s.subject = parent.Input
	s.mutants.expect(parent.cost()+s.engine.RunCost(), 0)
	if !s.mayMutate() {
		s.mutants.add(parent.Input)
		return
	}
	s.mutants.buffer = s.appendMutant(s.mutants.buffer, &parent.Seed, &parent.Seed)
	s.mutants.end()
}

// rerun runs inputs with a limit of that many steps. The first is the parent's, or a mutant of it.
// With custom, the harness's mutator changes them first.
func (s *deepeningStage) rerun(parent *entry, inputs [][]byte, steps uint64, custom bool) error {
	b := trace.Batch{
		Inputs: inputs, Limits: s.limits(steps), Mode: trace.Screen, Watch: s.watch(coverage.WatchStale),
		MaxPadding: deepeningFactor*len(inputs[0]) + int(steps/stepsPerPaddingByte), Analysis: nameDeepening, Custom: custom,
	}
	if s.untyped() && len(inputs) > 1 {
		b.Watch = s.screeningWatch() // or the stage would be rewarded for distances that only it measures
	}
	b.Padding = mutate.Pick(&s.random, paddings)
	b.Seed = s.random.Uint64()
	if !s.untyped() {
		values := max(b.Limits.Bytes/usualValueSize, manyValues)
		values = min(values, workspace(s.options.MaxMemory)/traceShare/valueSize)
		bytesPerValue := max(1, len(parent.Input)/max(1, len(parent.Values)))
		b.Limits.Bytes = min(b.Limits.Bytes, values*bytesPerValue)
	}
	return s.engine.Run(&b, nil)
}

// stoppedList holds inputs that wait for a rerun.
type stoppedList []*entry

func (l *stoppedList) add(e *entry) {
	if len(*l) < maxStopped {
		*l = append(*l, e)
	}
}

// takeCheapest removes and returns the cheapest input that the corpus still holds, or nil.
func (l *stoppedList) takeCheapest() *entry {
	for len(*l) > 0 {
		list := *l
		best := 0
		for i, e := range list {
			if e.steps < list[best].steps {
				best = i
			}
		}
		e := list[best]
		list[best] = list[len(list)-1]
		*l = list[:len(list)-1]
		if e.held() {
			return e
		}
	}
	return nil
}
