package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"fizz/bench/proc"
	"fizz/bench/score"
	"fizz/bench/task"
)

// A run of fizz is late after lateness beyond its time, and is interrupted after overtime.
const (
	lateness = time.Second
	overtime = 20 * time.Second
)

// Fizz is fizz with extra flags for `fizz fuzz`.
type Fizz struct {
	Label   string
	Command string
	Flags   string
}

// Summary is the part of fizz's summary.json that the benchmark reads.
type Summary struct {
	Executions   uint64  `json:"executions"`
	Seconds      float64 `json:"seconds"`
	StopReason   string  `json:"stop_reason"`
	Executor     string  `json:"executor"`
	ErrorReached bool    `json:"error_reached"`
	Findings     []struct {
		Kind    string  `json:"kind"`
		Seconds float64 `json:"seconds"`
	} `json:"findings"`
	Coverage struct {
		BranchesCovered int `json:"branches_covered"`
	} `json:"coverage"`
	Timeline []Moment `json:"timeline"`
}

// Moment is a point of fizz's timeline.
type Moment struct {
	Seconds         float64 `json:"seconds"`
	Executions      uint64  `json:"executions"`
	BranchesCovered int     `json:"branches_covered"`
}

// ErrorSeconds returns when fizz first reached the error, or the run's length if it does not say.
func (s *Summary) ErrorSeconds() float64 {
	seconds := s.Seconds
	for _, finding := range s.Findings {
		if finding.Kind == "reach_error" {
			seconds = min(seconds, finding.Seconds)
		}
	}
	return seconds
}

// Name implements Tool.
func (f *Fizz) Name() string { return f.Label }

// Kind implements Tool.
func (f *Fizz) Kind() string { return f.Command }

// Build implements Tool. It is never cached, since fizz is what changes between benchmarks.
func (f *Fizz) Build(ctx context.Context, t task.Task, dir string) (string, error) {
	target := filepath.Join(dir, "target")
	args := []string{f.Command, "build"}
	if t.M32 {
		args = append(args, "--m32")
	}
	_, err := proc.Output(ctx, dir, append(args, "-o", target, t.Path)...)
	return target, err
}

// Run implements Tool.
func (f *Fizz) Run(ctx context.Context, target string, job Job) (Outcome, error) {
	out := filepath.Join(job.Dir, "out")
	args := []string{f.Command, "fuzz", "-o", out, "--time", job.Time.String(), "--seed", fmt.Sprint(job.Seed)}
	operands := []string{target}
	if job.Bytes != nil {
		args = slices.Concat(job.Bytes.Wrapper, args, job.Bytes.options("--corpus=", "--dict=", "--max-len="))
		if job.Bytes.File {
			operands = append(operands, "--", "@@")
		}
	}
	flags := strings.Fields(f.Flags)
	if !slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "--jobs") }) {
		args = append(args, "--jobs", "1")
	}
	usage, err := proc.Measure(ctx, job.Dir, job.Time+overtime, syscall.SIGINT, slices.Concat(args, flags, operands)...)
	if err != nil {
		return Outcome{}, err
	}
	o := Outcome{Memory: usage.Memory, Summary: &Summary{}}
	ending := fmt.Sprintf("ended with status %d, see %s", usage.Status, filepath.Join(job.Dir, "log"))
	text, err := os.ReadFile(filepath.Join(out, "summary.json"))
	if err == nil {
		err = json.Unmarshal(text, o.Summary)
	}
	if err != nil {
		return Outcome{}, fmt.Errorf("%s: %w", ending, err)
	}
	if usage.Status != 0 && usage.Status != 1 {
		o.Warnings = append(o.Warnings, ending)
	}
	if usage.Elapsed > job.Time+lateness {
		o.Warnings = append(o.Warnings, fmt.Sprintf("ended late, after %.1fs", usage.Elapsed.Seconds()))
	}
	o.Executions, o.Seconds = o.Summary.Executions, o.Summary.Seconds
	if job.Bytes == nil {
		o.Tests, err = score.ReadXML(filepath.Join(out, "test-suite"))
		return o, err
	}
	seeds, seedsErr := job.Bytes.ReadSeeds()
	o.Tests, err = FizzInputs(out)
	o.Tests = append(o.Tests, seeds...)
	return o, errors.Join(seedsErr, err)
}

// IsFizzOutput reports whether dir is an output folder of fizz.
func IsFizzOutput(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".fizz"))
	return err == nil
}

// FizzInputs reads the corpus of an output folder, and the inputs of its findings, hangs and
// memory overruns.
func FizzInputs(out string) ([]score.Test, error) {
	tests, err := score.ReadRaw(time.Time{}, filepath.Join(out, "corpus"))
	if err != nil {
		return nil, err
	}
	folder := os.DirFS(out)
	for _, kind := range []string{"findings", "hangs", "memory"} {
		names, _ := fs.Glob(folder, kind+"/*/input") // the pattern is valid
		for _, name := range names {
			input, err := fs.ReadFile(folder, name)
			if err != nil {
				return nil, err
			}
			tests = append(tests, score.Test{Data: input})
		}
	}
	return tests, nil
}
