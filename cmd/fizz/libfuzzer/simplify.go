package libfuzzer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"fizz/server/results/output"
	"fizz/server/results/shrink"
	"fizz/server/target/executor"
)

// defaultSimplifyingTime is libFuzzer's, for a job with neither -runs nor -max_total_time.
const defaultSimplifyingTime = 600 * time.Second

// cleansingBytes are those that libFuzzer puts in the place of the bytes that a bug does not need.
var cleansingBytes = []byte{' ', 0xff}

var errSpent = errors.New("the runs or the time are used up")

// probe reports whether an input shows the same bug.
type probe func(input []byte) (bool, error)

// simplify minimises or cleanses the one given input.
func (j *job) simplify(ctx context.Context) error {
	minimizes, exactPath := j.isOn("minimize_crash"), j.text("exact_artifact_path")
	if len(j.paths) != 1 || !minimizes && exactPath == "" {
		return errors.New("-minimize_crash and -cleanse_crash take one input file, and the latter also -exact_artifact_path")
	}
	original, err := readInput(j.paths[0])
	if err != nil {
		return err
	}
	p, err := j.newPlayer(ctx, executor.Judge)
	if err != nil {
		return err
	}
	defer p.close()
	first, err := p.play(ctx, original)
	if err != nil {
		return err
	}
	if first == nil {
		return fmt.Errorf("the input %s did not crash", j.paths[0])
	}
	j.printf("CRASH_MIN: '%s' (%d bytes) caused a crash: %s", j.paths[0], len(original), first.bug.Name)
	method := cleanse
	if minimizes {
		method = minimize
	}
	best, err := method(original, j.probeFor(ctx, p, first))
	if err != nil && !errors.Is(err, errSpent) && ctx.Err() == nil {
		return err
	}
	path := j.paths[0]
	if exactPath != "" || len(best) < len(original) {
		path = cmp.Or(exactPath, j.artifactPrefix()+"minimized-from-"+output.InputName(original))
		if err := os.WriteFile(path, best, 0o666); err != nil {
			return err
		}
		j.printf("artifact_prefix='%s'; Test unit written to %s", j.artifactPrefix(), path)
	}
	if minimizes {
		j.printf("CRASH_MIN: failed to minimize beyond %s (%d bytes), exiting", path, len(best))
	}
	return nil
}

func (j *job) probeFor(ctx context.Context, p *player, first *failure) probe {
	runs := uint64(max(j.number("runs"), 0))
	isUnlimited := runs == 0 && j.deadline().IsZero()
	return func(input []byte) (bool, error) {
		if j.isLate() || runs > 0 && j.stats.runs > runs || isUnlimited && time.Since(j.start) > defaultSimplifyingTime {
			return false, errSpent
		}
		f, err := p.play(ctx, input)
		return f != nil && f.bug.Same(first.bug), err
	}
}

func minimize(input []byte, shows probe) ([]byte, error) {
	best, err := shrink.Run(shrink.Case{Input: input}, func(input []byte) (shrink.Case, bool, error) {
		same, err := shows(input)
		return shrink.Case{Input: input}, same, err
	})
	return best.Input, err
}

func cleanse(input []byte, shows probe) ([]byte, error) {
	for at := range input {
		for i := 0; i < len(cleansingBytes) && bytes.IndexByte(cleansingBytes, input[at]) < 0; i++ {
			changed := slices.Clone(input)
			changed[at] = cleansingBytes[i]
			same, err := shows(changed)
			if err != nil {
				return input, err
			}
			if same {
				input = changed
			}
		}
	}
	return input, nil
}
