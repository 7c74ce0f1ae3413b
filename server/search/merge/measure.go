package merge

import (
	"errors"
	"fmt"
	"math/bits"

	"fizz/server/results/output"
	"fizz/server/results/triage"
	"fizz/server/search/corpus"
	"fizz/server/target/trace"
)

// A feature is a slot with one class of hit count.
const classes = 8

// failure is the error of an input that shows a bug, and overrun that of one that hits a limit.
type (
	failure struct{ error }
	overrun struct{ error }
)

// leftOut reports whether an error concerns only one input, so that the merge can go on without it.
func leftOut(err error) bool {
	return errors.As(err, new(corpus.BadInput)) || errors.As(err, new(failure)) || errors.As(err, new(overrun))
}

// measure runs an entry, and returns its features if any of them is new.
func (m *merger) measure(e corpus.Entry) (input []byte, features []uint32, err error) {
	if input, err = m.reader.Read(e); err != nil {
		return nil, nil, err
	}
	input = input[:min(len(input), m.Limits.Bytes)]
	run, err := m.runner.Examine(triage.Sequence{input}, m.Limits)
	if err != nil {
		return nil, nil, err
	}
	if bad := m.judge(e.Name, &run.Result); bad != nil {
		if m.Failed != nil {
			m.Failed(run)
		}
		return nil, nil, bad
	}
	if run.Rejected {
		return nil, nil, nil
	}
	isNew := false
	for _, hit := range run.Hits {
		feature := hit.Slot*classes + uint32(bits.TrailingZeros8(hit.Class)%classes)
		isNew = isNew || !m.seen[feature]
		m.seen[feature], features = true, append(features, feature)
	}
	if !isNew {
		return nil, nil, nil
	}
	return input, features, nil
}

func (m *merger) judge(name string, r *trace.Result) error {
	switch triage.Suspect(m.target, r) {
	case "":
		return nil
	case output.KindError:
		return failure{fmt.Errorf("%s calls reach_error", name)}
	case output.KindExit:
		return failure{fmt.Errorf("%s makes the target exit", name)}
	case output.KindHang:
		return overrun{fmt.Errorf("%s runs for more than %v (--run-time)", name, m.Limits.Time)}
	case output.KindMemory:
		return overrun{fmt.Errorf("%s takes more memory than --run-memory", name)}
	default:
		return failure{fmt.Errorf("%s crashes the target", name)}
	}
}

func (m *merger) coverage() output.Coverage {
	covered := make([]bool, 2*len(m.target.Program.Sites))
	for feature, seen := range m.seen {
		if seen {
			covered[m.target.Program.OutcomeOf(uint32(feature/classes))] = true
		}
	}
	return triage.Count(m.target.Program, covered)
}
