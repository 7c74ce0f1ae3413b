// Package merge chooses few and small inputs that cover all that a corpus covers.
package merge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"fizz/server/results/output"
	"fizz/server/results/triage"
	"fizz/server/search/corpus"
	"fizz/server/search/coverage"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// Options say what to merge.
type Options struct {
	executor.Command
	// Output is a folder, which may be new. Sources are files and folders.
	Output  string
	Sources []string
	// Limits bound each run. A longer input is cut, and is added as it ran.
	Limits trace.Limits
	// LeftOut is called once for each input that cannot be read, or on which the target ends badly.
	LeftOut func(error)
	// Failed, unless nil, gets the run of each of the latter.
	Failed func(*triage.Run)
	// Progress is called before each input of the sources.
	Progress func(done, all int)
}

// Result counts the inputs of a merge. Present are those that the output folder had before.
type Result struct {
	Present, Read, LeftOut, Added int
	AddedBytes, AddedFeatures     int
	// Failures counts those left out that show a bug.
	Failures int
	output.Coverage
}

// merger is one attempt at a merge. Run starts another if the target loads a new instrumented library.
type merger struct {
	Options
	target *executor.Target
	// runner forks for each input, or coverage would depend on their order.
	runner *triage.Examiner
	reader *corpus.Reader
	seen   []bool // by feature
	// named holds the errors that LeftOut has been called with, in any attempt.
	named map[string]bool
}

// Run adds to the output folder what the sources cover beyond the inputs in it.
func Run(ctx context.Context, o Options) (Result, error) {
	named := map[string]bool{}
	target, err := executor.Open(ctx, o.Command)
	for err == nil {
		m := merger{Options: o, target: target, named: named}
		if m.runner, err = triage.NewExaminerOf(ctx, target, executor.Judge); err != nil {
			break
		}
		result, mergeErr := m.merge(o.Output, o.Sources)
		mergeErr = errors.Join(mergeErr, m.runner.Close())
		if !errors.Is(mergeErr, executor.ErrNewLibrary) {
			return result, mergeErr
		}
		target, err = target.Reload(ctx)
	}
	return Result{}, err
}

func (m *merger) merge(out string, sources []string) (result Result, err error) {
	entries, err := corpus.List(m.target.Source, sources...)
	if err != nil {
		return result, err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return result, fmt.Errorf("cannot make the output folder: %w; choose another with -o", err)
	}
	present, err := corpus.List(m.target.Source, out)
	if err != nil {
		return result, err
	}
	m.reader, m.seen = corpus.NewReader(m.target.Source, m.runner, m.Limits), make([]bool, classes*m.target.Program.Slots())
	result.Present, result.Read = len(present), len(entries)
	for _, e := range present {
		_, _, err := m.measure(e)
		if err != nil && !leftOut(err) {
			return result, err
		}
	}
	inputs, err := m.choose(entries, &result)
	if err != nil {
		return result, err
	}
	for _, input := range inputs {
		if err := corpus.Add(out, input); err != nil {
			return result, fmt.Errorf("cannot write to %s: %w; check that its disk has room, and merge again", out, err)
		}
		result.Added, result.AddedBytes = result.Added+1, result.AddedBytes+len(input)
	}
	result.Coverage = m.coverage()
	return result, nil
}

// choose takes the smallest input for each feature, and covers the features with few of those.
func (m *merger) choose(entries []corpus.Entry, result *Result) (chosen [][]byte, err error) {
	corpus.SmallestFirst(entries)
	before := slices.Clone(m.seen)
	var inputs [][]byte
	var candidates []coverage.Candidate
	for done, e := range entries {
		m.Progress(done, len(entries))
		input, features, err := m.measure(e)
		if leftOut(err) {
			result.LeftOut++
			if errors.As(err, new(failure)) {
				result.Failures++
			}
			if !m.named[err.Error()] {
				m.named[err.Error()] = true
				m.LeftOut(err)
			}
		} else if err != nil {
			return nil, err
		}
		if features != nil {
			features = slices.DeleteFunc(features, func(f uint32) bool { return before[f] })
			inputs = append(inputs, input)
			candidates = append(candidates, coverage.Candidate{Goals: features, Cost: uint64(len(input))})
		}
	}
	for feature, seen := range m.seen {
		if seen && !before[feature] {
			result.AddedFeatures++
		}
	}
	for _, i := range coverage.MinimalCover(candidates, len(m.seen)) {
		chosen = append(chosen, inputs[i])
	}
	return chosen, nil
}
