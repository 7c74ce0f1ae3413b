package auto

import (
	"fizz/server/search/auto/mutate"
	"fizz/server/target/trace"
)

// Each rerun raises the limits by this factor.
const deepeningFactor = 8

// Each value is a line of a test. Unless the user raises the limit on bytes, padding stops at about
// this many, which take a third of a second to write.
const manyValues = 1 << 20

// maxCut bounds the inputs that wait for a rerun.
const maxCut = 1024

// cutQueue holds inputs whose runs a limit cut short. Those that covered something go first.
type cutQueue struct {
	covering, others []*entry
}

func (q *cutQueue) add(e *entry, covering bool) {
	list := &q.others
	if covering {
		list = &q.covering
	}
	if len(*list) < maxCut {
		*list = append(*list, e)
	}
}

// take returns the cheapest input, or nil.
func (q *cutQueue) take() *entry {
	for _, list := range []*[]*entry{&q.covering, &q.others} {
		for len(*list) > 0 {
			best := 0
			for i, e := range *list {
				if e.steps < (*list)[best].steps {
					best = i
				}
			}
			e, last := (*list)[best], len(*list)-1
			(*list)[best] = (*list)[last]
			if *list = (*list)[:last]; e.holders > 0 {
				return e
			}
		}
	}
	return nil
}

// deepen is the stage that raises limits: it is the report's optimizer, run all along. An input
// that gains from a rerun and is cut short again comes back, so limits rise as far as it pays.
func (s *Search) deepen() (bool, error) {
	e := s.cut.take()
	if e == nil {
		return true, s.leap()
	}
	return true, s.rerun(e, e.Input, max(deepeningFactor*e.steps, firstSteps))
}

// leap gives a mutant far higher limits, for long loops that come no closer to anything on the way.
func (s *Search) leap() error {
	parent := s.pickParent()
	input := s.kind.Append(nil, &parent.Seed, &parent.Seed)
	// Each order of magnitude gets about the same time, and none more than was spent so far.
	steps := uint64(firstSteps)
	for steps < s.cost()/deepeningFactor && s.random.OneIn(deepeningFactor/2) {
		steps *= deepeningFactor
	}
	return s.rerun(parent, input, steps)
}

func (s *Search) rerun(parent *entry, input []byte, steps uint64) error {
	b := trace.Batch{
		Inputs: [][]byte{input}, Limits: s.options.Limits, Mode: trace.Screen, Watch: s.watch(true),
		Padding: mutate.Pick(&s.random, paddings), MaxPadding: deepeningFactor*len(input) + int(steps/64),
		Seed: s.random.Uint64(), Analysis: nameDeepening,
	}
	b.Limits.Steps = min(b.Limits.Steps, steps)
	s.subject = input
	values := min(max(b.Limits.Bytes/4, manyValues), workspace(s.options.MaxMemory)/2/valueSize)
	if !s.untyped() {
		b.Limits.Bytes = min(b.Limits.Bytes, values*max(1, len(parent.Input)/max(1, len(parent.Values))))
	}
	return s.engine.Run(&b, nil)
}
