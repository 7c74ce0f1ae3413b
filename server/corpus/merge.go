package corpus

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"slices"

	"fizz/server/coverage"
	"fizz/server/program"
	"fizz/server/trace"
)

// A feature is a slot with one class of hit count.
const classes = 8

// Merger chooses few and small inputs that cover all that a corpus covers.
type Merger struct {
	Program *program.Program
	Source  trace.Source
	// Runner must run each input from the same state, or coverage would depend on their order.
	Runner trace.Runner
	Limits trace.Limits
	// LeftOut hears of each input that cannot be read, or on which the target ends badly.
	LeftOut func(error)
	// Progress is called before each input of the sources.
	Progress func(done, all int)

	reader *Reader
	seen   []bool // by feature
}

// Merged counts the inputs of a merge. Present are those that the output folder had before.
type Merged struct {
	Present, Read, LeftOut, Added int
	AddedBytes                    int
	// Failures counts those left out that show a bug.
	Failures                  int
	Branches, BranchesCovered int
}

// Merge adds to the folder out, which may be new, what the sources cover beyond the inputs in it.
func (m *Merger) Merge(out string, sources []string) (result Merged, err error) {
	entries, err := List(m.Source, sources...)
	if err != nil {
		return result, err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return result, fmt.Errorf("cannot make the output folder: %w; choose another with -o", err)
	}
	present, err := List(m.Source, out)
	if err != nil {
		return result, err
	}
	m.reader, m.seen = NewReader(m.Source, m.Runner, m.Limits), make([]bool, classes*m.Program.Slots())
	result.Present, result.Read = len(present), len(entries)
	for _, e := range present {
		if _, _, err := m.measure(e); err != nil && !errors.As(err, new(BadInput)) {
			return result, err
		}
	}
	inputs, err := m.choose(entries, &result)
	if err != nil {
		return result, err
	}
	for _, input := range inputs {
		if err := addFile(out, input); err != nil {
			return result, fmt.Errorf("cannot write to %s: %w; check that its disk has room, and merge again", out, err)
		}
		result.Added, result.AddedBytes = result.Added+1, result.AddedBytes+len(input)
	}
	m.countBranches(&result)
	return result, nil
}

// choose takes the smallest input for each feature, and covers the features with few of those.
func (m *Merger) choose(entries []Entry, result *Merged) (chosen [][]byte, err error) {
	SmallestFirst(entries)
	before := slices.Clone(m.seen)
	var inputs [][]byte
	var candidates []coverage.Candidate
	for done, e := range entries {
		m.Progress(done, len(entries))
		input, features, err := m.measure(e)
		if errors.As(err, new(BadInput)) {
			if result.LeftOut++; errors.As(err, new(failure)) {
				result.Failures++
			}
			m.LeftOut(err)
		} else if err != nil {
			return nil, err
		}
		if features != nil {
			features = slices.DeleteFunc(features, func(f uint32) bool { return before[f] })
			inputs = append(inputs, input)
			candidates = append(candidates, coverage.Candidate{Goals: features, Cost: uint64(len(input))})
		}
	}
	for _, i := range coverage.MinimalCover(candidates, len(m.seen)) {
		chosen = append(chosen, inputs[i])
	}
	return chosen, nil
}

// failure is the error of an input that shows a bug.
type failure struct{ error }

// measure runs an entry, and returns its features if any of them is new.
func (m *Merger) measure(e Entry) (input []byte, features []uint32, err error) {
	if input, err = m.reader.Read(e); err != nil {
		return nil, nil, err
	}
	var bad error
	isNew := false
	err = m.Runner.Run(&trace.Batch{
		Inputs: [][]byte{input}, Limits: m.Limits, Mode: trace.Screen, AllHits: true, MaxPadding: trace.NoPadding,
	}, func(_ int, r *trace.Result) bool {
		if bad = m.judge(e.Name, r); bad != nil {
			return true
		}
		for _, hit := range r.Hits {
			feature := hit.Slot*classes + uint32(bits.TrailingZeros8(hit.Class)%classes)
			isNew = isNew || !m.seen[feature]
			m.seen[feature], features = true, append(features, feature)
		}
		return true
	})
	switch {
	case err != nil:
		return nil, nil, err
	case bad != nil:
		return nil, nil, BadInput{bad}
	case !isNew:
		return nil, nil, nil
	default:
		return input, features, nil
	}
}

func (m *Merger) judge(name string, r *trace.Result) error {
	switch {
	case r.ErrorReached:
		return failure{fmt.Errorf("%s calls reach_error", name)}
	case r.Ending == trace.Timeout:
		return fmt.Errorf("%s runs for more than %v (--run-time)", name, m.Limits.Time)
	case r.Ending == trace.OutOfMemory:
		return fmt.Errorf("%s takes more memory than --run-memory", name)
	case r.Ending == trace.Aborted && m.Program.Verifier: // how a task rejects an input
		return nil
	case r.Ending.Class() == trace.Crash:
		return failure{fmt.Errorf("%s crashes the target", name)}
	default:
		return nil
	}
}

func (m *Merger) countBranches(result *Merged) {
	covered := make([]bool, 2*len(m.Program.Sites))
	for feature, seen := range m.seen {
		if seen {
			covered[m.Program.OutcomeOf(uint32(feature/classes))] = true
		}
	}
	for outcome := range covered {
		if m.Program.Sites[outcome/2].Branches {
			if result.Branches++; covered[outcome] {
				result.BranchesCovered++
			}
		}
	}
}

// addFile names an input by its SHA-1, as libFuzzer does, and replaces no file.
func addFile(folder string, input []byte) error {
	for path := filepath.Join(folder, fmt.Sprintf("%x", sha1.Sum(input))); ; path += "+" {
		if _, err := os.Lstat(path); os.IsNotExist(err) {
			return writeWhole(path, folder, input)
		} else if err != nil {
			return err
		}
		if there, err := readAll(path, fileOpener(path), MaxInputSize); err == nil && bytes.Equal(there, input) {
			return nil
		}
	}
}
