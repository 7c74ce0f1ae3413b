package ordeal

import (
	"bytes"
	"context"
	"crypto/sha1"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"fizz/bench/proc"
	"fizz/bench/score"
	"fizz/bench/tool"
)

// results is what an output folder holds, judged without fizz.
type results struct {
	inputs []string
	// bugs has the signal that each finding really causes.
	bugs    []syscall.Signal
	covered int
	faults  []string
}

func (r *results) blame(format string, args ...any) {
	r.faults = append(r.faults, fmt.Sprintf(format, args...))
}

// readWhole checks that every file of the corpus, the suite and the summary is complete.
func readWhole(out string) *results {
	r := &results{inputs: names(filepath.Join(out, "corpus"))}
	for _, name := range r.inputs {
		input, err := os.ReadFile(filepath.Join(out, "corpus", name))
		if err != nil || fmt.Sprintf("%x", sha1.Sum(input)) != name {
			r.blame("the input %s does not match its name", name)
		}
	}
	suite := names(filepath.Join(out, "test-suite"))
	if len(suite) > 0 && !slices.Contains(suite, "metadata.xml") {
		r.blame("the suite has no metadata.xml")
	}
	for _, name := range suite {
		r.requireWhole(filepath.Join(out, "test-suite", name), xml.Unmarshal)
	}
	if slices.Contains(names(out), "summary.json") {
		r.requireWhole(filepath.Join(out, "summary.json"), json.Unmarshal)
	}
	return r
}

func (r *results) requireWhole(path string, decode func([]byte, any) error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = decode(text, &struct{}{})
	}
	if err != nil {
		r.blame("%s is not whole: %v", path, err)
	}
}

// judgeFindings runs each finding's input on judge, a build of the program without fizz.
func (r *results) judgeFindings(ctx context.Context, out, judge string) {
	for _, name := range names(filepath.Join(out, "findings")) {
		folder := filepath.Join(out, "findings", name)
		r.requireWhole(filepath.Join(folder, "finding.json"), json.Unmarshal)
		input, err := os.ReadFile(filepath.Join(folder, "input"))
		if err != nil {
			r.blame("the finding %s is not whole: %v", name, err)
			continue
		}
		cmd := proc.Command(ctx, filepath.Dir(judge), judge)
		cmd.Stdin = bytes.NewReader(input)
		err = cmd.Run()
		if cmd.ProcessState == nil {
			r.blame("cannot judge %s: %v", name, err)
			continue
		}
		status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus)
		switch {
		case !status.Signaled():
			r.blame("the finding %s is false", name)
		case slices.Contains(r.bugs, status.Signal()):
			r.blame("the finding %s repeats another", name)
		default:
			r.bugs = append(r.bugs, status.Signal())
		}
	}
	r.forbid(out, "hangs", "memory")
}

// forbid takes everything in the folders for a false result.
func (r *results) forbid(out string, folders ...string) {
	for _, folder := range folders {
		found := names(filepath.Join(out, folder))
		if len(found) > 0 {
			r.blame("false results in %s/: %s", folder, strings.Join(found, ", "))
		}
	}
}

// replay scores the suite of a task, or the inputs of a harness.
func (r *results) replay(ctx context.Context, out string, s subject) error {
	tests, err := score.ReadXML(filepath.Join(out, "test-suite"))
	if s.Library {
		tests, err = tool.FizzInputs(out)
	}
	if err != nil {
		r.blame("cannot read the tests: %v", err)
		return nil
	}
	replayed, err := s.scorer.Score(ctx, tests)
	r.covered = len(replayed.Found)
	return err
}

// keeps checks that nothing of earlier results is gone.
func (r *results) keeps(earlier *results) {
	for _, name := range earlier.inputs {
		_, found := slices.BinarySearch(r.inputs, name)
		if !found {
			r.blame("lost the input %s", name)
		}
	}
	for _, bug := range earlier.bugs {
		if !slices.Contains(r.bugs, bug) {
			r.blame("lost the finding that ends in %q", bug)
		}
	}
	if r.covered < earlier.covered {
		r.blame("coverage fell from %d to %d", earlier.covered, r.covered)
	}
}
